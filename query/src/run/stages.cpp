// The stages: sort, limit and the aggregates.
#include <bit>
#include <cmath>

#include "run/path_order.hpp"
#include "run/row_list.hpp"
#include "run/row_set.hpp"
#include "run/value_finder.hpp"

namespace kith::detail::engine {
namespace {

bool is_missing(const Scalar& value) {
    return value.kind == Scalar::Kind::absent || (value.kind == Scalar::Kind::real && std::isnan(value.real));
}

// Bits that order numbers of one kind as their values do.
std::uint64_t ordered_bits(const Scalar& number) {
    constexpr std::uint64_t sign = std::uint64_t{1} << 63U;
    if (number.kind == Scalar::Kind::unsigned_integer) return number.bits;
    if (number.kind == Scalar::Kind::signed_integer) return number.bits ^ sign;
    const auto bits = std::bit_cast<std::uint64_t>(number.real == 0 ? 0.0 : number.real);
    return (bits & sign) != 0 ? ~bits : bits | sign;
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

// Calls `take(row, value)` for each row. An entity is given as its index.
template <class Take>
void RowList::each_value(const StageKey& key, Take take) const {
    const State& state = plan_.state;
    const Storage& storage = state.storage();
    const ValueRef& field = key.value;
    if (key.is_result || field.component == 0) {
        for (std::size_t row = 0; row < size_; ++row)
            take(row,
                 key.is_result ? to_scalar(results_[row]) : Scalar::of_unsigned(value_in(block_, field.source, row)));
        return;
    }
    ValueFinder finder{storage, field.component, key.inherits};
    for (std::size_t row = 0; row < size_; ++row) {
        const Index target = value_in(block_, field.target, row);
        const Index source = field.target != 0 && target == 0 ? 0 : value_in(block_, field.source, row);
        take(row, read_scalar(state, field.place, finder.find(source, target)));
    }
}

std::vector<Scalar> RowList::read(const StageKey& key) const {
    std::vector<Scalar> values(size_);
    each_value(key, [&](std::size_t row, const Scalar& value) { values[row] = value; });
    const ValueRef& field = key.value;
    const bool of_entities = field.component != 0 ? class_of(*field.place.type) == ValueClass::entity : !key.is_result;
    if (of_entities) rank_by_path(plan_.state, values);
    return values;
}

void RowList::apply(const PlannedStage& stage) {
    switch (stage.stage->kind) {
        case Stage::Kind::sort: return sort(stage);
        case Stage::Kind::limit: return truncate(stage.stage->limit);
        case Stage::Kind::aggregate: return aggregate(stage);
    }
}

// The commonest sort compares 8 bytes for each row, which stay in the cache where whole values would not.
void RowList::sort_by_number(const StageKey& key) {
    constexpr std::uint64_t last = ~std::uint64_t{0};
    const std::uint64_t flip = key.order == SortOrder::descending ? last : 0;
    std::vector<std::uint64_t> ranks(size_, last);
    std::vector<bool> missing(size_);
    each_value(key, [&](std::size_t row, const Scalar& value) {
        if (is_missing(value)) {
            missing[row] = true;
        } else {
            ranks[row] = ordered_bits(value) ^ flip;
        }
    });
    sort_by([&](std::uint32_t a, std::uint32_t b) {
        return ranks[a] < ranks[b] || (ranks[a] == last && !missing[a] && missing[b]);
    });
}

void RowList::sort(const PlannedStage& stage) {
    const ValueRef& first = stage.keys[0].value;
    if (stage.keys.size() == 1 && first.component != 0 && class_of(*first.place.type) == ValueClass::number)
        return sort_by_number(stage.keys[0]);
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
