#include "kith/core/detail/change_log.hpp"

#include <algorithm>
#include <new>

namespace kith::detail {

std::optional<std::span<const Change>> ChangeCursor::pull() {
    if (!stream_ || position_ < stream_->start) return std::nullopt;
    const std::span<const Change> kept{stream_->changes.data(), stream_->changes.size()};
    const std::span<const Change> unread = kept.subspan(static_cast<std::size_t>(position_ - stream_->start));
    position_ = stream_->end();
    if (!unread.empty()) stream_->read_to.store(position_, std::memory_order_relaxed);
    return unread;
}

ChangeCursor ChangeTopic::follow(Allocator* allocator) {
    if (!stream_) {
        stream_ = std::make_shared<ChangeStream>();
        stream_->changes = FlatArray<Change>{allocator};
    }
    stream_->read_to.store(stream_->end(), std::memory_order_relaxed);
    return ChangeCursor{stream_};
}

void ChangeTopic::close() noexcept {
    if (!stream_) return;
    stream_->start = stream_->end() + 1;  // past every cursor
    stream_->changes = {};
    stream_.reset();
}

// A full stream drops its older half. If no reader has got past that half, all must rebuild anyway, so it closes and
// edits cost nothing more until one of them comes back.
void ChangeTopic::append_to_stream(Change change, std::size_t population) noexcept {
    constexpr std::size_t least_kept = 512;
    FlatArray<Change>& changes = stream_->changes;
    if (changes.size() >= least_kept + population / 2) {
        const std::size_t dropped = changes.size() / 2;
        stream_->start += dropped;
        if (stream_->read_to.load(std::memory_order_relaxed) < stream_->start) return close();
        std::copy(changes.begin() + dropped, changes.end(), changes.begin());
        changes.resize(changes.size() - dropped);
    }
    try {
        changes.push_back(change);
    } catch (const std::bad_alloc&) {
        close();
    }
}

}  // namespace kith::detail
