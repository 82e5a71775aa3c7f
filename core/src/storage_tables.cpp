// How the storage finds, makes and reclaims tables.
#include <algorithm>
#include <bit>

#include "kith/core/detail/failure.hpp"
#include "kith/core/detail/storage.hpp"

namespace kith::detail {
namespace {

std::uint64_t hash_of(std::span<const KeyPart> key) {
    std::uint64_t hash = 1;
    for (const KeyPart part : key) hash = hash_combine(hash_combine(hash, part.id), part.variant);
    return hash;
}

// Where in `record.tables_by_target` a table with this part is listed.
Index list_of(const IdRecord& record, KeyPart part) {
    return part.variant == 0 || record.layout.shared ? IdRecord::id_alone : part.variant;
}

}  // namespace

Table& Storage::make_edge(const Table& from, KeyPart part) {
    std::vector<KeyPart> key{from.key().begin(), from.key().end()};
    const auto place = std::ranges::lower_bound(key, part);
    if (place != key.end() && *place == part) {
        key.erase(place);
    } else {
        key.insert(place, part);
    }
    Table& to = table_for(key);
    auto& edges = table_links_[from.id()].edges;
    if (const Edge* stale = edges.find(pack(part.id, part.variant))) edges.erase(stale);
    edges.insert(pack(part.id, part.variant), {to.id(), to.serial()});
    return to;
}

Table& Storage::table_for(std::span<const KeyPart> key) {
    const std::uint64_t hash = hash_of(key);
    const auto has_key = [&](TableId table) { return std::ranges::equal(tables[table]->key(), key); };
    if (const TableId* known = tables_by_key_.find_if(hash, has_key)) return *tables[*known];

    if (free_tables_.empty()) {
        free_tables_.reserve(std::bit_ceil(tables.size()));
        table_links_.resize(tables.size() + 1, TableLinks{allocator()});
        tables.push_back(nullptr);
        free_tables_.push_back(static_cast<TableId>(tables.size() - 1));
    }
    const TableId table_id = free_tables_.back();
    std::unique_ptr<Table> made = make_table(table_id, next_serial_++, key);
    tables_by_key_.make_room();
    list_table(table_id, key);

    free_tables_.pop_back();
    tables[table_id] = made.release();
    Table& table = *tables[table_id];
    tables_by_key_.insert(hash, table_id);
    for (const KeyPart part : key) {
        if (IdRecord& record = *id(part.id); record.shared) record.shared->retain(part.variant);
    }
    log_table(table_id);
    table.edited = ++edits_;
    next_sweep_ -= std::min(next_sweep_, edits_per_new_table);
    next_tidy_ = std::min(next_tidy_, next_sweep_);
    return table;
}

// Lists a table under each part of its key, or under none.
void Storage::list_table(TableId table_id, std::span<const KeyPart> key) {
    Vector<std::uint32_t> positions(allocator());
    positions.reserve(key.size());
    OnFailure failure{[&] {
        for (std::size_t i = 0; i < positions.size(); ++i) {
            IdRecord& record = *id(key[i].id);
            record.tables_by_target.truncate(list_of(record, key[i]), positions[i]);
        }
    }};
    for (const KeyPart part : key) {
        IdRecord& record = *id(part.id);
        positions.push_back(record.tables_by_target.push(list_of(record, part), table_id));
    }
    failure.succeed();
    table_links_[table_id].positions = std::move(positions);
}

std::unique_ptr<Table> Storage::make_table(TableId table_id, std::uint64_t serial, std::span<const KeyPart> key) {
    Vector<Column> columns(allocator());
    Vector<Column> pair_columns(allocator());
    for (const KeyPart part : key) {
        const IdRecord& record = *id(part.id);
        const Layout& layout = record.layout;
        const bool is_pair = list_of(record, part) != IdRecord::id_alone;
        if (is_pair && !layout.pair_columns) continue;
        Column& column = (is_pair ? pair_columns : columns).emplace_back();
        column.memory = Memory{allocator()};
        column.id = part.id;
        column.target = is_pair ? part.variant : 0;
        column.type = layout.type;
        column.trivial = !layout.type || layout.type->trivial();
        if (layout.type && !layout.shared) column.stride = static_cast<std::uint32_t>(layout.type->size());
        if (layout.toggled && !is_pair) column.enabled.emplace(allocator());
        if (record.watched) column.stamps.emplace(layout.exact_stamps || is_pair, allocator());
    }
    auto table = make<Table>(*this, table_id, serial, key, std::move(columns), std::move(pair_columns));
    point_at_shared_values(*table);
    table->logs_ = Table::logs_ids;  // until its first row finds out
    return table;
}

void Storage::point_at_shared_values(Table& table) const {
    for (const KeyPart part : table.key()) {
        const IdRecord& record = *id(part.id);
        if (record.shared) table.column(part.id)->data = static_cast<std::byte*>(record.shared->at(part.variant));
    }
}

std::span<const TableId> Storage::partition_tables(Index relation, Index target) const {
    const IdRecord* record = id(relation);
    return record && target != IdRecord::id_alone ? record->tables_by_target.get(target) : std::span<TableId>{};
}

void Storage::delete_tables(const IdRecord& record, Index list) {
    while (!record.tables_by_target.get(list).empty()) delete_table(record.tables_by_target.get(list).back());
}

void Storage::delete_table(TableId table_id) {
    const std::unique_ptr<Table> table{std::exchange(tables[table_id], nullptr)};
    assert(table->size() == 0);
    for (std::size_t i = 0; i < table->key().size(); ++i) {
        unlist_table(table->key()[i], table_links_[table_id].positions[i]);
    }
    tables_by_key_.erase(tables_by_key_.find_if(hash_of(table->key()), [&](TableId id) { return id == table_id; }));
    table_links_[table_id] = TableLinks{allocator()};
    free_tables_.push_back(table_id);
    log_table(table_id);
    ++edits_;
    // Last, as a shared value's destructor may read the world.
    for (const KeyPart part : table->key()) {
        if (IdRecord& record = *id(part.id); record.shared) record.shared->release(part.variant);
    }
}

void Storage::unlist_table(KeyPart part, std::uint32_t position) {
    IdRecord& record = *id(part.id);
    const Index list = list_of(record, part);
    const std::span<TableId> listed = record.tables_by_target.get(list);
    const auto last = static_cast<std::uint32_t>(listed.size() - 1);
    if (position != last) {
        const TableId moved = listed[position] = listed[last];
        const std::span<const KeyPart> key = tables[moved]->key();
        const auto same_part = std::ranges::lower_bound(key, record.shared ? KeyPart{part.id} : part);
        table_links_[moved].positions[same_part - key.begin()] = position;
    }
    record.tables_by_target.truncate(list, last);
}

void Storage::log_table(TableId table_id) {
    ++table_events_;
    table_log_.append({Change::Kind::table, 0, table_id}, 8 * tables.size());
}

}  // namespace kith::detail
