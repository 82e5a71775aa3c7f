// Turns each compiler's spelling of a type's name into a common one.
#include "kith/core/detail/native_type.hpp"

#include <array>
#include <utility>

namespace kith::detail {
namespace {

bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }

bool is_word(char letter) {
    return letter == '_' || is_digit(letter) || (letter >= 'a' && letter <= 'z') || (letter >= 'A' && letter <= 'Z') ||
           static_cast<unsigned char>(letter) >= 0x80;
}

// Replaces `from` wherever it is not part of a longer word.
void replace_words(std::string& text, std::string_view from, std::string_view to) {
    for (std::size_t at = text.find(from); at != std::string::npos; at = text.find(from, at)) {
        const std::size_t end = at + from.size();
        const bool joined = (at > 0 && is_word(from.front()) && is_word(text[at - 1])) ||
                            (end < text.size() && is_word(from.back()) && is_word(text[end]));
        if (!joined) text.replace(at, from.size(), to);
        at += joined ? 1 : to.size();
    }
}

// Keeps a space only between words, and drops the suffix of a number such as `3UL`.
std::string without_noise(std::string_view name) {
    std::string text;
    bool in_number = false;
    for (std::size_t i = 0; i < name.size(); ++i) {
        const char letter = name[i];
        const bool after_word = !text.empty() && is_word(text.back());
        if (letter == ' ' && !(after_word && i + 1 < name.size() && is_word(name[i + 1]))) continue;
        in_number = is_word(letter) && (after_word ? in_number : is_digit(letter));
        if (!in_number || is_digit(letter)) text += letter;
    }
    return text;
}

std::string common_spelling(std::string_view name) {
    static constexpr std::array<std::pair<std::string_view, std::string_view>, 18> spellings{{
        {"{anonymous}::", ""},
        {"(anonymous namespace)::", ""},
        {"`anonymous namespace'::", ""},
        {"`anonymous-namespace'::", ""},
        {"struct ", ""},
        {"class ", ""},
        {"enum ", ""},
        {"union ", ""},
        {"__cxx11::", ""},
        {"__1::", ""},
        {"long long unsigned int", "unsigned long long"},
        {"long unsigned int", "unsigned long"},
        {"short unsigned int", "unsigned short"},
        {"long int", "long"},
        {"short int", "short"},
        {"__int64", "long long"},
        {"basic_string<char,std::char_traits<char>,std::allocator<char>>", "string"},
        {"basic_string<char>", "string"},
    }};
    std::string text = without_noise(name);
    for (const auto& [from, to] : spellings) replace_words(text, from, to);
    return text;
}

bool is_function_scope(std::string_view segment) {
    return segment.ends_with(')') || segment.ends_with(")const") || segment.starts_with('<') ||
           segment.starts_with('`');
}

}  // namespace

bool same_type(const NativeType& a, const NativeType& b) {
    return &a == &b || (a.binary != b.binary && !a.file_local && a.name == b.name && a.size == b.size &&
                        a.alignment == b.alignment);
}

std::vector<std::string> default_path(const NativeType& type) {
    const std::string name = common_spelling(type.name);
    std::vector<std::string> path(1);
    int depth = 0;
    for (std::size_t i = 0; i < name.size(); ++i) {
        if (name[i] == '<' || name[i] == '(') ++depth;
        if (name[i] == '>' || name[i] == ')') --depth;
        if (depth > 0 || name.compare(i, 2, "::") != 0) {
            path.back() += name[i];
            continue;
        }
        // Clang shows nothing of the function around a type, nor of that function's namespace.
        if (is_function_scope(path.back())) path.clear();
        path.emplace_back();
        ++i;
    }
    return path;
}

}  // namespace kith::detail
