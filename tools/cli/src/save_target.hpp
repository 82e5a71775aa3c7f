// The file that `kith serve --save` writes after each edit.
#pragma once

#include <cstdint>
#include <string>

#include "kith/core/result.hpp"

namespace kith::cli {

/// Refuses a folder, and a file in a folder that is not there.
Result<> check_save_target(const std::string& file);

/// Whether both paths lead to one file that exists.
[[nodiscard]] bool is_same_file(const std::string& a, const std::string& b);

/// When the file was last written, in a unit of the system's; the same for any file that is not there.
[[nodiscard]] std::int64_t time_of_writing(const std::string& file);

/// Copies `edited.json` to `edited.1.json`, or to the first such name that is free, and gives that name. If the last
/// backup has the same bytes, it serves again. The name is empty if there is no regular file to keep.
Result<std::string> keep_backup(const std::string& file);

}  // namespace kith::cli
