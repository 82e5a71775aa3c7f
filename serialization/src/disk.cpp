// Reads and replaces whole files.
#include "disk.hpp"

#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <memory>
#include <random>

#include "json/text.hpp"
#include "kith/serialization/load.hpp"

#ifdef _WIN32
#include <io.h>
#else
#include <fcntl.h>
#include <unistd.h>
#endif

namespace kith::detail::files {
namespace {

namespace fs = std::filesystem;

struct CloseFile {
    void operator()(std::FILE* file) const { std::fclose(file); }
};
using File = std::unique_ptr<std::FILE, CloseFile>;

#ifdef _WIN32
File open_file(const fs::path& path, std::string_view mode) {
    return File{_wfopen(path.c_str(), std::wstring{mode.begin(), mode.end()}.c_str())};
}
bool sync_file(std::FILE* file) { return _commit(_fileno(file)) == 0; }
void sync_folder(const fs::path& /*folder*/) {}
#else
File open_file(const fs::path& path, const char* mode) { return File{std::fopen(path.c_str(), mode)}; }
bool sync_file(std::FILE* file) { return ::fsync(::fileno(file)) == 0; }

// Makes the rename last. Not every file system can, and the file is whole either way.
void sync_folder(const fs::path& folder) {
    const int descriptor = ::open(folder.empty() ? "." : folder.c_str(), O_RDONLY);
    if (descriptor < 0) return;
    ::fsync(descriptor);
    ::close(descriptor);
}
#endif

fs::path native_path(std::string_view path) { return std::u8string{path.begin(), path.end()}; }

std::error_code last_error() { return {errno, std::generic_category()}; }

Error failure(std::string_view verb, std::string_view path, std::error_code cause) {
    return {ErrorCode::io, "cannot " + std::string{verb} + ' ' + quote(path) + ": " + cause.message()};
}

std::error_code write_all(std::FILE* file, std::string_view bytes) {
    const bool written = std::fwrite(bytes.data(), 1, bytes.size(), file) == bytes.size() && std::fflush(file) == 0;
    return written ? std::error_code{} : last_error();
}

fs::path follow_links(fs::path path) {
    constexpr int most_links = 40;
    std::error_code ignored;
    for (int i = 0; i < most_links && fs::is_symlink(path, ignored); ++i) {
        path = path.parent_path() / fs::read_symlink(path, ignored);
    }
    return path;
}

std::error_code write_and_rename(const fs::path& target, fs::file_status old, std::string_view bytes) {
    // A rename would get round a file's being read-only.
    if (fs::exists(old) && !open_file(target, "ab")) return last_error();
    const fs::path temporary = target.parent_path() / (".kith-" + std::to_string(std::random_device{}()) + ".tmp");
    File file = open_file(temporary, "wbx");
    if (!file) return last_error();
    std::error_code ignored;
    if (fs::exists(old)) fs::permissions(temporary, old.permissions(), ignored);
    std::error_code error = write_all(file.get(), bytes);
    if (!error && (!sync_file(file.get()) || std::fclose(file.release()) != 0)) error = last_error();
    file.reset();
    if (!error) fs::rename(temporary, target, error);
    if (error) {
        fs::remove(temporary, ignored);
    } else {
        sync_folder(target.parent_path());
    }
    return error;
}

}  // namespace

Result<std::string> read_file(std::string_view path) {
    constexpr std::size_t block = std::size_t{1} << 16U;
    const Error too_large{ErrorCode::limit, quote(path) + " is larger than the limit of 2 GiB"};
    const File file = open_file(native_path(path), "rb");
    if (!file) return failure("read", path, last_error());
    std::string bytes;
    std::error_code unknown_size;
    if (const std::uintmax_t size = fs::file_size(native_path(path), unknown_size); !unknown_size) {
        if (size > max_file_size) return too_large;
        bytes.reserve(size + block);
    }
    while (!std::feof(file.get())) {
        const std::size_t filled = bytes.size();
        if (filled + block > max_file_size) return too_large;
        bytes.resize(filled + block);
        bytes.resize(filled + std::fread(bytes.data() + filled, 1, block, file.get()));
        if (std::ferror(file.get())) return failure("read", path, last_error());
    }
    return bytes;
}

Result<> replace_file(std::string_view path, std::string_view bytes) {
    std::error_code error;
    const fs::file_status old = fs::status(native_path(path), error);
    if (fs::exists(old) && !fs::is_regular_file(old)) {
        // A pipe or a device cannot be replaced.
        const File file = open_file(native_path(path), "wb");
        error = file ? write_all(file.get(), bytes) : last_error();
    } else {
        error = write_and_rename(follow_links(native_path(path)), old, bytes);
    }
    return error ? failure("write", path, error) : Result<>{};
}

}  // namespace kith::detail::files
