// Values that never move: those of pairs, and of sparse and shared components.
#pragma once

#include <cstdint>
#include <vector>

#include "kith/core/detail/stamps.hpp"

namespace kith {
class Type;
}

namespace kith::detail {

/// Values in pages, each in a numbered slot.
class Pool {
public:
    explicit Pool(const Type& type);
    Pool(const Pool& other);
    Pool& operator=(const Pool&) = delete;
    ~Pool();

    [[nodiscard]] const Type& type() const { return *type_; }
    [[nodiscard]] void* at(std::uint32_t slot) const {
        return pages_[slot >> page_shift_].data() + std::size_t{slot & page_mask_} * stride_;
    }
    /// When the slot's value was added and changed, or null if nobody watches.
    [[nodiscard]] Stamp* stamp(std::uint32_t slot) const { return watched_ ? &stamps_[slot] : nullptr; }

    /// Takes a slot, whose value the caller constructs.
    std::uint32_t allocate(Tick now) {
        if (KITH_UNLIKELY(free_.empty())) add_page();
        const std::uint32_t slot = free_.take_back();
        if (KITH_UNLIKELY(watched_)) stamps_[slot] = {now, now};
        return slot;
    }
    /// Destroys a value and frees its slot.
    void release(std::uint32_t slot) {
        if (KITH_UNLIKELY(!trivial_)) destroy(slot);
        free_.push_back(slot);
    }

    /// Starts keeping stamps, with every value new.
    void watch(Tick now);
    /// Gives the pages back if no value is left.
    void shrink();
    /// Rebuilds the values in a type of the same shape, in the same slots.
    void retype(const Type& type);

private:
    [[nodiscard]] std::size_t capacity() const { return pages_.size() << page_shift_; }
    [[nodiscard]] std::vector<std::uint32_t> live_slots() const;
    [[nodiscard]] Memory new_page() const;
    void add_page();
    void destroy(std::uint32_t slot);

    const Type* type_;
    std::uint32_t stride_;
    std::uint32_t page_shift_;
    std::uint32_t page_mask_ = (1U << page_shift_) - 1;
    bool trivial_;
    bool watched_ = false;
    std::vector<Memory> pages_;
    FlatArray<std::uint32_t> free_;
    FlatArray<Stamp> stamps_;
};

}  // namespace kith::detail
