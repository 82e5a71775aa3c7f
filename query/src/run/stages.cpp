// The stages: sort, limit and the aggregates.
#include <cmath>

#include "run/holder_search.hpp"
#include "run/path_order.hpp"
#include "run/row_list.hpp"
#include "run/row_set.hpp"

namespace kith::detail::engine {
namespace {

bool is_missing(const Scalar& value) {
    return value.kind == Scalar::Kind::absent || (value.kind == Scalar::Kind::real && std::isnan(value.real));
}

QueryNumber to_number(const Scalar& value) {
    switch (value.kind) {
        case Scalar::Kind::signed_integer:
            return {QueryNumber::Kind::signed_integer, static_cast<std::int64_t>(value.bits), 0, value.to_real()};
        case Scalar::Kind::unsigned_integer:
            return {QueryNumber::Kind::unsigned_integer, 0, value.bits, value.to_real()};
        case Scalar::Kind::real: return {QueryNumber::Kind::real, 0, 0, value.real};
        default: return {};
    }
}

Scalar to_scalar(const QueryNumber& number) {
    switch (number.kind) {
        case QueryNumber::Kind::signed_integer: return Scalar::of_signed(number.signed_integer);
        case QueryNumber::Kind::unsigned_integer: return Scalar::of_unsigned(number.unsigned_integer);
        case QueryNumber::Kind::real: return Scalar::of_real(number.real);
        default: return {};
    }
}

/// One group's aggregate. Integers add up in 128 bits, so their sum is exact whenever it fits in 64.
class Fold {
public:
    void add(Aggregate aggregate, const Scalar& value) {
        if (aggregate != Aggregate::count && value.kind == Scalar::Kind::absent) return;
        ++count_;
        if (aggregate == Aggregate::min || aggregate == Aggregate::max) {
            const Compare better = aggregate == Aggregate::min ? Compare::less : Compare::greater;
            if (is_missing(best_) || holds(value, better, best_)) best_ = value;
        } else if (value.kind == Scalar::Kind::real) {
            real_ += value.real;
            is_real_ = true;
        } else {
            low_ += value.bits;
            high_ += (low_ < value.bits ? 1 : 0) - (value.negative_integer() ? 1 : 0);
        }
    }

    [[nodiscard]] Scalar result(Aggregate aggregate) const {
        if (aggregate == Aggregate::count) return Scalar::of_unsigned(count_);
        if (aggregate == Aggregate::sum) return sum();
        if (aggregate != Aggregate::avg || count_ == 0) return best_;
        return Scalar::of_real(sum().to_real() / static_cast<double>(count_));
    }

private:
    [[nodiscard]] Scalar sum() const {
        if (is_real_) return Scalar::of_real(real_);
        const auto narrow = static_cast<std::int64_t>(low_);
        if (high_ == (narrow < 0 ? -1 : 0)) return Scalar::of_signed(narrow);
        if (high_ == 0) return Scalar::of_unsigned(low_);
        return Scalar::of_real(static_cast<double>(high_) * 0x1p64 + static_cast<double>(low_));
    }

    std::uint64_t count_ = 0;
    std::uint64_t low_ = 0;
    std::int64_t high_ = 0;
    double real_ = 0;
    bool is_real_ = false;
    Scalar best_;
};

// Replaces each entity by the place of its path among all of theirs, bytewise.
void rank_by_path(const State& state, std::vector<Scalar>& entities) {
    std::vector<Index> indexes;
    indexes.reserve(entities.size());
    for (const Scalar& value : entities) indexes.push_back(static_cast<Index>(value.bits));
    const IndexMap<std::uint32_t> ranks = rank_paths(state, indexes);
    for (Scalar& value : entities)
        value = value.bits != 0 ? Scalar::of_unsigned(ranks.get(static_cast<Index>(value.bits))) : Scalar{};
}

}  // namespace

std::vector<Scalar> RowList::read(const StageKey& key) const {
    const State& state = plan_.state;
    const ValueRef& field = key.value;
    Meter unlimited;
    HolderSearch bases{state.storage(), IsA.index};
    Index sought = Any.index;
    std::vector<Scalar> values(size_);
    for (std::size_t row = 0; row < size_; ++row) {
        Index source = value_in(block_, field.source, row);
        const Index target = value_in(block_, field.target, row);
        if (key.is_result || field.component == 0) {
            values[row] = key.is_result ? to_scalar(results_[row]) : Scalar::of_unsigned(source);
            continue;
        }
        if (source == 0 || (field.target != 0 && target == 0)) continue;
        const auto holder = [&](Index entity) {
            const bool has = target != 0 ? state.storage().has(entity, field.component, target)
                                         : state.storage().enabled(entity, field.component);
            return has ? entity : 0;
        };
        if (std::exchange(sought, target) != target) bases.forget();
        if (holder(source) == 0) source = key.inherits ? bases.above(source, unlimited, holder) : 0;
        if (source != 0)
            values[row] = read_scalar(state, field.place, state.storage().value(source, field.component, target));
    }
    const bool of_entities = field.component != 0 ? class_of(*field.place.type) == ValueClass::entity : !key.is_result;
    if (of_entities) rank_by_path(state, values);
    return values;
}

void RowList::apply(const PlannedStage& stage) {
    switch (stage.stage->kind) {
        case Stage::Kind::sort: return sort(stage);
        case Stage::Kind::limit: return truncate(stage.stage->limit);
        case Stage::Kind::aggregate: return aggregate(stage);
    }
}

void RowList::sort(const PlannedStage& stage) {
    std::vector<std::vector<Scalar>> keys;
    keys.reserve(stage.keys.size());
    for (const StageKey& key : stage.keys) keys.push_back(read(key));
    sort_by([&](std::uint32_t a, std::uint32_t b) {
        for (std::size_t i = 0; i < keys.size(); ++i) {
            const Scalar& left = keys[i][a];
            const Scalar& right = keys[i][b];
            if (is_missing(left) != is_missing(right)) return is_missing(right);
            if (is_missing(left)) continue;
            const std::partial_ordering ordering = engine::order(left, right);
            if (std::is_neq(ordering)) return std::is_lt(ordering) == (stage.keys[i].order == SortOrder::ascending);
        }
        return false;
    });
}

// Groups come in the order of their first rows.
void RowList::aggregate(const PlannedStage& stage) {
    const Aggregate kind = stage.stage->aggregate;
    const std::vector<Scalar> values = stage.keys.empty() ? std::vector<Scalar>{} : read(stage.keys[0]);
    RowSet groups;
    std::vector<Fold> folds(stage.by.empty() ? 1 : 0);
    std::vector<std::uint32_t> first_rows;
    std::vector<Index> tuple(stage.by.size());
    for (std::size_t row = 0; row < size_; ++row) {
        std::ranges::transform(stage.by, tuple.begin(), [&](Slot slot) { return value_in(block_, slot, row); });
        const std::size_t group = tuple.empty() ? 0 : groups.insert(tuple);
        if (group == folds.size()) {
            folds.emplace_back();
            first_rows.push_back(static_cast<std::uint32_t>(row));
        }
        folds[group].add(kind, values.empty() ? Scalar{} : values[row]);
    }
    results_.clear();
    select(first_rows);
    for (const Fold& fold : folds) results_.push_back(to_number(fold.result(kind)));
    keep_only(stage.by);
}

void RowList::set_count(std::uint64_t count) {
    results_.push_back(to_number(Scalar::of_unsigned(count)));
    keep_only({});
}

void RowList::keep_only(const std::vector<Slot>& slots) {
    size_ = results_.size();
    for (const Slot slot : kept_) {
        if (std::ranges::count(slots, slot) != 0) continue;
        columns_[slot].clear();
        columns_[slot].resize(size_);
    }
    point_at_columns();
}

}  // namespace kith::detail::engine
