// The words that name stages and functions, for the parser and for the tools' completion.
#pragma once

#include <array>
#include <string_view>

namespace kith::detail::syntax {

// Each list is in the order of its enum.
inline constexpr std::array<std::string_view, 5> aggregate_words{"count", "sum", "min", "max", "avg"};
inline constexpr std::array<std::string_view, 9> function_words{"abs",      "floor",  "sqrt", "least",   "greatest",
                                                                "coalesce", "length", "name", "distance"};
/// An aggregate has no word of its own.
inline constexpr std::array<std::string_view, 11> stage_words{"sort", "limit", "offset", "select", "distinct", "where",
                                                              "",     "set",   "add",    "remove", "delete"};

}  // namespace kith::detail::syntax
