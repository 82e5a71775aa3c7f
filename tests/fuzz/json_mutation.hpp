// Changing bytes seldom leaves valid JSON, so fuzzers also put one value in place of another, or after it.
#pragma once

#include <random>
#include <string>
#include <string_view>
#include <vector>

namespace fuzz {

/// A random stretch of the text that is a whole string, array or object, by a count of quotes and brackets.
inline std::string_view random_value(std::string_view text, char opening, std::minstd_rand& random) {
    std::vector<std::string_view> values;
    std::vector<std::size_t> open;
    for (std::size_t at = 0; at < text.size(); ++at) {
        const bool in_string = !open.empty() && text[open.back()] == '"';
        const std::string_view closers = in_string ? "\"" : "]}";
        if (in_string && text[at] == '\\') {
            ++at;
        } else if (!open.empty() && closers.find(text[at]) != std::string_view::npos) {
            if (text[open.back()] == opening) values.push_back(text.substr(open.back(), at + 1 - open.back()));
            open.pop_back();
        } else if (!in_string && std::string_view{"\"[{"}.find(text[at]) != std::string_view::npos) {
            open.push_back(at);
        }
    }
    return values.empty() ? text.substr(0, 0) : values[random() % values.size()];
}

inline std::string with_a_value_moved(std::string_view text, std::minstd_rand& random) {
    const char opening = R"("""[{)"[random() % 5];
    const std::string_view old = random_value(text, opening, random);
    const std::string kept = random() % 4 == 0 ? std::string{old} + ',' : "";
    std::string mutant{text};
    mutant.replace(old.data() - text.data(), old.size(), kept + std::string{random_value(text, opening, random)});
    return mutant;
}

}  // namespace fuzz
