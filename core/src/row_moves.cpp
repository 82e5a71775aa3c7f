// Moves rows between tables, and out of them. It is one file so that each edit compiles to one function.
#include <algorithm>

#include "kith/core/detail/copy_bytes.hpp"
#include "kith/core/detail/storage.hpp"

namespace kith::detail {
namespace {

template <std::size_t half>
KITH_INLINE void shift_halves(void* out, void* gap, const void* filler, std::size_t size) {
    if (out) copy_halves<half>(out, gap, size);
    copy_halves<half>(gap, filler, size);
}

// Copies a value `out` of a gap, if that is not null, and fills the gap. The filler may be the gap itself.
// The sizes that most components have take no call.
KITH_INLINE void shift_bytes(void* out, void* gap, const void* filler, std::size_t size) {
    if (size >= 8 && size <= 16) return shift_halves<8>(out, gap, filler, size);
    if (size >= 4 && size < 8) return shift_halves<4>(out, gap, filler, size);
    if (size > 16 && size <= 32) return shift_halves<16>(out, gap, filler, size);
    if (out) std::memcpy(out, gap, size);
    std::memmove(gap, filler, size);
}

// The part of a table's key that stands for a component or tag that it has.
KeyPart part_of(const Table& table, const IdRecord& record) {
    if (!record.layout.shared) return {record.id};
    return *std::ranges::lower_bound(table.key(), KeyPart{record.id});
}

}  // namespace

template <bool with_pairs>
KITH_INLINE Index Table::vacate_bytes(std::uint32_t row, Table* to, std::uint32_t to_row) {
    const std::uint32_t last = size_ - 1;
    for (const Column* column : stored_) {
        const std::size_t stride = column->stride;
        const Column* kept = to ? to->find(column->id, with_pairs ? column->target : 0) : nullptr;
        shift_bytes(kept ? kept->data + to_row * stride : nullptr, column->data + row * stride,
                    column->data + last * stride, stride);
    }
    size_ = last;
    return entities_[row] = entities_[last];
}

// The entity that filled the gap may be the one that left, so this comes after that one's row is written.
KITH_INLINE void Storage::arrive(Index entity, const Table* to, std::uint32_t to_row) {
    if (to) {
        entities.row(entity) = to->row_id(to_row);
    } else {
        entities.release(entity);
    }
}

// Takes an entity out of its row, to a new row of another table or to its end.
KITH_INLINE void Storage::leave_row(Index entity, Table* to, std::uint32_t to_row) {
    const RowId row = entities.row(entity);
    const Location from = locate_row(row);
    from.table->edited = ++edits_;
    if (to) to->edited = edits_;
    if (KITH_UNLIKELY((from.table->logs_ | (to ? to->logs_ : 0)) != 0)) log_move(entity, from, {to, to_row});
    if (KITH_UNLIKELY(!from.table->only_bytes_)) return leave_row_slowly(entity, to, to_row);
    entities.row(from.table->vacate_bytes<false>(from.row, to, to_row)) = row;
    arrive(entity, to, to_row);
}

// Moving an object destroys what it leaves behind, and the two rows are half made meanwhile, so their entities wait in
// limbo. The values that are dropped are destroyed afterwards, when the world is whole again.
KITH_NOINLINE void Storage::leave_row_slowly(Index entity, Table* to, std::uint32_t to_row) {
    const RowId row = entities.row(entity);
    const Location from = locate_row(row);
    from.table->move_decorations(from.row, to, to_row);
    if (!from.table->has_objects_) {
        entities.row(from.table->vacate_bytes<true>(from.row, to, to_row)) = row;
        return arrive(entity, to, to_row);
    }
    const EditLock::ForEditing held{lock};
    {
        const Flux flux{*this};
        entities.row(entity) = RowPages::limbo * page_rows;
        entities.row(from.table->entities().back()) = RowPages::limbo * page_rows;
        entities.row(from.table->vacate_objects(from.row, to, to_row)) = row;
        arrive(entity, to, to_row);
    }
    from.table->destroy_dropped(to);
}

KITH_INLINE std::uint32_t Storage::move_to_other(Index entity, Table& to) {
    make_room(to);
    const std::uint32_t row = to.append(entity, now());
    leave_row(entity, &to, row);
    return row;
}

void Storage::grow(Table& table, std::uint32_t rows) {
    table.edited = ++edits_;
    const Flux flux{*this};
    table.grow(rows);
}

std::uint32_t Storage::move(Index entity, Table& to) {
    return &table_of(entity) == &to ? row_of(entity) : move_to_other(entity, to);
}

void* Storage::add_to_table(Index entity, const IdRecord& record) {
    Table& to = neighbour(table_of(entity), {record.id});
    const std::uint32_t row = move_to_other(entity, to);
    return to.find(record.id)->at(row);
}

void Storage::remove_from_table(Index entity, const IdRecord& record) {
    stamp_loss(entity, record);
    const Table& from = table_of(entity);
    move_to_other(entity, neighbour(from, part_of(from, record)));
}

void Storage::set_shared(Index entity, IdRecord& record, void* value) {
    const KeyPart part{record.id, record.shared->intern(value)};
    const Table* base = &table_of(entity);
    if (base->find(record.id)) base = &neighbour(*base, part_of(*base, record));
    move(entity, neighbour(*base, part));
    touch(entity, record, 0, now());
}

void Storage::erase_row(Index entity) { leave_row(entity, nullptr, 0); }

}  // namespace kith::detail
