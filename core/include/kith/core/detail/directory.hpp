// All that it takes to find an entity's row and values: the part of the storage that inlined reads see.
#pragma once

#include <cstddef>
#include <type_traits>

#include "kith/core/detail/attention.hpp"
#include "kith/core/detail/entity_index.hpp"

namespace kith::detail {

/// Where an entity is.
struct Location {
    Table* table;
    std::uint32_t row;
};

struct Directory {
    explicit Directory(Allocator* from);

    /// That of everything in the storage.
    [[nodiscard]] Allocator* allocator() const { return tables.allocator(); }

    EntityIndex entities;
    RowPages pages;
    FlatArray<Table*> tables;  // by id; null where there is none
    /// For each component in a low slot, as C++ types are: by page, the start of its values there, or null. With it
    /// little work waits on the load of an entity's row, so the processor overlaps many random reads.
    /// A tag has some address on each page where it is.
    FlatArray<std::byte*> values[EntityIndex::low_slots];
    /// What bears on each id in a low slot. A slot without an id has every bit set.
    Attention attention[EntityIndex::low_slots];
    /// What bears on every id.
    Attention attention_to_all = 0;

    /// The entity's value in its own row, for a component in a low slot; null if it has none there, or is dead.
    template <class T>
    [[nodiscard]] KITH_INLINE T* value_in_row(Entity entity, Index slot) const {
        // All of this is loaded before any test, so that a loop can keep it in registers.
        std::byte* const* by_page = values[slot].data();
        const std::size_t page_count = values[slot].size();
        const RowId* rows = entities.rows();
        const std::uint16_t* generations = entities.generations();
        if (KITH_UNLIKELY(entity.index >= entities.span())) return nullptr;
        const RowId row = rows[entity.index];
        const std::size_t page = row / page_rows;
        if (KITH_UNLIKELY(generations[entity.index] != entity.generation) || KITH_UNLIKELY(page >= page_count) ||
            KITH_UNLIKELY(!by_page[page])) {
            return nullptr;
        }
        T* first = reinterpret_cast<T*>(by_page[page]);
        return std::is_empty_v<T> ? first : first + row % page_rows;
    }
    /// Whether any of these concerns bears on the id in a low slot.
    [[nodiscard]] KITH_INLINE bool slot_needs(Index slot, Attention concerns) const {
        return ((attention[slot] | attention_to_all) & concerns) != 0;
    }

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
