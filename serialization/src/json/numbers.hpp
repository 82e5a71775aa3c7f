// Reads JSON numbers exactly, however they are spelled.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "json/json_reader.hpp"
#include "kith/core/type.hpp"

namespace kith::detail::files {

/// Reads a number, or a string that holds one, for an integer or enum type. `1.5E3` is an integer and `1.5` is not.
Result<std::int64_t> read_integer(Json json, const Type& type);

/// The value of text that is a number within range, "NaN" or an infinity. Unlike an error, a failure costs nothing.
[[nodiscard]] std::optional<double> parse_double(std::string_view text);

/// Reads a number, or a string that holds one, "NaN" or an infinity, for a `float` or `double`.
template <class Float>
Result<> read_float(Json json, Float& value);

}  // namespace kith::detail::files
