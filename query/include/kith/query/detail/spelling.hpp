// How names are spelt and misspelt, for queries and for the tools' commands.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>

#include "kith/query/detail/text.hpp"

namespace kith::detail::syntax {

constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }
constexpr char lower(char c) { return c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c; }
/// A letter of any script, a digit or `_`.
constexpr bool is_name_byte(char c) {
    return (lower(c) >= 'a' && lower(c) <= 'z') || is_digit(c) || c == '_' || static_cast<unsigned char>(c) >= 0x80;
}

/// The place of the first `.` that is not escaped, from `from` on, or the path's size.
std::size_t segment_end(std::string_view path, std::size_t from = 0);
/// A segment of a path without its backslashes.
std::string unescaped(std::string_view segment);
/// The path that a query spelt with backticks, backslashes or neither.
std::string path_of_spelling(std::string_view spelling);
/// A path as a query spells it, with backticks where they are needed.
std::string spelling_of_path(std::string_view path);

/// What kith calls the built-in at a path of flecs such as `flecs.core.ChildOf`, if it has one. Empty for other paths.
std::string_view builtin_name_from_flecs(std::string_view path);

/// How many edits, ignoring ASCII case, turn one word into the other; `limit` if that is fewer.
std::size_t edit_distance(std::string_view a, std::string_view b, std::size_t limit);

/// A misspelt name is compared with the entities in so many slots, so that an error is quick in a world of any size.
inline constexpr std::size_t slots_for_suggestions = std::size_t{1} << 17U;

/// Keeps the candidate that is most like a misspelt word.
class Suggestion {
public:
    explicit Suggestion(std::string_view word)
        : word_{word},
          distance_{word.size() < 3   ? 1U
                    : word.size() < 8 ? 2U
                                      : 3U} {}

    /// Whether `name` is the best so far. It is then the suggestion, unless `show` replaces it.
    bool consider(std::string_view name);
    void show(std::string text) { best_ = std::move(text); }
    /// "; did you mean '...'?", or nothing.
    [[nodiscard]] std::string text() const { return best_.empty() ? "" : "; did you mean '" + best_ + "'?"; }

private:
    std::string_view word_;
    std::size_t distance_;
    std::string best_;
};

}  // namespace kith::detail::syntax
