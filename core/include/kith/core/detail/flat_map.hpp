// An open-addressing hash table of plain data.
#pragma once

#include <cstddef>
#include <cstdint>

#include "kith/core/detail/flat_array.hpp"

namespace kith::detail {

/// Two 32-bit numbers as one key.
constexpr std::uint64_t pack(std::uint32_t high, std::uint32_t low) { return std::uint64_t{high} << 32U | low; }

/// Folds `value` into a running hash. The result is never 0, so it can be a key.
constexpr std::uint64_t hash_combine(std::uint64_t hash, std::uint64_t value) {
    hash = (hash ^ value) * 0xbf58476d1ce4e5b9ULL;
    return (hash ^ (hash >> 29U)) | 1U;
}

/// Keys are integers other than 0. A key may repeat, so that it can be the hash of something that the value leads
/// to. Inserting or erasing invalidates pointers.
template <class Key, class Value>
class FlatMap {
public:
    FlatMap() = default;
    explicit FlatMap(Allocator* from) : slots_{from} {}

    [[nodiscard]] Allocator* allocator() const { return slots_.allocator(); }
    [[nodiscard]] MemoryUse memory_use() const { return {size_ * sizeof(Slot), slots_.memory_use().reserved}; }
    [[nodiscard]] std::size_t size() const { return size_; }
    [[nodiscard]] bool empty() const { return size_ == 0; }
    /// Whether the next insertion rehashes.
    [[nodiscard]] bool full() const { return 2 * size_ >= slots_.size(); }

    template <class Accept>
    [[nodiscard]] KITH_INLINE Value* find_if(Key key, Accept accept) const {
        if (size_ == 0) return nullptr;
        for (std::size_t i = home(key); slots_[i].key != 0; i = next(i)) {
            if (slots_[i].key == key && accept(slots_[i].value)) return &slots_[i].value;
        }
        return nullptr;
    }
    [[nodiscard]] KITH_INLINE Value* find(Key key) const {
        return find_if(key, [](const Value&) { return true; });
    }

    /// After this, one insertion cannot fail. Nor can one that follows an erasure.
    void make_room() {
        if (full()) rehash(4 * size_);
    }
    /// The same for so many insertions.
    void make_room(std::size_t count) {
        if (2 * (size_ + count) >= slots_.size()) rehash(2 * (size_ + count) + 1);
    }
    /// Starts to load the place of a key that will be needed soon. The table must have room.
    KITH_INLINE void prefetch(Key key) const { KITH_PREFETCH(&slots_[home(key)]); }
    /// Adds an entry, whether or not the key is there.
    Value& insert(Key key, Value value) {
        make_room();
        ++size_;
        return place({key, value});
    }

    /// Erases the entry that a `find` returned, and shifts later ones back so that no tombstone is left.
    KITH_NOINLINE void erase(const Value* found) {
        const auto bytes =
            reinterpret_cast<const std::byte*>(found) - reinterpret_cast<const std::byte*>(slots_.data());
        std::size_t gap = static_cast<std::size_t>(bytes) / sizeof(Slot);
        const std::size_t mask = slots_.size() - 1;
        for (std::size_t i = next(gap); slots_[i].key != 0; i = next(i)) {
            if (((i - home(slots_[i].key)) & mask) < ((i - gap) & mask)) continue;
            slots_[gap] = slots_[i];
            gap = i;
        }
        slots_[gap] = {};
        --size_;
    }

    /// Erases the keys of which `is_unwanted` holds. An erasure may fill its gap, so the slot is tested again.
    template <class Test>
    void erase_if(Test is_unwanted) {
        for (const Slot& slot : slots_) {
            while (slot.key != 0 && is_unwanted(slot.key)) erase(&slot.value);
        }
    }

    /// Calls `visit(key, value)` in no particular order.
    template <class Visit>
    void each(Visit visit) const {
        for (Slot& slot : slots_) {
            if (slot.key != 0) visit(slot.key, slot.value);
        }
    }

    /// Keeps the room, and costs as much as that is.
    void clear() {
        if (std::exchange(size_, 0) == 0) return;
        for (Slot& slot : slots_) slot = {};
    }
    /// Gives memory back if the table is mostly empty.
    void shrink() {
        if (16 * size_ + 64 < slots_.size()) rehash(4 * size_);
    }

private:
    struct Slot {
        Key key;
        Value value;
    };

    [[nodiscard]] std::size_t home(Key key) const {
        return (std::uint64_t{key} * 0x9e3779b97f4a7c15ULL >> 32U) & (slots_.size() - 1);
    }
    [[nodiscard]] std::size_t next(std::size_t i) const { return (i + 1) & (slots_.size() - 1); }

    Value& place(const Slot& slot) {
        std::size_t i = home(slot.key);
        while (slots_[i].key != 0) i = next(i);
        slots_[i] = slot;
        return slots_[i].value;
    }

    KITH_NOINLINE void rehash(std::size_t least_slots) {
        std::size_t capacity = 8;
        while (capacity < least_slots) capacity *= 2;
        FlatArray<Slot> emptied{allocator()};
        emptied.resize(capacity);
        const FlatArray<Slot> old = std::exchange(slots_, std::move(emptied));
        for (const Slot& slot : old) {
            if (slot.key != 0) place(slot);
        }
    }

    FlatArray<Slot> slots_;  // a power of two of them, at most half in use
    std::size_t size_ = 0;
};

}  // namespace kith::detail
