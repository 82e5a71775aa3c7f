// Sorts the memory of the storage and of the indexes under the headings that users see.
#include "kith/query/memory_stats.hpp"

#include <algorithm>
#include <functional>

#include "index/world_index.hpp"

namespace kith {
namespace detail::engine {
namespace {

// The traits of built-in entities are left out, as in `World::stats`.
std::size_t users_pairs(const State& state, Index relation) {
    const Relation* pairs = state.storage().relation(relation);
    std::size_t count = pairs ? pairs->size() : 0;
    for (Index builtin = ChildOf.index; builtin <= DontInherit.index; ++builtin)
        count -= state.targets(builtin, relation).size();
    return count;
}

void add_ids(const State& state, const StorageUse& use, MemoryStats& stats) {
    for (const auto& [index, of_id] : use.ids) {
        const Entity id = state.handle(index);
        const auto add = [&](std::vector<IdMemory>& list, std::size_t count, MemoryUse bytes) {
            if (is_trait(index) || (count == 0 && (bytes.reserved == 0 || is_builtin(id)))) {
                stats.tables += bytes;
            } else {
                list.push_back({id, count, bytes});
            }
        };
        add(stats.components, of_id.holders, of_id.alone);
        add(stats.relations, users_pairs(state, index), of_id.in_pairs);
    }
}

void add_indexes(const State& state, MemoryStats& stats) {
    const IndexList* list = IndexList::of(state);
    if (!list) return;
    stats.indexes.reserve(list->indexes.size());
    for (WorldIndex* index : list->indexes) {
        stats.indexes.push_back({index->field().component, index->field().path,
                                 index->kind() == WorldIndex::Kind::points, index->memory_use()});
    }
}

template <class Entry>
MemoryUse sort_and_sum(std::vector<Entry>& entries) {
    std::ranges::stable_sort(entries, std::greater{}, [](const Entry& entry) { return entry.bytes.reserved; });
    MemoryUse sum;
    for (const Entry& entry : entries) sum += entry.bytes;
    return sum;
}

}  // namespace
}  // namespace detail::engine

MemoryStats memory_stats(const World& world) {
    using detail::engine::sort_and_sum;
    const detail::State& state = detail::state_of(world);
    const detail::StorageUse use = state.storage().memory_use();
    MemoryStats stats;
    stats.entities = use.entity_records;
    stats.tables = use.table_records;
    stats.names = state.names().memory_use() + state.labels().memory_use();
    stats.logs = use.logs + state.memory_use_of_queues();
    detail::engine::add_ids(state, use, stats);
    detail::engine::add_indexes(state, stats);
    stats.total = sort_and_sum(stats.components) + sort_and_sum(stats.relations) + sort_and_sum(stats.indexes) +
                  stats.entities + stats.tables + stats.names + stats.logs;
    return stats;
}

}  // namespace kith
