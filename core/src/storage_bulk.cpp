// Edits of all the rows of a table. Each gives the same rows, in the same order, as it would one row at a time.
#include <algorithm>
#include <vector>

#include "kith/core/detail/storage.hpp"

namespace kith::detail {

// Whether its rows are bytes, with no stamps, toggles or readers.
bool Storage::is_plain(const Table& table) { return table.only_bytes_ && table.logs_ == 0; }

void Storage::erase_rows(Table& table) {
    if (!is_plain(table)) {
        while (table.size() != 0) erase_row(table.entities().back());
        return;
    }
    entities.release_last_first(table.entities());
    edits_ += std::exchange(table.size_, 0);
    table.edited = edits_;
}

void Storage::remove_from_tables(const IdRecord& record) {
    std::vector<std::pair<Table*, Table*>> moves;
    const std::vector<TableId> holding{record.tables().begin(), record.tables().end()};
    for (const TableId table_id : holding) {
        Table& from = *tables[table_id];
        if (from.size() == 0) continue;
        Table& to = neighbour(from, {record.id});
        make_room(to, from.size());
        moves.emplace_back(&from, &to);
        for (const Index entity : record.watched ? from.entities() : std::span<const Index>{})
            stamp_loss(entity, record);
    }
    std::vector<Index> rows;  // of the largest table, so that nothing can fail from here on
    for (const auto& [from, to] : moves) {
        if (!is_plain(*from) || !is_plain(*to)) rows.reserve(from->size());
    }
    std::ranges::sort(moves, [](const auto& a, const auto& b) { return visited_before(*a.first, *b.first); });
    for (const auto& [from, to] : moves) {
        if (is_plain(*from) && is_plain(*to)) {
            move_rows_of_bytes(*from, *to);
            continue;
        }
        rows.assign(from->entities().begin(), from->entities().end());
        for (const Index entity : rows) move(entity, *to);
    }
}

void Storage::move_rows_of_bytes(Table& from, Table& to) {
    const std::uint32_t count = std::exchange(from.size_, 0);
    const std::uint32_t first = std::exchange(to.size_, to.size_ + count);
    for (const Column* column : to.stored_) {
        std::memcpy(column->at(first), from.find(column->id)->data, std::size_t{count} * column->stride);
    }
    std::copy_n(from.entities_, count, to.entities_ + first);
    for (std::uint32_t row = first; row < to.size_; ++row) entities.row(to.entities_[row]) = to.row_id(row);
    edits_ += count;
    from.edited = to.edited = edits_;
}

void Storage::create_rows(Table& table, std::span<Entity> made) {
    entities.make_room(made.size());
    make_room(table, static_cast<std::uint32_t>(made.size()));
    // A new table logs until its first row finds that nobody reads it.
    while (!made.empty() && (!table.decorated_.empty() || table.logs_ != 0)) {
        made[0] = entities.handle(entities.allocate());
        place(made[0].index, table);
        made = made.subspan(1);
    }
    entities.allocate_all(made);
    std::uint32_t row = std::exchange(table.size_, table.size_ + static_cast<std::uint32_t>(made.size()));
    for (const Entity entity : made) {
        table.entities_[row] = entity.index;
        entities.row(entity.index) = table.row_id(row);
        ++row;
    }
    edits_ += made.size();
    table.edited = edits_;
}

void Storage::place_rows(Table& table, std::span<const Index> placed) {
    make_room(table, static_cast<std::uint32_t>(placed.size()));
    for (; !placed.empty() && (!table.decorated_.empty() || table.logs_ != 0); placed = placed.subspan(1))
        place(placed[0], table);
    std::uint32_t row = std::exchange(table.size_, table.size_ + static_cast<std::uint32_t>(placed.size()));
    std::ranges::copy(placed, table.entities_ + row);
    for (const Index entity : placed) entities.row(entity) = table.row_id(row++);
    edits_ += placed.size();
    table.edited = edits_;
}

void Storage::adopt_relations(std::vector<Index> relation_ids, std::span<std::unique_ptr<Relation>> adopted) {
    note_schema_change();
    in_relations_.renumber(std::move(relation_ids));
    std::vector<Index> ends;
    for (std::uint32_t number = 0; number < adopted.size(); ++number) {
        if (!adopted[number]) continue;
        IdRecord& record = *id(relations()[number]);
        record.relation = std::move(adopted[number]);
        record.relation_number = number;
        record.relation->edited = edits_;
        record.log.close();
        guard_pools(record);
        if (record.watched) record.times = make<EditTimes>(now(), allocator());
        if (record.watched && record.relation->values) record.relation->values->watch(now());
        ends.clear();
        record.relation->all_sources(ends);
        record.relation->all_targets(ends);
        // The marks grow once if the highest comes first.
        if (!ends.empty()) in_relations_.mark(std::ranges::max(ends), number);
        for (const Index end : ends) in_relations_.mark(end, number);
    }
}

}  // namespace kith::detail
