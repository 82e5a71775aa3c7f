// How the storage gives memory back, and how its values end.
#include <algorithm>

#include "kith/core/detail/failure.hpp"
#include "kith/core/detail/storage.hpp"

namespace kith::detail {
namespace {

std::size_t size_outside_tables(const IdRecord& record) {
    return (record.relation ? record.relation->size() : 0) + (record.sparse ? record.sparse->size() : 0);
}

// The pool leaves its store first, so that its values read as null while they are destroyed.
void destroy_objects(std::optional<Pool>& pool) {
    if (!pool || pool->type().trivial()) return;
    const Pool doomed{std::move(*pool)};
    pool.reset();
}

}  // namespace

// Both kinds of pass are far enough apart to cost a constant for each edit.
void Storage::tidy() {
    if (!wants_tidying()) return;
    drop_unread_write_logs();
    if (edits_ >= next_sweep_) {
        if_memory_allows([&] { sweep(std::exchange(last_sweep_, edits_)); });
        next_sweep_ = edits_ + 64 * edits_per_new_table + 256 * tables_by_key_.size() + 4 * entities.count();
    } else {
        if_memory_allows([&] { trim(); });
    }
    next_tidy_ = std::min(next_sweep_, edits_ + 2048 + 16 * (tables.size() + ids_.size()));
}

void Storage::shrink_to_fit() {
    drop_unread_write_logs();
    if_memory_allows([&] { sweep(edits_); });
}

// Shrinks the stores that have settled far below their peak.
void Storage::trim() {
    for (Table* table : tables) {
        if (table && table->slack_.is_due(table->size())) shrink(*table);
    }
    ids_.each([&](Index, IdRecord* record) {
        if (record->slack.is_due(size_outside_tables(*record))) shrink(*record);
    });
}

// Shrinks every store. A table goes if it has been empty since the given edit, so one that fills and empties in each
// frame stays.
void Storage::sweep(std::uint64_t idle_since) {
    for (TableId table_id = root_id; table_id < tables.size(); ++table_id) {
        Table* table = tables[table_id];
        if (!table) continue;
        if (table->size() == 0 && table->edited <= idle_since && table_id != root_id) {
            delete_table(table_id);
        } else {
            shrink(*table);
        }
    }
    for (TableLinks& links : table_links_) {
        bool stale = false;
        links.edges.each([&](std::uint64_t, const Edge& edge) { stale = stale || !is_current(edge); });
        if (stale) links.edges = {};
    }
    ids_.each([&](Index, IdRecord* record) { shrink(*record); });
    ids_.shrink();
    tables_by_key_.shrink();
}

void Storage::shrink(Table& table) {
    if (!table.is_oversized()) return;
    table.edited = ++edits_;
    const Flux flux{*this};
    table.shrink();
}

void Storage::shrink(IdRecord& record) const {
    if (record.times) record.times->shrink(entities);
    if (record.relation) record.relation->shrink();
    if (record.sparse) record.sparse->shrink();
    record.tables_by_target.shrink();
}

void Storage::destroy_values() noexcept {
    const Flux flux{*this};
    for (Table* table : tables) {
        if (table) table->destroy_objects();
    }
    for (const Index index : in_sparse_sets_.ids()) {
        if (index != 0) destroy_objects(id(index)->sparse->values);
    }
    for (const Index index : in_relations_.ids()) {
        if (index != 0) destroy_objects(id(index)->relation->values);
    }
    const auto each_shared_object = [&](auto visit) {
        for (Table* table : tables) {
            for (Column& column : table ? std::span{table->columns_} : std::span<Column>{}) {
                if (!column.trivial && id(column.id)->layout.shared) visit(column);
            }
        }
    };
    each_shared_object([](Column& column) { column.data = nullptr; });
    each_shared_object([&](const Column& column) { id(column.id)->shared.reset(); });
}

}  // namespace kith::detail
