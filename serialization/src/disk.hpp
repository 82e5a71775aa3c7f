// Reads and writes whole files. Paths are UTF-8.
#pragma once

#include <string_view>

#include "kith/core/result.hpp"
#include "kith/serialization/detail/read_file.hpp"

namespace kith::detail::files {

/// Replaces a regular file by writing beside it, syncing and renaming. It keeps its owner and permissions, and a
/// symbolic link stays one. A pipe, a device or an open descriptor such as /dev/stdout is written to directly.
Result<> write_file(std::string_view path, std::string_view bytes);

}  // namespace kith::detail::files
