// Values that never move: those of pairs, and of sparse and shared components.
#pragma once

#include <cstdint>
#include <vector>

#include "kith/core/detail/allocated.hpp"
#include "kith/core/detail/edit_lock.hpp"
#include "kith/core/detail/stamps.hpp"

namespace kith {
class Type;
}

namespace kith::detail {

/// Values in pages, each in a numbered slot.
class Pool {
public:
    explicit Pool(const Type& type, Allocator* from = nullptr);
    Pool(const Pool& other);
    Pool(Pool&&) noexcept = default;
    Pool& operator=(const Pool&) = delete;
    ~Pool();

    [[nodiscard]] const Type& type() const { return *type_; }
    [[nodiscard]] MemoryUse memory_use() const;
    [[nodiscard]] void* at(std::uint32_t slot) const {
        return pages_[slot >> page_shift_].data() + std::size_t{slot & page_mask_} * stride_;
    }
    /// When the slot's value was added and changed, or null if nobody watches.
    [[nodiscard]] Stamp* stamp(std::uint32_t slot) const { return watched_ ? &stamps_[slot] : nullptr; }

    /// The lock to hold while a value's destructor runs.
    void guard_with(const EditLock& lock) { lock_ = &lock; }

    /// After this, one `allocate` cannot fail.
    void make_room() {
        if (KITH_UNLIKELY(free_.empty())) add_page();
    }
    /// Takes a slot, whose value the caller constructs.
    std::uint32_t allocate(Tick now) {
        make_room();
        const std::uint32_t slot = free_.take_back();
        if (KITH_UNLIKELY(watched_)) stamps_[slot] = {now, now};
        return slot;
    }
    /// Destroys a value and frees its slot. It cannot fail.
    void release(std::uint32_t slot) {
        if (KITH_UNLIKELY(!trivial_)) return release_object(slot);
        free_.push_back(slot);
    }

    /// Sets an object aside: the `release` of its slot that must follow leaves it alone. It is how one that cannot be
    /// moved outlives its removal.
    void set_aside(std::uint32_t slot) {
        spared_ = slot;
        ++aside_;
    }
    /// Ends that before the `release`, which is not coming.
    void keep() {
        spared_ = no_slot;
        --aside_;
    }
    /// Ends that without destroying anything. The next `allocate` gives this slot, with what is in it.
    void take_back(std::uint32_t slot) {
        free_.push_back(slot);
        --aside_;
    }
    /// Ends that, and destroys the object.
    void discard(std::uint32_t slot) {
        --aside_;
        release(slot);
    }
    [[nodiscard]] bool has_any_aside() const { return aside_ != 0; }

    /// Starts keeping stamps, with every value new.
    void watch(Tick now);
    /// Gives back the pages that hold no value, if most slots are free.
    void shrink();
    /// Rebuilds the values in a type of the same shape, in the same slots.
    void retype(const Type& type);

private:
    static constexpr std::uint32_t no_slot = ~0U;

    [[nodiscard]] Allocator* allocator() const { return free_.allocator(); }
    [[nodiscard]] std::size_t capacity() const { return pages_.size() << page_shift_; }
    [[nodiscard]] std::size_t slots_in_memory() const { return (pages_.size() - vacant_pages_.size()) << page_shift_; }
    [[nodiscard]] std::vector<std::uint32_t> live_slots() const;
    [[nodiscard]] Memory new_page() const;
    void add_page();
    void release_object(std::uint32_t slot);

    const Type* type_;
    std::uint32_t stride_;
    std::uint32_t page_shift_;
    std::uint32_t page_mask_ = (1U << page_shift_) - 1;
    bool trivial_;
    bool watched_ = false;
    Vector<Memory> pages_;
    FlatArray<std::uint32_t> free_;
    FlatArray<std::uint32_t> vacant_pages_;  // given back, and without free slots
    FlatArray<Stamp> stamps_;
    const EditLock* lock_ = nullptr;
    std::uint32_t spared_ = no_slot;
    std::uint32_t aside_ = 0;
};

}  // namespace kith::detail
