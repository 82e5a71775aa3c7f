// A set of pairs that only grows.
#include "rules/pair_table.hpp"

#include <algorithm>

namespace kith::detail::engine {

// On cyclic data most rows that are derived are repeats, so this is the hot path.
KITH_INLINE bool PairTable::Partners::contains(Index entity) const {
    if (many_ && many_->set.size() != 0) return many_->set.contains(entity);
    const std::span<const Index> list = all();
    return std::ranges::find(list, entity) != list.end();
}

void PairTable::Partners::append(Index entity) {
    if (few_count_ < few_.size()) {
        few_[few_count_++] = entity;
        return;
    }
    if (!many_) many_ = std::make_unique<Many>(Many{{few_.begin(), few_.end()}, {}});
    many_->list.push_back(entity);
}

void PairTable::Partners::insert(Index entity) {
    constexpr std::size_t longest_to_search = 16;
    append(entity);
    if (all().size() <= longest_to_search) return;
    for (const Index unlisted : all().subspan(many_->set.size())) many_->set.insert(unlisted);
}

const PairTable::Partners* PairTable::Grouping::find(Index value) const {
    const std::uint32_t place = places.get(value + 1);
    return place != 0 ? &groups[place - 1] : nullptr;
}

PairTable::Partners& PairTable::Grouping::ensure(Index value) {
    if (const std::uint32_t place = places.get(value + 1); place != 0) return groups[place - 1];
    values.push_back(value);
    places.ensure(value + 1) = static_cast<std::uint32_t>(values.size());
    return groups.emplace_back();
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
        if (group->contains(others[row])) continue;
        group->insert(others[row]);
        columns_[0].push_back(first[row]);
        columns_[1].push_back(second[row]);
    }
}

PairTable::Grouping& PairTable::grouping(std::size_t column) {
    if (column == key_column_) return by_key_;
    for (; regrouped_ < size(); ++regrouped_)
        by_other_.ensure(columns_[column][regrouped_]).append(columns_[key_column_][regrouped_]);
    return by_other_;
}

std::span<const Index> PairTable::partners(std::size_t column, Index value) {
    const Partners* group = grouping(column).find(value);
    return group ? group->all() : std::span<const Index>{};
}

std::span<const Index> PairTable::values(std::size_t column) { return grouping(column).values; }

}  // namespace kith::detail::engine
