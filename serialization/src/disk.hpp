// Reads and writes whole files. Paths are UTF-8.
#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "kith/core/result.hpp"
#include "kith/serialization/detail/read_file.hpp"

namespace kith::detail::files {

/// Replaces a regular file by writing beside it, syncing and renaming. It keeps its owner and permissions, and a
/// symbolic link stays one. A pipe, a device or an open descriptor such as /dev/stdout is written to directly.
Result<> write_file(std::string_view path, std::string_view bytes);

/// What the system says of a file. A write changes it, unless it comes within one tick of the file system's clock.
struct FileStamp {
    std::uint64_t node = 0;  // another file that is renamed into its place has another
    std::uint64_t size = 0;
    std::chrono::nanoseconds written{};  // since 1970
    std::chrono::nanoseconds changed{};  // on POSIX systems no program can set this one back

    bool operator==(const FileStamp&) const = default;
};

/// One `stat`, which follows links. Nothing if there is no regular file at the path.
[[nodiscard]] std::optional<FileStamp> stamp_of(std::string_view path);

/// The path from the root, so that it means the same after a change of folder. As it is, if that cannot be told.
[[nodiscard]] std::string absolute_path(std::string_view path);

/// Whether two absolute paths lead to one file, or would if it were there.
[[nodiscard]] bool is_same_file(std::string_view path, std::string_view other);

}  // namespace kith::detail::files
