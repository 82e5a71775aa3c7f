// Copying a whole storage, for snapshots.
#include <algorithm>

#include "kith/core/detail/failure.hpp"
#include "kith/core/detail/storage.hpp"

namespace kith::detail {
namespace {

bool same_columns(const Table& a, const Table& b) {
    const auto same_types = [](auto x, auto y) { return std::ranges::equal(x, y, {}, &Column::type, &Column::type); };
    return a.serial() == b.serial() && same_types(a.columns(), b.columns()) &&
           same_types(a.pair_columns(), b.pair_columns());
}

}  // namespace

void Storage::assign(const Storage& other) {
    assert(allocator() == other.allocator());  // a copied store has the allocator of its original
    destroy_values();
    const Flux flux{*this};
    OnFailure failure{[&] { clear(); }};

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
    failure.succeed();
}

void Storage::delete_ids() noexcept {
    ids_.each([](Index, const IdRecord* record) { delete record; });
    ids_ = {};
    std::ranges::fill(low_ids_, nullptr);
    std::ranges::fill(attention, unknown_attention);
}

void Storage::clear() noexcept {
    entities.clear();
    for (FlatArray<std::byte*>& by_page : values) by_page.clear();
    for (Table*& table : tables) {
        if (table) table->pages_.clear();  // the directory's pages may be another storage's by now
        delete std::exchange(table, nullptr);
    }
    in_relations_ = Memberships{allocator()};
    in_sparse_sets_ = Memberships{allocator()};
    delete_ids();
}

void Storage::assign_ids(const Storage& other) {
    const auto copy_of = [&]<class Store>(const Owned<Store>& store) { return store ? make<Store>(*store) : nullptr; };
    delete_ids();
    other.ids_.each([&](Index, const IdRecord* from) {
        IdRecord& record = make_id(from->id);
        record.layout = from->layout;
        record.traits = from->traits;
        record.attention = from->attention;
        record.tables_by_target = from->tables_by_target;
        record.relation = copy_of(from->relation);
        record.sparse = copy_of(from->sparse);
        record.shared = copy_of(from->shared);
        record.relation_number = from->relation_number;
        record.sparse_number = from->sparse_number;
        if (record.relation) record.relation->edited = edits_;
        if (record.sparse) record.sparse->edited = edits_;
        guard_pools(record);
        attend(record, record.attention);
    });
}

void Storage::assign_tables(const Storage& other) {
    for (TableId i = root_id; i < tables.size(); ++i) {
        const Table* from = i < other.tables.size() ? other.tables[i] : nullptr;
        if (tables[i] && !(from && same_columns(*tables[i], *from))) delete std::exchange(tables[i], nullptr);
    }
    tables.resize(other.tables.size());
    pages = other.pages;
    for (FlatArray<std::byte*>& by_page : values) by_page.clear();
    for (TableId i = root_id; i < tables.size(); ++i) {
        const Table* from = other.tables[i];
        if (!from) continue;
        Table*& table = tables[i];
        if (!table) table = make_table(i, from->serial(), from->key()).release();
        point_at_shared_values(*table);
        table->assign(*from);
        table->log_.close();
        table->edited = edits_;
    }
    pages[RowPages::limbo] = {&root(), root_id, 0};
    table_links_ = other.table_links_;
    tables_by_key_ = other.tables_by_key_;
    free_tables_ = other.free_tables_;
    free_tables_.reserve(tables.size());
}

}  // namespace kith::detail
