// All that it takes to find an entity's row and values: the part of the storage that inlined reads see.
#pragma once

#include <cstddef>

#include "kith/core/detail/entity_index.hpp"

namespace kith::detail {

/// Where an entity is.
struct Location {
    Table* table;
    std::uint32_t row;
};

struct Directory {
    EntityIndex entities;
    RowPages pages;
    FlatArray<Table*> tables;  // by id; null where there is none
    /// For each component in a low slot, as C++ types are: by page, the start of its values there, or null. With it
    /// little work waits on the load of an entity's row, so the processor overlaps many random reads.
    FlatArray<std::byte*> values[EntityIndex::low_slots];

    [[nodiscard]] KITH_INLINE Location locate_row(RowId row) const {
        const RowPages::Page& page = pages.of(row);
        return {page.table, page.first_row + row % page_rows};
    }
    /// The table is null for a slot that holds no entity.
    [[nodiscard]] KITH_INLINE Location locate(Index entity) const { return locate_row(entities.row(entity)); }
    /// The table of a live entity.
    [[nodiscard]] KITH_INLINE Table& table_of(Index entity) const { return *locate(entity).table; }
    [[nodiscard]] KITH_INLINE std::uint32_t row_of(Index entity) const { return locate(entity).row; }
    /// 0 for a slot that holds no entity.
    [[nodiscard]] KITH_INLINE TableId table_id_of(Index entity) const {
        return pages.of(entities.row(entity)).table_id;
    }
};

}  // namespace kith::detail
