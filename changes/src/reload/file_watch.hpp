// Tells when a file holds other bytes than it did.
#pragma once

#include <chrono>
#include <optional>
#include <string>

#include "disk.hpp"

namespace kith::detail::changes {

/// A second save within one tick of the file system's clock may leave the stamp as it was. So a stamp is trusted only
/// if its tick was over when the file was last read. Until then each look reads the file, and compares its hash.
class FileWatch {
public:
    explicit FileWatch(std::string_view path) : path_{files::absolute_path(path)}, next_read_{path} {}

    [[nodiscard]] const std::string& path() const { return path_; }

    /// The bytes, whether or not they have changed.
    Result<FlatArray<char>> read();
    /// The same, unless they are those that were read last.
    Result<std::optional<FlatArray<char>>> read_if_changed();
    /// Has the next look take the file as changed.
    void forget();

private:
    using Clock = std::chrono::steady_clock;

    Result<FlatArray<char>> read_at(const std::optional<files::FileStamp>& stamp);
    Result<> note_absence(bool is_empty);

    std::string path_;
    std::string next_read_;  // at first the path as it was given, for an error to name
    std::optional<files::FileStamp> stamp_;
    Clock::time_point stamp_first_seen_;
    bool trusts_stamp_ = false;
    std::optional<std::uint64_t> hash_;
    std::optional<Clock::time_point> absent_since_;
    bool has_reported_absence_ = false;
};

}  // namespace kith::detail::changes
