// All that it takes to find an entity's row and values: the part of the storage that inlined reads see.
#pragma once

#include <cstddef>

#include "kith/core/detail/entity_index.hpp"

namespace kith::detail {

class Table;

struct Directory {
    EntityIndex entities;
    FlatArray<Table*> tables;  // by id; null where there is none
    /// For each component in a low slot, as C++ types are: by table id, the start of its values there, or null. With
    /// it little work waits on the load of an entity's record, so the processor overlaps many random reads.
    FlatArray<std::byte*> values[EntityIndex::low_slots];

    /// The table of a live entity.
    [[nodiscard]] Table& table_of(Index entity) const { return *tables[entities[entity].table]; }
};

}  // namespace kith::detail
