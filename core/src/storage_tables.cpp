// How the storage finds, makes and reclaims tables.
#include <algorithm>

#include "kith/core/detail/storage.hpp"

namespace kith::detail {
namespace {

std::uint64_t hash_of(const std::vector<KeyPart>& key) {
    std::uint64_t hash = 1;
    for (const KeyPart part : key) hash = hash_combine(hash_combine(hash, part.id), part.variant);
    return hash;
}

// Where in `record.tables_by_target` a table with this part is listed.
Index list_of(const IdRecord& record, KeyPart part) {
    return part.variant == 0 || record.layout.shared ? IdRecord::id_alone : part.variant;
}

// Making a table brings the next sweep this many edits closer, so that churn leaves few empty ones.
constexpr std::uint64_t edits_per_new_table = 1024;

}  // namespace

Table& Storage::make_edge(const Table& from, KeyPart part) {
    std::vector<KeyPart> key = from.key();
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

Table& Storage::table_for(const std::vector<KeyPart>& key) {
    const std::uint64_t hash = hash_of(key);
    const auto has_key = [&](TableId table) { return tables[table]->key() == key; };
    if (const TableId* known = tables_by_key_.find_if(hash, has_key)) return *tables[*known];

    if (free_tables_.empty()) {
        free_tables_.push_back(static_cast<TableId>(tables.size()));
        tables.push_back(nullptr);
        table_links_.emplace_back();
    }
    const TableId table_id = free_tables_.back();
    free_tables_.pop_back();
    Table& table = *(tables[table_id] = make_table(table_id, next_serial_++, key));
    tables_by_key_.insert(hash, table_id);
    for (const KeyPart part : key) {
        IdRecord& record = *id(part.id);
        table_links_[table_id].positions.push_back(record.tables_by_target.push(list_of(record, part), table_id));
        if (record.layout.shared) record.shared->retain(part.variant);
    }
    log_table(table_id);
    table.edited = ++edits_;
    next_sweep_ -= std::min(next_sweep_, edits_per_new_table);
    return table;
}

Table* Storage::make_table(TableId table_id, std::uint64_t serial, const std::vector<KeyPart>& key) {
    std::vector<Column> columns;
    for (const KeyPart part : key) {
        const IdRecord& record = *id(part.id);
        if (list_of(record, part) != IdRecord::id_alone) continue;
        const Layout& layout = record.layout;
        Column& column = columns.emplace_back();
        column.id = part.id;
        column.type = layout.type;
        column.trivial = !layout.type || layout.type->trivial();
        if (layout.type && !layout.shared) column.stride = static_cast<std::uint32_t>(layout.type->size());
        if (layout.toggled) column.enabled.emplace();
        if (record.watched) column.stamps.emplace(layout.exact_stamps);
    }
    auto* table = new Table{*this, table_id, serial, key, std::move(columns)};
    point_at_shared_values(*table);
    table->logs_ = Table::logs_ids;  // until its first row finds out
    return table;
}

void Storage::point_at_shared_values(Table& table) const {
    for (const KeyPart part : table.key()) {
        const IdRecord& record = *id(part.id);
        if (record.shared) table.find(part.id)->data = static_cast<std::byte*>(record.shared->at(part.variant));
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
        const KeyPart part = table->key()[i];
        unlist_table(part, table_links_[table_id].positions[i]);
        if (const IdRecord& record = *id(part.id); record.shared) record.shared->release(part.variant);
    }
    tables_by_key_.erase(tables_by_key_.find_if(hash_of(table->key()), [&](TableId id) { return id == table_id; }));
    table_links_[table_id] = {};
    free_tables_.push_back(table_id);
    log_table(table_id);
    ++edits_;
}

void Storage::unlist_table(KeyPart part, std::uint32_t position) {
    IdRecord& record = *id(part.id);
    const Index list = list_of(record, part);
    const std::span<TableId> listed = record.tables_by_target.get(list);
    const auto last = static_cast<std::uint32_t>(listed.size() - 1);
    if (position != last) {
        const TableId moved = listed[position] = listed[last];
        const std::vector<KeyPart>& key = tables[moved]->key();
        const auto same_part = std::ranges::lower_bound(key, record.shared ? KeyPart{part.id} : part);
        table_links_[moved].positions[same_part - key.begin()] = position;
    }
    record.tables_by_target.truncate(list, last);
}

void Storage::log_table(TableId table_id) {
    ++table_events_;
    table_log_.append({Change::Kind::table, 0, table_id}, 8 * tables.size());
}

// A table goes once it has been empty from one sweep to the next, so one that fills and empties each frame stays.
// Sweeps are far enough apart to cost a constant for each edit.
void Storage::sweep() {
    const std::uint64_t idle_since = std::exchange(last_sweep_, edits_);
    for (TableId table_id = root_id; table_id < tables.size(); ++table_id) {
        Table* table = tables[table_id];
        if (!table) continue;
        if (table->size() == 0 && table->edited <= idle_since && table_id != root_id) {
            delete_table(table_id);
        } else if (table->shrink()) {
            table->edited = ++edits_;
        }
    }
    for (TableLinks& links : table_links_) {
        bool stale = false;
        links.edges.each([&](std::uint64_t, const Edge& edge) { stale = stale || !is_current(edge); });
        if (stale) links.edges = {};
    }
    ids_.each([&](Index, const IdRecord* record) {
        if (record->times) record->times->shrink(entities);
        if (record->relation) record->relation->shrink();
        if (record->sparse) record->sparse->shrink();
    });
    next_sweep_ = edits_ + 64 * edits_per_new_table + 256 * tables_by_key_.size() + 4 * entities.count();
}

}  // namespace kith::detail
