// Reads and writes whole files.
#include "disk.hpp"

#include <fcntl.h>
#include <sys/stat.h>

#include <cerrno>
#include <charconv>
#include <cstdio>
#include <filesystem>
#include <memory>
#include <optional>
#include <random>

#include "kith/serialization/detail/system_path.hpp"
#include "kith/serialization/load.hpp"
#include "messages.hpp"

#ifdef _WIN32
#include <io.h>
#else
#include <unistd.h>
#endif

namespace kith::detail::files {
namespace {

namespace fs = std::filesystem;

struct CloseFile {
    void operator()(std::FILE* file) const { std::fclose(file); }
};
using File = std::unique_ptr<std::FILE, CloseFile>;

// ---- What differs between systems. A failure leaves its cause in errno. ----

#ifdef _WIN32

// Windows names files in UTF-16, which bytes that are not UTF-8 cannot be converted to.
bool is_convertible(std::string_view path) { return syntax::valid_length(path) == path.size(); }

File open_file(const fs::path& path, std::string_view mode) {
    return File{_wfopen(path.c_str(), std::wstring{mode.begin(), mode.end()}.c_str())};
}

// msvcrt's fopen has no "x".
File create_new_file(const fs::path& path, bool /*for_owner_only*/) {
    const int descriptor = _wopen(path.c_str(), _O_WRONLY | _O_CREAT | _O_EXCL | _O_BINARY, _S_IREAD | _S_IWRITE);
    return File{descriptor < 0 ? nullptr : _fdopen(descriptor, "wb")};
}

// A new file takes its access rights from its folder.
bool copy_owner(const fs::path& /*from*/, std::FILE* /*to*/) { return true; }
std::optional<File> open_if_descriptor(const fs::path& /*path*/) { return {}; }
bool sync_file(std::FILE* file) { return _commit(_fileno(file)) == 0; }
void sync_folder(const fs::path& /*folder*/) {}

std::optional<FileStamp> stat_regular_file(const fs::path& path) {
    struct _stat64 status{};
    if (_wstat64(path.c_str(), &status) != 0 || (status.st_mode & _S_IFREG) == 0) return {};
    return FileStamp{0, static_cast<std::uint64_t>(status.st_size), std::chrono::seconds{status.st_mtime},
                     std::chrono::seconds{status.st_ctime}};
}

#else

bool is_convertible(std::string_view /*path*/) { return true; }

File open_file(const fs::path& path, const char* mode) { return File{std::fopen(path.c_str(), mode)}; }

File writing_to(int descriptor) {
    File file{descriptor < 0 ? nullptr : ::fdopen(descriptor, "wb")};
    if (const int cause = errno; descriptor >= 0 && !file) {
        ::close(descriptor);
        errno = cause;
    }
    return file;
}

File create_new_file(const fs::path& path, bool for_owner_only) {
    return writing_to(::open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, for_owner_only ? 0600 : 0666));
}

std::optional<FileStamp> stat_regular_file(const fs::path& path) {
    struct stat status{};
    if (::stat(path.c_str(), &status) != 0 || !S_ISREG(status.st_mode)) return {};
    const auto time_of = [](const timespec& time) {
        return std::chrono::seconds{time.tv_sec} + std::chrono::nanoseconds{time.tv_nsec};
    };
    FileStamp stamp{status.st_ino, static_cast<std::uint64_t>(status.st_size)};
#ifdef __APPLE__
    stamp.written = time_of(status.st_mtimespec);
    stamp.changed = time_of(status.st_ctimespec);
#else
    stamp.written = time_of(status.st_mtim);
    stamp.changed = time_of(status.st_ctim);
#endif
    return stamp;
}

// Only root may give a file away, and others only to a group that they are in.
bool copy_owner(const fs::path& from, std::FILE* to) {
    struct stat wanted{};
    struct stat present{};
    if (::stat(from.c_str(), &wanted) != 0 || ::fstat(::fileno(to), &present) != 0) return false;
    if (wanted.st_uid == present.st_uid && wanted.st_gid == present.st_gid) return true;
    return ::fchown(::fileno(to), wanted.st_uid, wanted.st_gid) == 0;
}

// /dev/fd/1 means what the process has open, at its present position. To open it by name would start again at 0.
std::optional<File> open_if_descriptor(const fs::path& path) {
    const std::string name = path.filename().string();
    int descriptor = 0;
    const auto [end, failure] = std::from_chars(name.data(), name.data() + name.size(), descriptor);
    if (failure != std::errc{} || end != name.data() + name.size()) return {};
    for (const char* folder : {"/dev/fd", "/proc/self/fd"}) {
        if (std::error_code absent; fs::equivalent(path.parent_path(), folder, absent))
            return writing_to(::dup(descriptor));
    }
    return {};
}

bool sync_file(std::FILE* file) { return ::fsync(::fileno(file)) == 0; }

// Makes a rename survive a crash. Not every file system can, and the file is whole either way.
void sync_folder(const fs::path& folder) {
    const int descriptor = ::open(folder.empty() ? "." : folder.c_str(), O_RDONLY);
    if (descriptor < 0) return;
    ::fsync(descriptor);
    ::close(descriptor);
}

#endif

// ---- The same everywhere ----

std::error_code last_error() { return {errno, std::generic_category()}; }

Error failure(std::string_view verb, std::string_view path, const std::string& cause) {
    return {ErrorCode::io, "cannot " + std::string{verb} + ' ' + quote(path) + ": " + cause};
}

Result<fs::path> native_path(std::string_view verb, std::string_view path) {
    if (path.find('\0') != std::string_view::npos) return failure(verb, path, "the path has a zero byte");
    if (!is_convertible(path)) return failure(verb, path, "the path is not UTF-8");
    return fs::path{std::u8string{path.begin(), path.end()}};
}

enum class Sync { no, yes };

// `file` is null if it has just failed to open.
std::error_code write_and_close(File file, std::string_view bytes, Sync sync) {
    const bool written = file && std::fwrite(bytes.data(), 1, bytes.size(), file.get()) == bytes.size() &&
                         std::fflush(file.get()) == 0 && (sync == Sync::no || sync_file(file.get())) &&
                         std::fclose(file.release()) == 0;
    return written ? std::error_code{} : last_error();
}

// These return why they failed, or nothing.

std::string cause_of(std::error_code error) { return error ? error.message() : ""; }

std::string replace_regular_file(const fs::path& target, fs::file_status old, std::string_view bytes) {
    // A rename would succeed even on a file that is read-only.
    if (fs::exists(old) && !open_file(target, "ab")) return cause_of(last_error());
    const std::string copy_name = ".kith-" + std::to_string(std::random_device{}()) + ".tmp";
    const fs::path copy = target.parent_path() / copy_name;
    File file = create_new_file(copy, fs::exists(old));
    if (!file) return cause_of(last_error());
    const bool has_right_owner = !fs::exists(old) || copy_owner(target, file.get());
    std::error_code ignored;
    if (fs::exists(old) && has_right_owner) fs::permissions(copy, old.permissions(), ignored);

    std::error_code error = write_and_close(std::move(file), bytes, Sync::yes);
    if (!error && has_right_owner) {
        fs::rename(copy, target, error);
        if (!error) {
            sync_folder(target.parent_path());
            return {};
        }
    } else if (!error) {
        // A rename would take the file from its owner. So it is overwritten, and the copy is the backup meanwhile.
        error = write_and_close(open_file(target, "wb"), bytes, Sync::yes);
        if (error) return error.message() + "; the whole save is beside it, in " + copy_name;
    }
    fs::remove(copy, ignored);
    return cause_of(error);
}

std::string write_through_links(fs::path path, std::string_view bytes) {
    constexpr int most_links = 40;
    std::error_code error;
    const fs::file_status old = fs::status(path, error);
    const fs::path given = path;
    for (int links = 0;; ++links) {
        if (std::optional<File> open = open_if_descriptor(path)) {
            return cause_of(write_and_close(std::move(*open), bytes, Sync::no));
        }
        if (!fs::is_symlink(path, error)) break;
        if (links == most_links) return "its symbolic links form a loop";
        path = path.parent_path() / fs::read_symlink(path, error);
        if (error) return cause_of(error);
    }
    if (!fs::exists(old) || fs::is_regular_file(old)) return replace_regular_file(path, old, bytes);
    return cause_of(write_and_close(open_file(given, "wb"), bytes, Sync::no));
}

}  // namespace

Result<FlatArray<char>> read_file(std::string_view path) {
    constexpr std::size_t block = std::size_t{1} << 16U;
    const Error too_large{ErrorCode::limit, quote(path) + " is larger than the limit of 2 GiB"};
    const Result<fs::path> native = native_path("read", path);
    KITH_TRY(native);
    const File file = open_file(*native, "rb");
    if (!file) return failure("read", path, last_error().message());
    FlatArray<char> bytes;
    std::error_code unknown_size;
    if (const std::uintmax_t size = fs::file_size(*native, unknown_size); !unknown_size) {
        if (size > max_file_size) return too_large;
        bytes.reserve(static_cast<std::size_t>(size) + block);
    }
    while (!std::feof(file.get())) {
        const std::size_t filled = bytes.size();
        const std::size_t read = std::fread(bytes.extend(block), 1, block, file.get());
        if (std::ferror(file.get())) return failure("read", path, last_error().message());
        bytes.resize(filled + read);
        if (bytes.size() > max_file_size) return too_large;
    }
    return bytes;
}

fs::path system_path(std::string_view path) {
    const Result<fs::path> native = native_path("read", path);
    return native ? *native : fs::path{};
}

std::optional<FileStamp> stamp_of(std::string_view path) { return stat_regular_file(system_path(path)); }

std::string absolute_path(std::string_view path) {
    const Result<fs::path> native = native_path("read", path);
    std::error_code error;
    const std::u8string whole = native ? fs::absolute(*native, error).u8string() : std::u8string{};
    return whole.empty() ? std::string{path} : std::string{whole.begin(), whole.end()};
}

bool is_same_file(std::string_view path, std::string_view other) {
    const Result<fs::path> first = native_path("read", path);
    const Result<fs::path> second = native_path("read", other);
    if (!first || !second) return false;
    std::error_code error;
    return first->lexically_normal() == second->lexically_normal() || fs::equivalent(*first, *second, error);
}

Result<> write_file(std::string_view path, std::string_view bytes) {
    const Result<fs::path> native = native_path("write", path);
    KITH_TRY(native);
    const std::string cause = write_through_links(*native, bytes);
    return cause.empty() ? Result<>{} : failure("write", path, cause);
}

}  // namespace kith::detail::files
