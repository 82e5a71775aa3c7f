// Keeps a list of matching tables current.
#include "run/table_cache.hpp"

#include <algorithm>
#include <numeric>

namespace kith::detail::engine {

bool TableCache::passes(const Table& table) const {
    const auto has_id = [&](Index id) { return table.find(id) != nullptr; };
    const auto has = [&](KeyPart part) { return part.variant == 0 ? has_id(part.id) : table.has(part); };
    return std::ranges::all_of(filter_.all, has) && std::ranges::none_of(filter_.none, has) &&
           std::ranges::all_of(filter_.any,
                               [&](const std::vector<Index>& ids) { return std::ranges::any_of(ids, has_id); });
}

void TableCache::refresh() {
    if (cursor_.is_current()) return;
    const auto changes = cursor_.pull();
    if (!changes) return rebuild();
    std::vector<TableId> changed;
    for (const Change& change : *changes) changed.push_back(change.detail);
    passes_.resize(std::max(passes_.size(), storage_.tables.size()));
    for (const TableId table : changed) passes_[table] = 0;
    std::erase_if(tables_, [&](TableId table) { return !contains(table); });
    admit(changed);
}

void TableCache::rebuild() {
    cursor_ = storage_.follow_tables();
    passes_.assign(storage_.tables.size(), 0);
    tables_.clear();
    if (filter_.all.empty()) {
        std::vector<TableId> every(storage_.tables.size());
        std::iota(every.begin(), every.end(), TableId{0});
        return admit(every);
    }
    const auto tables_with = [&](KeyPart part) -> std::span<const TableId> {
        const IdRecord* record = storage_.id(part.id);
        if (!record) return {};
        return part.variant == 0 ? record->tables() : storage_.partition_tables(part.id, part.variant);
    };
    admit(tables_with(std::ranges::min(filter_.all, {}, [&](KeyPart part) { return tables_with(part).size(); })));
}

void TableCache::admit(std::span<const TableId> tables) {
    const auto known = static_cast<std::ptrdiff_t>(tables_.size());
    for (const TableId id : tables) {
        const Table* table = id < storage_.tables.size() ? storage_.tables[id] : nullptr;
        if (!table || contains(id) || !passes(*table)) continue;
        passes_[id] = 1;
        tables_.push_back(id);
    }
    const auto before = [&](TableId a, TableId b) { return visited_before(*storage_.tables[a], *storage_.tables[b]); };
    std::sort(tables_.begin() + known, tables_.end(), before);
    std::inplace_merge(tables_.begin(), tables_.begin() + known, tables_.end(), before);
}

}  // namespace kith::detail::engine
