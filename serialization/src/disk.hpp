// Reads and replaces whole files. Paths are UTF-8.
#pragma once

#include <string>
#include <string_view>

#include "kith/core/result.hpp"

namespace kith::detail::files {

/// The bytes of a file, or of a pipe, of at most `max_file_size`.
Result<std::string> read_file(std::string_view path);

/// Writes beside the file, syncs and renames. A symbolic link stays one, and the file keeps its permissions.
Result<> replace_file(std::string_view path, std::string_view bytes);

}  // namespace kith::detail::files
