#include "kith/core/detail/write_log.hpp"

#include <algorithm>
#include <new>

namespace kith::detail {

void WriteLog::append(std::span<const Touched> written, std::size_t population) noexcept {
    if (has_lapsed()) return;
    const std::scoped_lock one_at_a_time{mutex_};
    if (Touched* room = extend(written.size(), population)) std::ranges::copy(written, room);
}

void WriteLog::append(std::span<const Index> entities, Index target, std::size_t population) noexcept {
    if (has_lapsed()) return;
    const std::scoped_lock one_at_a_time{mutex_};
    if (Touched* room = extend(entities.size(), population))
        std::ranges::transform(entities, room, [target](Index entity) { return Touched{entity, target}; });
}

MemoryUse WriteLog::memory_use() {
    const std::scoped_lock one_at_a_time{mutex_};
    return entries_.memory_use();
}

void WriteLog::lapse() noexcept {
    const std::scoped_lock one_at_a_time{mutex_};
    drop_all();
}

void WriteLog::drop_all() noexcept {
    start_ = end() + 1;  // past every reader
    end_.store(start_, std::memory_order_relaxed);
    entries_.clear();
    has_lapsed_.store(true, std::memory_order_relaxed);
}

// A full log drops its older half at least, so that each entry is moved a constant number of times.
Touched* WriteLog::extend(std::size_t count, std::size_t population) noexcept {
    if (has_lapsed()) return nullptr;
    constexpr std::size_t least_kept = 512;
    const std::size_t most_kept = least_kept + population / 2;
    if (entries_.size() + count > most_kept) {
        const std::size_t dropped = std::max(entries_.size() / 2, entries_.size() + count - most_kept);
        if (start_ + dropped > read_to_) {
            drop_all();
            return nullptr;
        }
        std::copy(entries_.begin() + dropped, entries_.end(), entries_.begin());
        entries_.resize(entries_.size() - dropped);
        start_ += dropped;
    }
    try {
        Touched* room = entries_.extend(count);
        end_.store(start_ + entries_.size(), std::memory_order_relaxed);
        return room;
    } catch (const std::bad_alloc&) {
        drop_all();
        return nullptr;
    }
}

bool WriteLog::read(Position& position, std::vector<Touched>& out) {
    const std::scoped_lock one_at_a_time{mutex_};
    const bool is_kept = position >= start_;
    if (is_kept) out.insert(out.end(), entries_.begin() + (position - start_), entries_.end());
    position = read_to_ = end();
    has_lapsed_.store(false, std::memory_order_relaxed);
    return is_kept;
}

// The rows of a loop that opens on a lapsed log are not kept, so it counts as having opened before the first entry.
WriteLog::Position WriteLog::open_loop() noexcept {
    const std::scoped_lock one_at_a_time{mutex_};
    if (open_loops_.fetch_add(1, std::memory_order_relaxed) == 0)
        outermost_loops_.fetch_add(1, std::memory_order_relaxed);
    return has_lapsed() ? start_ - 1 : end();
}

void WriteLog::close_loop(Position opened_at, std::size_t population) noexcept {
    const std::scoped_lock one_at_a_time{mutex_};
    open_loops_.fetch_sub(1, std::memory_order_relaxed);
    if (read_to_ <= opened_at || has_lapsed()) return;
    if (opened_at < start_) return drop_all();
    const auto count = static_cast<std::size_t>(read_to_ - opened_at);
    Touched* room = extend(count, population);
    if (!room) return;
    if (opened_at < start_) return drop_all();  // making room has dropped them
    std::copy_n(entries_.begin() + (opened_at - start_), count, room);
}

}  // namespace kith::detail
