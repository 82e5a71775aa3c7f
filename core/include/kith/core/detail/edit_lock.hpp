// Refuses structural edits while the user's code runs inside kith: a loop's callback, an observer, a destructor.
#pragma once

#include <atomic>
#include <cstdint>
#include <utility>

namespace kith::detail {

class EditLock {
public:
    [[nodiscard]] bool is_held() const { return holders_.load(std::memory_order_relaxed) != 0; }

    /// Holds the lock for a reader. Any thread may have one.
    class ForReading {
    public:
        explicit ForReading(const EditLock& lock) : lock_{&lock} {
            lock.holders_.fetch_add(1, std::memory_order_relaxed);
        }
        ForReading(ForReading&& other) noexcept : lock_{std::exchange(other.lock_, nullptr)} {}
        ForReading& operator=(ForReading&&) = delete;
        ~ForReading() {
            if (lock_) lock_->holders_.fetch_sub(1, std::memory_order_relaxed);
        }

    private:
        const EditLock* lock_;
    };

    /// Holds it in the middle of an edit. Either a reader holds it already or no other thread is in the world, so
    /// this needs no atomic exchange.
    class ForEditing {
    public:
        explicit ForEditing(const EditLock& lock) : lock_{lock.is_held() ? nullptr : &lock} {
            if (lock_) lock.holders_.store(1, std::memory_order_relaxed);
        }
        ForEditing(const ForEditing&) = delete;
        ForEditing& operator=(const ForEditing&) = delete;
        ~ForEditing() {
            if (!lock_) return;
            lock_->holders_.store(lock_->holders_.load(std::memory_order_relaxed) - 1, std::memory_order_relaxed);
        }

    private:
        const EditLock* lock_;
    };

    /// Holds it for as long as the world lasts.
    void hold_for_good() { holders_.fetch_add(1, std::memory_order_relaxed); }

private:
    mutable std::atomic<std::uint32_t> holders_ = 0;
};

}  // namespace kith::detail
