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

/// As `read_integer`, but a failure costs nothing.
[[nodiscard]] std::optional<std::int64_t> parse_integer(std::string_view text, const Type& type);

/// Reads the `id` of a record.
Result<std::uint64_t> read_label(Json json);

/// Reads a number, or a string that holds one, "NaN" or an infinity, for a `float` or `double`.
template <class Float>
Result<> read_float(Json json, Float& value);

}  // namespace kith::detail::files
