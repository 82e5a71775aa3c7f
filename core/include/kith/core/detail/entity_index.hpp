// Which entities are alive, and the row of each.
#pragma once

#include <cstdint>
#include <span>

#include "kith/core/detail/flat_array.hpp"
#include "kith/core/detail/row_pages.hpp"
#include "kith/core/entity.hpp"

namespace kith::detail {

/// One slot. A free one has its next generation, and the row 0. A random read of an entity is as fast as its record is
/// likely to be cached, so this is as small as it can be.
#pragma pack(push, 2)
struct Record {
    RowId row;
    std::uint16_t generation;
};
#pragma pack(pop)

/// Hands out generational ids. Some slots are reserved for built-ins and C++ types, so that registering a type never
/// changes the ids that other entities get, and a restored snapshot has room for the types registered since.
class EntityIndex {
public:
    static constexpr Index low_slots = 512;
    static constexpr Index reserved_stride = 128;
    static constexpr bool is_reserved(Index index) { return index < low_slots || index % reserved_stride == 0; }

    EntityIndex() { records_.resize(low_slots); }

    [[nodiscard]] bool alive(Entity entity) const {
        if (entity.index >= records_.size()) return false;
        const Record& record = records_[entity.index];
        return record.generation == entity.generation && record.row != 0;
    }
    /// Whether a slot holds an entity.
    [[nodiscard]] bool occupied(Index index) const { return records_[index].row != 0; }
    /// The handle of a live slot; null for slot 0.
    [[nodiscard]] Entity handle(Index index) const { return {index, records_[index].generation}; }
    [[nodiscard]] std::span<const Record> records() const { return {records_.data(), records_.size()}; }
    Record& operator[](Index index) const { return records_[index]; }

    /// The number of live entities.
    [[nodiscard]] std::size_t count() const { return count_; }
    /// Above every index in use.
    [[nodiscard]] std::size_t span() const { return records_.size(); }
    /// Whether this handle has been given out, alive or not.
    [[nodiscard]] bool issued(Entity entity) const;

    /// Takes a free slot. The caller puts it in a table.
    Index allocate() {
        ++count_;
        if (!free_.empty()) return free_.take_back();
        if (fresh_ % reserved_stride == 0) ++fresh_;
        while (records_.size() <= fresh_) records_.push_back({});
        return fresh_++;
    }
    /// Takes the given reserved slot, which is free.
    void allocate_reserved(Index index);

    /// Frees a slot for its next generation, or retires it if there is none. Reserved slots are used once.
    KITH_INLINE void release(Index index) {
        --count_;
        Record& record = records_[index];
        record.row = 0;
        if (record.generation != reserved_generation && ++record.generation != reserved_generation)
            free_.push_back(index);
    }

private:
    FlatArray<Record> records_;
    FlatArray<Index> free_;
    Index fresh_ = low_slots;
    std::size_t count_ = 0;
};

}  // namespace kith::detail
