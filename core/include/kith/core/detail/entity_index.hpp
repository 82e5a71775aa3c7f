// Which entities are alive, and the row of each.
#pragma once

#include <cstdint>
#include <span>

#include "kith/core/detail/flat_array.hpp"
#include "kith/core/detail/row_pages.hpp"
#include "kith/core/entity.hpp"

namespace kith::detail {

/// The inverse of `Entity::bits`.
constexpr Entity entity_of_bits(std::uint64_t bits) {
    return {static_cast<Index>(bits), static_cast<std::uint32_t>(bits >> 32U)};
}

/// Hands out generational ids. Some slots are reserved for built-ins and C++ types, so that registering a type never
/// changes the ids that other entities get, and a restored snapshot has room for the types registered since.
///
/// A slot has a row and a generation; a free one has the row 0 and its next generation. They are in two arrays, as a
/// random read waits for the row but only checks the generation, and the smaller array is the likelier to be cached.
class EntityIndex {
public:
    static constexpr Index low_slots = 512;
    static constexpr Index reserved_stride = 128;
    static constexpr bool is_reserved(Index index) { return index < low_slots || index % reserved_stride == 0; }

    explicit EntityIndex(Allocator* allocator = nullptr) : rows_{allocator}, generations_{allocator}, free_{allocator} {
        extend(low_slots - 1);
    }
    EntityIndex(const EntityIndex&) = delete;
    EntityIndex& operator=(const EntityIndex& other);

    [[nodiscard]] bool alive(Entity entity) const {
        return entity.index < span() && generations_[entity.index] == entity.generation && occupied(entity.index);
    }
    /// Whether a slot holds an entity.
    [[nodiscard]] bool occupied(Index index) const { return rows_[index] != 0; }
    /// The handle of a live slot; null for slot 0.
    [[nodiscard]] Entity handle(Index index) const { return {index, generations_[index]}; }
    [[nodiscard]] RowId row(Index index) const { return rows_[index]; }
    [[nodiscard]] RowId& row(Index index) { return rows_[index]; }
    [[nodiscard]] std::uint16_t& generation(Index index) { return generations_[index]; }
    /// Each has `span()` entries.
    [[nodiscard]] const RowId* rows() const { return rows_.data(); }
    [[nodiscard]] const std::uint16_t* generations() const { return generations_.data(); }

    /// The number of live entities.
    [[nodiscard]] std::size_t count() const { return count_; }
    [[nodiscard]] MemoryUse memory_use() const {
        return {count_ * (sizeof(RowId) + sizeof(std::uint16_t)),
                (rows_.memory_use() + generations_.memory_use() + free_.memory_use()).reserved};
    }
    /// Above every index in use.
    [[nodiscard]] std::size_t span() const { return rows_.size(); }
    /// The slots that wait to be used again, the next one last.
    [[nodiscard]] std::span<const Index> free_slots() const;
    /// From here on, no slot but a reserved one has been used.
    [[nodiscard]] Index first_unused() const { return fresh_; }
    /// Whether this handle has been given out, alive or not.
    [[nodiscard]] bool issued(Entity entity) const;

    /// Takes a free slot. The caller puts it in a table.
    Index allocate() {
        if (free_.empty() && KITH_UNLIKELY(fresh_ % reserved_stride == 0)) {
            extend(fresh_);
            ++fresh_;
        }
        ++count_;
        return free_.empty() ? fresh_++ : free_.take_back();
    }
    /// After this, so many calls of `allocate` cannot fail.
    void make_room(std::size_t count);
    /// `allocate` for each of these, for which there is room.
    void allocate_all(std::span<Entity> made);
    /// Takes the given reserved slot, which is free.
    void allocate_reserved(Index index);

    /// Frees a slot for its next generation, or retires it if there is none. Reserved slots are used once. It
    /// cannot fail.
    KITH_INLINE void release(Index index) {
        --count_;
        rows_[index] = 0;
        if (starts_next_generation(index)) free_.push_back(index);
    }
    void release_last_first(std::span<const Index> indexes);
    /// Keeps the slot that was just released from being used again, until `recycle` or `revive`.
    void hold_back(Index index) {
        if (!free_.empty() && free_.back() == index) free_.pop_back();
    }
    void recycle(Index index) {
        if (generations_[index] != reserved_generation) free_.push_back(index);
    }
    /// Holds back these empty slots, which are sorted and not reserved, wherever they are in the free list.
    void take_off_free_list(std::span<const Index> slots);
    /// Gives a slot that was held back to an earlier entity again. The caller puts it in a table.
    void revive(Entity entity) {
        generations_[entity.index] = static_cast<std::uint16_t>(entity.generation);
        ++count_;
    }
    /// Takes on the slots of another index, in which each of its own entities has the handle that it has here. The
    /// caller puts the `added` others in tables.
    void adopt(FlatArray<std::uint16_t> slot_generations, std::span<const Index> freed, Index unused,
               std::size_t added);
    /// Forgets every entity and every slot.
    void clear();

private:
    // False if the slot has no generation left.
    KITH_INLINE bool starts_next_generation(Index index) {
        std::uint16_t& next = generations_[index];
        return next != reserved_generation && ++next != reserved_generation;
    }
    // Makes the arrays reach to the next reserved slot after this one.
    void extend(Index index);

    FlatArray<RowId> rows_;
    FlatArray<std::uint16_t> generations_;
    FlatArray<Index> free_;  // has room for every slot
    Index fresh_ = low_slots;
    std::size_t count_ = 0;
};

}  // namespace kith::detail
