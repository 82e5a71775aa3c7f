// Reads a whole file.
#pragma once

#include <string_view>

#include "kith/core/detail/flat_array.hpp"
#include "kith/core/result.hpp"

namespace kith::detail::files {

/// The bytes of a file, or of a pipe, of at most `max_file_size`. The path is UTF-8.
Result<FlatArray<char>> read_file(std::string_view path);

}  // namespace kith::detail::files
