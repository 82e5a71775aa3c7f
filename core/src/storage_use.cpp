// Adds up the storage's memory. It visits each table and each id, and no entity.
#include <map>

#include "kith/core/detail/storage.hpp"
#include "kith/core/detail/write_log.hpp"

namespace kith::detail {
namespace {

MemoryUse memory_use_of(const Column& column, std::uint32_t rows) {
    MemoryUse use{std::size_t{rows} * column.stride, column.memory.size()};
    if (column.enabled) use += column.enabled->memory_use();
    if (column.stamps) use += column.stamps->memory_use();
    return use;
}

template <class Store>
MemoryUse memory_use_of_store(const Store* store) {
    return store ? Allocated::memory_use_of_object(sizeof(Store)) + store->memory_use() : MemoryUse{};
}

StorageUse::OfId use_outside_tables(const IdRecord& record) {
    StorageUse::OfId use;
    use.holders = record.sparse ? record.sparse->size() : 0;
    use.alone = memory_use_of_store(record.sparse.get()) + memory_use_of_store(record.shared.get());
    use.in_pairs = memory_use_of_store(record.relation.get());
    (record.relation ? use.in_pairs : use.alone) += memory_use_of_store(record.times.get());
    return use;
}

}  // namespace

MemoryUse Table::memory_use_without_values() const {
    return Allocated::memory_use_of_object(sizeof(Table)) + MemoryUse{size_ * sizeof(Index), entity_memory_.size()} +
           low_columns_.memory_use() + pages_.memory_use() + memory_use_of(stored_) + memory_use_of(decorated_) +
           memory_use_of(columns_) + memory_use_of(pair_columns_) + memory_use_of(key_);
}

StorageUse Storage::memory_use() const {
    const std::scoped_lock no_new_logs{following_};
    StorageUse use;
    use.entity_records = entities.memory_use() + in_relations_.memory_use() + in_sparse_sets_.memory_use();
    use.table_records = pages.memory_use() + tables.memory_use() + ids_.memory_use() + memory_use_of(table_links_) +
                        tables_by_key_.memory_use() + free_tables_.memory_use();
    for (const FlatArray<std::byte*>& by_page : values) use.table_records += by_page.memory_use();
    for (const TableLinks& links : table_links_)
        use.table_records += links.edges.memory_use() + memory_use_of(links.positions);
    use.logs = entity_log_.memory_use() + table_log_.memory_use();
    for (const FollowedId& followed : write_logs_) use.logs += followed.writes->memory_use();

    std::map<Index, StorageUse::OfId> by_id;
    ids_.each([&](Index index, const IdRecord* record) {
        by_id[index] = use_outside_tables(*record);
        use.table_records += Allocated::memory_use_of_object(sizeof(IdRecord)) + record->tables_by_target.memory_use();
        use.logs += record->log.memory_use();
    });
    for (const Table* table : tables) {
        if (!table) continue;
        use.table_records += table->memory_use_without_values();
        use.logs += table->log_.memory_use();
        for (const Column& column : table->columns()) {
            StorageUse::OfId& of_id = by_id[column.id];
            of_id.holders += table->size();
            of_id.alone += memory_use_of(column, table->size());
        }
        for (const Column& column : table->pair_columns())
            by_id[column.id].in_pairs += memory_use_of(column, table->size());
    }
    use.ids.assign(by_id.begin(), by_id.end());
    return use;
}

}  // namespace kith::detail
