// Copying a whole storage, for snapshots.
#include <algorithm>

#include "kith/core/detail/storage.hpp"

namespace kith::detail {
namespace {

template <class Store>
std::unique_ptr<Store> copy_of(const std::unique_ptr<Store>& store) {
    return store ? std::make_unique<Store>(*store) : nullptr;
}

bool same_columns(const Table& a, const Table& b) {
    return a.serial() == b.serial() && std::ranges::equal(a.columns(), b.columns(), {}, &Column::type, &Column::type);
}

}  // namespace

void Storage::assign(const Storage& other) {
    // These counters only grow, so that whatever was cached from this storage is seen to be out of date.
    note_schema_change();
    ++table_events_;
    table_log_.close();
    entity_log_.close();
    next_serial_ = std::max(next_serial_, other.next_serial_);
    last_sweep_ = edits_ - 1;
    next_sweep_ = edits_ + (other.next_sweep_ - std::min(other.next_sweep_, other.edits_));

    entities = other.entities;
    in_relations_ = other.in_relations_;
    in_sparse_sets_ = other.in_sparse_sets_;
    ordering_used_ = other.ordering_used_;
    assign_ids(other);
    assign_tables(other);
    for (const Entity entity : watched_) {
        if (entities.alive(entity)) watch(ensure_id(entity.index));
    }
}

void Storage::assign_ids(const Storage& other) {
    ids_.each([](Index, const IdRecord* record) { delete record; });
    std::ranges::fill(low_ids_, nullptr);
    ids_ = other.ids_;
    ids_.each([&](Index, IdRecord*& record) {
        const IdRecord& from = *record;
        record = new IdRecord{.id = from.id,
                              .layout = from.layout,
                              .traits = from.traits,
                              .tables_by_target = from.tables_by_target,
                              .relation = copy_of(from.relation),
                              .sparse = copy_of(from.sparse),
                              .shared = copy_of(from.shared),
                              .relation_number = from.relation_number,
                              .sparse_number = from.sparse_number};
        note_id(from.id, record);
        if (record->relation) record->relation->edited = edits_;
        if (record->sparse) record->sparse->edited = edits_;
    });
}

void Storage::assign_tables(const Storage& other) {
    for (std::size_t i = other.tables.size(); i < tables.size(); ++i) delete tables[i];
    tables.resize(other.tables.size());
    for (TableId i = root_id; i < tables.size(); ++i) {
        if (tables[i] && !(other.tables[i] && same_columns(*tables[i], *other.tables[i])))
            delete std::exchange(tables[i], nullptr);
    }
    pages = other.pages;
    for (FlatArray<std::byte*>& by_page : values) by_page.clear();
    for (TableId i = root_id; i < tables.size(); ++i) {
        const Table* from = other.tables[i];
        if (!from) continue;
        Table*& table = tables[i];
        if (!table) table = make_table(i, from->serial(), from->key());
        point_at_shared_values(*table);
        table->assign(*from);
        table->log_.close();
        table->edited = edits_;
    }
    table_links_ = other.table_links_;
    tables_by_key_ = other.tables_by_key_;
    free_tables_ = other.free_tables_;
}

}  // namespace kith::detail
