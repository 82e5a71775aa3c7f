// Converts kith's paths, which are UTF-8, for std::filesystem.
#pragma once

#include <filesystem>
#include <string_view>

namespace kith::detail::files {

/// Empty if no file can have the path: it has a zero byte, or on Windows is not UTF-8. A read or a save then says why.
[[nodiscard]] std::filesystem::path system_path(std::string_view path);

}  // namespace kith::detail::files
