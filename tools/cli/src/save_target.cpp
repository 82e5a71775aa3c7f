// The file that `kith serve --save` writes after each edit.
#include "save_target.hpp"

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <iterator>

#include "kith/serialization/detail/system_path.hpp"

namespace kith::cli {
namespace {

namespace fs = std::filesystem;
using detail::files::system_path;

bool have_same_bytes(const fs::path& a, const fs::path& b) {
    if (std::error_code failure; !fs::is_regular_file(b, failure)) return false;
    using Bytes = std::istreambuf_iterator<char>;
    std::ifstream first{a, std::ios::binary};
    std::ifstream second{b, std::ios::binary};
    return first && second && std::equal(Bytes{first}, Bytes{}, Bytes{second}, Bytes{});
}

}  // namespace

Result<> check_save_target(const std::string& file) {
    const fs::path path = system_path(file);
    std::error_code failure;
    if (fs::is_directory(path, failure)) return Error{ErrorCode::io, "cannot save to '" + file + "': it is a folder"};
    if (!path.has_parent_path() || fs::is_directory(path.parent_path(), failure)) return {};
    return Error{ErrorCode::io, "cannot save to '" + file + "': there is no such folder"};
}

bool is_same_file(const std::string& a, const std::string& b) {
    std::error_code failure;
    return fs::equivalent(system_path(a), system_path(b), failure);
}

std::int64_t time_of_writing(const std::string& file) {
    std::error_code failure;
    return static_cast<std::int64_t>(fs::last_write_time(system_path(file), failure).time_since_epoch().count());
}

Result<std::string> keep_backup(const std::string& file) {
    const fs::path path = system_path(file);
    std::error_code failure;
    if (!fs::is_regular_file(path, failure)) return std::string{};
    const std::size_t extension = path.has_extension() ? file.rfind('.') : file.size();
    const auto name_of = [&](int number) { return std::string{file}.insert(extension, '.' + std::to_string(number)); };
    int number = 1;
    while (fs::exists(fs::symlink_status(system_path(name_of(number)), failure))) ++number;
    if (number > 1 && have_same_bytes(path, system_path(name_of(number - 1)))) return name_of(number - 1);
    if (fs::copy_file(path, system_path(name_of(number)), failure)) return name_of(number);
    return Error{ErrorCode::io, "cannot keep '" + file + "' as '" + name_of(number) + "': " + failure.message()};
}

}  // namespace kith::cli
