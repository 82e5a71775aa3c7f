// Parts of the messages about files.
#include "messages.hpp"

#include <optional>

#include "kith/query/detail/spelling.hpp"

namespace kith::detail::files {

std::string quote(std::string_view text) {
    constexpr std::size_t longest = 120;
    return '"' + syntax::harmless(syntax::cut_to(text, longest)) + (text.size() > longest ? "...\"" : "\"");
}

std::string suggest(std::string_view word, std::span<const std::string_view> choices) {
    syntax::Suggestion suggestion{word};
    std::optional<std::string_view> nearest;
    for (const std::string_view choice : choices) {
        if (suggestion.consider(choice)) nearest = choice;
    }
    if (nearest) return "; did you mean " + quote(*nearest) + "?";

    constexpr std::size_t most_listed = 16;
    std::string list;
    for (std::size_t i = 0; i < choices.size() && i < most_listed; ++i) {
        list += (i == 0 ? "; expected one of " : ", ") + quote(choices[i]);
    }
    return choices.size() > most_listed ? list + ", ..." : list;
}

Error prefixed(std::string_view context, Error error) {
    error.message.insert(0, context);
    return error;
}

}  // namespace kith::detail::files
