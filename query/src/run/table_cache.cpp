// Keeps a list of matching tables current.
#include "run/table_cache.hpp"

#include <algorithm>
#include <numeric>

#include "kith/core/detail/sort_unique.hpp"

namespace kith::detail::engine {

bool passes_filter(const Table& table, const TableFilter& filter) {
    const auto has_id = [&](Index index) { return table.find(index) != nullptr; };
    const auto has = [&](KeyPart part) { return part.variant == 0 ? has_id(part.id) : table.has(part); };
    const auto has_any = [&](const std::vector<Index>& ids) { return std::ranges::any_of(ids, has_id); };
    return std::ranges::all_of(filter.all, has) && std::ranges::none_of(filter.none, has) &&
           std::ranges::all_of(filter.any, has_any);
}

void TableCache::catch_up() {
    const auto changes = cursor_.pull();
    if (!changes) {
        cursor_ = storage_.follow_tables();
        verdicts_.assign(storage_.tables.size(), Verdict::unknown);
        is_listed_ = false;
        return;
    }
    verdicts_.resize(std::max(verdicts_.size(), storage_.tables.size()));
    for (const Change& change : *changes) {
        list_has_stale_ |= std::exchange(verdicts_[change.detail], Verdict::unknown) == Verdict::passes;
        if (is_listed_) unlisted_.push_back(change.detail);
    }
}

bool TableCache::judge(TableId id) {
    const Table* table = id < storage_.tables.size() ? storage_.tables[id] : nullptr;
    const bool passed = table && passes_filter(*table, filter_);
    verdicts_[id] = passed ? Verdict::passes : Verdict::fails;
    return passed;
}

// The tables of the rarest id that the filter requires, or else all.
std::vector<TableId> TableCache::candidates() const {
    if (filter_.all.empty()) {
        std::vector<TableId> every(storage_.tables.size());
        std::iota(every.begin(), every.end(), TableId{0});
        return every;
    }
    const auto tables_with = [&](KeyPart part) -> std::span<const TableId> {
        const IdRecord* record = storage_.id(part.id);
        if (!record) return {};
        return part.variant == 0 ? record->tables() : storage_.partition_tables(part.id, part.variant);
    };
    const std::span<const TableId> fewest =
        tables_with(std::ranges::min(filter_.all, {}, [&](KeyPart part) { return tables_with(part).size(); }));
    return {fewest.begin(), fewest.end()};
}

// An id in the log may now be another table's, so it leaves the list, and comes back if that table passes.
void TableCache::update_list() {
    std::vector<TableId> added = std::exchange(unlisted_, {});
    if (std::exchange(is_listed_, true)) {
        sort_unique(added);
        const auto is_stale = [&](TableId table) { return std::ranges::binary_search(added, table); };
        if (list_has_stale_) std::erase_if(tables_, is_stale);
    } else {
        added = candidates();
        tables_.clear();
    }
    list_has_stale_ = false;
    std::erase_if(added, [&](TableId table) { return !passes(table); });
    const auto before = [&](TableId a, TableId b) { return visited_before(*storage_.tables[a], *storage_.tables[b]); };
    std::ranges::sort(added, before);

    // A merge from the back that finds each place by bisection, so that one new table costs few comparisons.
    tables_.resize(tables_.size() + added.size());
    auto unmoved_end = tables_.end() - std::ssize(added);
    for (auto merged = tables_.end(); !added.empty(); added.pop_back()) {
        const auto place = std::upper_bound(tables_.begin(), unmoved_end, added.back(), before);
        merged = std::move_backward(place, unmoved_end, merged);
        unmoved_end = place;
        *--merged = added.back();
    }
}

}  // namespace kith::detail::engine
