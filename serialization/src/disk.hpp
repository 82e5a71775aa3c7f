// Reads and writes whole files. Paths are UTF-8.
#pragma once

#include <string_view>

#include "kith/core/detail/flat_array.hpp"
#include "kith/core/result.hpp"

namespace kith::detail::files {

/// The bytes of a file, or of a pipe, of at most `max_file_size`.
Result<FlatArray<char>> read_file(std::string_view path);

/// Replaces a regular file by writing beside it, syncing and renaming. It keeps its owner and permissions, and a
/// symbolic link stays one. A pipe, a device or an open descriptor such as /dev/stdout is written to directly.
Result<> write_file(std::string_view path, std::string_view bytes);

}  // namespace kith::detail::files
