// Reads text as the page prints it.
#include "as_printed.hpp"

#include <algorithm>

#include "kith/console/detail/arguments.hpp"
#include "kith/console/detail/completion.hpp"
#include "kith/query/detail/spelling.hpp"
#include "kith/serialization/json.hpp"
#include "read/mentions.hpp"

namespace kith::inspector {
namespace {

using detail::syntax::is_name_byte;

// Each word is tried with each ending, so both have a limit.
constexpr std::size_t longest_respelt_text = 2048;
constexpr std::size_t longest_respelt_path = 200;

// The length of the string, or the name in backticks, that the text starts with.
std::size_t quoted_length(std::string_view text) {
    std::size_t at = 1;
    while (at < text.size() && text[at] != text[0]) at += text[at] == '\\' ? 2 : 1;
    return std::min(at + 1, text.size());
}

// The length of the longest path of an entity that the text starts with, or 0. It ends where a word does.
std::size_t printed_path_length(const World& world, std::string_view text) {
    std::size_t longest = 0;
    for (std::size_t end = 1; end <= std::min(text.size(), longest_respelt_path); ++end) {
        const bool ends_word = end == text.size() || !is_name_byte(text[end]);
        // A lookup also takes other spellings of a C++ type, which may have spaces that mean nothing.
        const std::string_view path = text.substr(0, end);
        if (ends_word && short_path(world, world.lookup(path)) == path) longest = end;
    }
    return longest;
}

bool is_json_literal(std::string_view word) {
    const bool is_number = word.find_first_not_of("0123456789+-.eE") == std::string_view::npos &&
                           (word[0] == '-' || detail::syntax::is_digit(word[0]));
    return is_number || word == "true" || word == "false" || word == "null";
}

std::string with_words_quoted(std::string_view value) {
    constexpr std::string_view spaces = " \t\r\n";
    constexpr std::string_view punctuation = "{}[]:,";
    std::string json;
    while (!value.empty()) {
        const bool is_bare = value[0] != '"' && spaces.find(value[0]) == std::string_view::npos &&
                             punctuation.find(value[0]) == std::string_view::npos;
        std::string_view piece = value.substr(0, is_bare           ? value.find_first_of(punctuation)
                                                 : value[0] == '"' ? quoted_length(value)
                                                                   : 1);
        if (is_bare) piece = piece.substr(0, piece.find_last_not_of(spaces) + 1);
        json += is_bare && !is_json_literal(piece) ? json_string(piece) : std::string{piece};
        value.remove_prefix(piece.size());
    }
    return json;
}

// `Sol Position.x 5` gives `Sol Position {"x": 5}`, as a column's heading names a field. Other text gives nothing.
std::string with_field_as_key(const World& world, std::string_view text) {
    detail::Arguments arguments{text};
    const Result<std::string> entity = arguments.path();
    const Result<std::string> field = arguments.path();
    if (!entity || !field || world.lookup(*field)) return {};
    std::string json = with_words_quoted(arguments.rest());
    std::string_view component = *field;
    for (std::size_t dot = component.rfind('.'); dot != std::string_view::npos; dot = component.rfind('.')) {
        json.insert(0, '{' + json_string(component.substr(dot + 1)) + ": ").append("}");
        component = component.substr(0, dot);
        if (!world.type(world.lookup(component))) continue;
        return detail::syntax::spelling_of_path(*entity) + ' ' + detail::syntax::spelling_of_path(component) + ' ' +
               json;
    }
    return {};
}

}  // namespace

std::string with_paths_spelt(const World& world, std::string_view text) {
    if (text.size() > longest_respelt_text) return std::string{text};
    std::string spelt;
    while (!text.empty()) {
        const bool is_quoted = text[0] == '"' || text[0] == '`';
        const bool may_be_path =
            !is_quoted && text[0] != ' ' && !spelt.ends_with('$') && !spelt.ends_with('@') && !spelt.ends_with('.');
        std::size_t length = may_be_path ? printed_path_length(world, text) : 0;
        if (length != 0) {
            spelt += detail::syntax::spelling_of_path(text.substr(0, length));
        } else {
            const auto word = static_cast<std::size_t>(std::ranges::find_if_not(text, is_name_byte) - text.begin());
            length = is_quoted ? quoted_length(text) : std::max(word, std::size_t{1});
            spelt += text.substr(0, length);
        }
        text.remove_prefix(length);
    }
    return spelt;
}

std::string as_strict_command(const World& world, std::string_view command) {
    detail::Arguments arguments{command};
    const std::string verb{arguments.word()};
    const std::string_view rest = arguments.rest();
    if (verb == "new" && rest.find('`') == std::string_view::npos)
        return "new " + detail::syntax::spelling_of_path(rest);
    if (const std::size_t path = verb == "rename" ? printed_path_length(world, rest) : 0; path != 0) {
        const std::string_view name = detail::Arguments{rest.substr(path)}.rest();
        if (!name.empty() && rest[path] == ' ' && name.find('`') == std::string_view::npos) {
            return "rename " + detail::syntax::spelling_of_path(rest.substr(0, path)) + ' ' +
                   detail::spelling_of_name(name);
        }
    }
    if (verb == "set" && rest.size() <= longest_respelt_text) {
        const std::string by_key = with_field_as_key(world, with_paths_spelt(world, rest));
        if (!by_key.empty()) return "set " + by_key;
    }
    const std::size_t value = verb == "set" ? std::min(rest.find_first_of("{["), rest.size()) : rest.size();
    return verb + ' ' + with_paths_spelt(world, rest.substr(0, value)) + with_words_quoted(rest.substr(value));
}

}  // namespace kith::inspector
