// A set of pairs that only grows.
#include "rules/pair_table.hpp"

#include <algorithm>

namespace kith::detail::engine {

bool PairTable::Partners::contains(Index entity) const {
    return set ? set->contains(entity) : std::ranges::find(list, entity) != list.end();
}

bool PairTable::Partners::insert(Index entity) {
    constexpr std::size_t longest_to_search = 16;
    if (set ? !set->insert(entity) : contains(entity)) return false;
    list.push_back(entity);
    if (!set && list.size() > longest_to_search) {
        set = std::make_unique<IndexSet>();
        for (const Index known : list) set->insert(known);
    }
    return true;
}

PairTable::Partners* PairTable::Grouping::find(Index value) const {
    Partners* const* found = by_value.find(value + 1);
    return found ? *found : nullptr;
}

PairTable::Partners& PairTable::Grouping::ensure(Index value) {
    if (Partners* known = find(value)) return *known;
    values.push_back(value);
    return *by_value.insert(value + 1, &groups.emplace_back());
}

bool PairTable::contains(Pair pair) const {
    const Partners* group = by_key_.find(pair[key_column_]);
    return group && group->contains(pair[1 - key_column_]);
}

void PairTable::insert(const Index* first, const Index* second, std::size_t count) {
    const Index* keys = key_column_ == 0 ? first : second;
    const Index* others = key_column_ == 0 ? second : first;
    Partners* group = nullptr;
    for (std::size_t row = 0; row < count; ++row) {
        if (row == 0 || keys[row] != keys[row - 1]) group = &by_key_.ensure(keys[row]);
        if (!group->insert(others[row])) continue;
        columns_[0].push_back(first[row]);
        columns_[1].push_back(second[row]);
    }
}

PairTable::Grouping& PairTable::grouping(std::size_t column) {
    if (column == key_column_) return by_key_;
    if (!by_other_) by_other_ = std::make_unique<Grouping>();
    for (; regrouped_ < size(); ++regrouped_)
        by_other_->ensure(columns_[column][regrouped_]).list.push_back(columns_[key_column_][regrouped_]);
    return *by_other_;
}

const std::vector<Index>& PairTable::partners(std::size_t column, Index value) {
    static const std::vector<Index> nobody;
    const Partners* group = grouping(column).find(value);
    return group ? group->list : nobody;
}

const std::vector<Index>& PairTable::values(std::size_t column) { return grouping(column).values; }

}  // namespace kith::detail::engine
