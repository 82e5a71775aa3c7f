#include "reload/file_watch.hpp"

#include <algorithm>

#include "kith/serialization/detail/bytes.hpp"
#include "messages.hpp"

namespace kith::detail::changes {
namespace {

// An editor that moves the old file away, or empties it before it writes, is done by then.
constexpr std::chrono::seconds longest_save{1};

// FAT counts in steps of two seconds. Times with a fraction come from a timer that ticks at least 100 times a second.
std::chrono::nanoseconds longest_tick(const files::FileStamp& stamp) {
    using namespace std::chrono_literals;
    return stamp.changed % 1s == 0s ? 2100ms : 25ms;
}

}  // namespace

Result<FlatArray<char>> FileWatch::read() { return read_at(files::stamp_of(path_)); }

// The stamp is older than the bytes, so a save that comes during the reading shows the next time. The steady clock
// serves where the file system's is ahead of this machine's.
Result<FlatArray<char>> FileWatch::read_at(const std::optional<files::FileStamp>& stamp) {
    if (stamp != stamp_) stamp_first_seen_ = Clock::now();
    stamp_ = stamp;
    if (stamp) {
        const auto now = std::chrono::system_clock::now().time_since_epoch();
        trusts_stamp_ = now - std::max(stamp->written, stamp->changed) > longest_tick(*stamp) ||
                        Clock::now() - stamp_first_seen_ > longest_tick(*stamp);
    }
    Result<FlatArray<char>> bytes = files::read_file(std::exchange(next_read_, path_));
    if (bytes) hash_ = xxhash({bytes->data(), bytes->size()});
    return bytes;
}

Result<std::optional<FlatArray<char>>> FileWatch::read_if_changed() {
    const std::optional<files::FileStamp> stamp = files::stamp_of(path_);
    if (!stamp || stamp->size == 0) {
        KITH_TRY(note_absence(stamp.has_value()));
        return std::optional<FlatArray<char>>{};
    }
    absent_since_.reset();
    has_reported_absence_ = false;
    if (stamp == stamp_ && trusts_stamp_) return std::optional<FlatArray<char>>{};
    const std::optional<std::uint64_t> last_hash = hash_;
    Result<FlatArray<char>> bytes = read_at(stamp);
    // An editor may have moved it away, or emptied it, since the stamp was taken.
    const bool is_being_saved = bytes ? bytes->empty() : files::stamp_of(path_) != stamp;
    if (is_being_saved) {
        hash_ = last_hash;
        trusts_stamp_ = false;
        return std::optional<FlatArray<char>>{};
    }
    if (!bytes) {
        trusts_stamp_ = true;
        return bytes.error();
    }
    return hash_ == last_hash ? std::optional<FlatArray<char>>{} : std::optional{*std::move(bytes)};
}

Result<> FileWatch::note_absence(bool is_empty) {
    if (!absent_since_) absent_since_ = Clock::now();
    if (has_reported_absence_ || Clock::now() - *absent_since_ < longest_save) return {};
    has_reported_absence_ = true;
    forget();
    return Error{ErrorCode::io, files::quote(path_) + (is_empty ? " is empty" : " is missing, or is no regular file")};
}

void FileWatch::forget() {
    trusts_stamp_ = false;
    hash_.reset();
}

}  // namespace kith::detail::changes
