// Keeps counts and sums up, and turns them into rows.
#include "watch/totals.hpp"

namespace kith::detail::engine::watching {

// Without keys there is one row, even of no matches.
Totals::Totals(const State& state, const Stage& stage, std::vector<ValueType> columns)
    : state_{state}, columns_{std::move(columns)}, groups_{{stage.keys.size(), true}}, row_{{columns_.size(), true}} {
    for (const syntax::Fold& fold : stage.folds) aggregates_.push_back(fold.aggregate);
    if (stage.keys.empty()) ++standings_[touch(RowView{})].matches;
}

Totals::Group Totals::touch(RowView keys) {
    const Group group = groups_.insert(keys);
    standings_.resize(groups_.span());
    totals_.resize(groups_.span() * aggregates_.size());
    touch(group);
    return group;
}

void Totals::touch(Group group) {
    if (!std::exchange(standings_[group].is_touched, true)) touched_.push_back(group);
}

Totals::Group Totals::add(RowView keys, std::span<const Scalar> values) {
    const Group group = touch(keys);
    ++standings_[group].matches;
    for (std::size_t fold = 0; fold < values.size(); ++fold) {
        if (values[fold].is_null()) continue;
        Total& total = totals_[group * values.size() + fold];
        ++total.count;
        if (aggregates_[fold] != Aggregate::count) total.sum.add(values[fold]);
    }
    return group;
}

void Totals::take(Group group, std::span<const Scalar> values) {
    touch(group);
    --standings_[group].matches;
    for (std::size_t fold = 0; fold < values.size(); ++fold) {
        if (values[fold].is_null()) continue;
        Total& total = totals_[group * values.size() + fold];
        --total.count;
        if (aggregates_[fold] != Aggregate::count) total.sum.subtract(values[fold]);
    }
}

Scalar Totals::result_of(Group group, std::size_t fold) const {
    const Total& total = totals_[group * aggregates_.size() + fold];
    if (aggregates_[fold] == Aggregate::count) return Scalar::of_unsigned(total.count);
    if (aggregates_[fold] == Aggregate::sum) return total.sum.value();
    return total.count == 0 ? Scalar{}
                            : Scalar::of_real(total.sum.value().to_real() / static_cast<double>(total.count));
}

void Totals::settle(Answer& answer) {
    const std::size_t keys = groups_.shape().size;
    for (const Group group : touched_) {
        Standing& standing = standings_[group];
        standing.is_touched = false;
        if (const std::optional<Answer::Number> old = std::exchange(standing.row, std::nullopt)) answer.withdraw(*old);
        if (standing.matches == 0) {
            groups_.erase(group);
            continue;
        }
        for (std::size_t key = 0; key < keys; ++key)
            row_.set_cell(key, unpack_cell(groups_.shape(), groups_[group], key));
        for (std::size_t fold = 0; fold < aggregates_.size(); ++fold)
            row_.set_cell(keys + fold, cell_of(state_, result_of(group, fold), columns_[keys + fold]));
        standing.row = answer.support(row_.view());
    }
    touched_.clear();
}

}  // namespace kith::detail::engine::watching
