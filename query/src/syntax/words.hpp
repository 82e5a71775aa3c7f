// The spelling of keywords and operators, shared by the parser, the printer and error messages.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "kith/query/detail/keywords.hpp"
#include "kith/query/detail/spelling.hpp"
#include "kith/query/detail/syntax.hpp"

namespace kith::detail::syntax {

// Each list is in the order of its enum.
inline constexpr std::array<std::string_view, 7> compare_words{"==", "!=", "<", "<=", ">", ">=", "~="};
inline constexpr std::array<std::string_view, 6> access_words{"default", "in", "out", "inout", "none", "filter"};
inline constexpr std::array<std::string_view, 7> prefix_words{"", "and", "or", "not", "toggle", "changed", "added"};
inline constexpr std::array<std::string_view, 5> arithmetic_words{"+", "-", "*", "/", "%"};

/// The higher binds tighter.
constexpr int precedence_of(const Expression& expression) {
    if (expression.kind != Expression::Kind::arithmetic) return 3;
    return expression.arithmetic >= Arithmetic::multiply ? 2 : 1;
}

/// The place of a word in a list, or the list's size.
template <std::size_t N>
constexpr std::size_t place_of(const std::array<std::string_view, N>& words, std::string_view word) {
    std::size_t place = 0;
    while (place < N && words[place] != word) ++place;
    return place;
}

/// The word of a list for a value of its enum.
template <class Enum, std::size_t N>
std::string word(const std::array<std::string_view, N>& words, Enum value) {
    return std::string{words[static_cast<std::size_t>(value)]};
}

}  // namespace kith::detail::syntax
