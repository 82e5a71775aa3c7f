// Walks a bound tree for a batch: the arguments first, then the node.
#include "expression/evaluate.hpp"

#include <algorithm>
#include <functional>

#include "expression/parameters.hpp"
#include "run/path_order.hpp"

namespace kith::detail::engine {
namespace {

template <class T>
void compare_each(const T* a, Compare compare, const T* b, std::span<std::uint8_t> passes) {
    const auto loop = [a, b, results = passes.data(), count = passes.size()](auto test) {
        for (std::size_t row = 0; row < count; ++row) results[row] = test(a[row], b[row]) ? 1 : 0;
    };
    switch (compare) {
        case Compare::equal: return loop(std::equal_to<>{});
        case Compare::not_equal: return loop(std::not_equal_to<>{});
        case Compare::less: return loop(std::less<>{});
        case Compare::less_equal: return loop(std::less_equal<>{});
        case Compare::greater: return loop(std::greater<>{});
        default: return loop(std::greater_equal<>{});
    }
}

// For integers whose differences fit 64 bits. The sign of a difference is vector code on processors that have no
// instruction to compare such integers.
void compare_by_signs(const std::int64_t* a, Compare compare, const std::int64_t* b, std::span<std::uint8_t> passes) {
    const bool asks_below = compare != Compare::greater && compare != Compare::less_equal;
    const bool asks_above = compare != Compare::less && compare != Compare::greater_equal;
    const bool negates =
        compare == Compare::equal || compare == Compare::less_equal || compare == Compare::greater_equal;
    const std::int64_t below = asks_below ? -1 : 0;
    const std::int64_t above = asks_above ? -1 : 0;
    const std::uint64_t flip = negates ? 1 : 0;
    std::uint8_t* results = passes.data();
    for (std::size_t row = 0, count = passes.size(); row < count; ++row) {
        const std::int64_t signs = ((a[row] - b[row]) & below) | ((b[row] - a[row]) & above);
        results[row] = static_cast<std::uint8_t>((static_cast<std::uint64_t>(signs) >> 63U) ^ flip);
    }
}

// Null and NaN spread.
Scalar extreme_of(const Scalar& a, Compare better, const Scalar& b) {
    if (a.is_null() || b.is_null()) return {};
    return b.is_nan() || holds(b, better, a) ? b : a;
}

}  // namespace

Evaluator::Evaluator(const Plan& plan, const Bound& bound)
    : plan_{&plan}, bound_{&bound}, inputs_(bound.arguments.size()) {
    arguments_.reserve(bound.arguments.size());
    for (const Bound& argument : bound.arguments) arguments_.emplace_back(plan, argument);
    if (const auto* field = bound.get_if<FieldRef>()) reader_ = std::make_unique<FieldReader>(plan, *field);
}

const Values& Evaluator::evaluate(const Batch& in) {
    if (const auto* column = bound_->get_if<ColumnRef>()) return *in.cells[column->number];
    for (std::size_t i = 0; i < arguments_.size(); ++i) inputs_[i] = &arguments_[i].evaluate(in);
    if (reader_) {
        reader_->read(in, values_);
    } else if (const auto* literal = bound_->get_if<Literal>()) {
        if (values_.size() != in.size) values_.fill(literal->value, in.size);
    } else if (const auto* parameter = bound_->get_if<ParameterRef>()) {
        values_.fill(plan_->query.parameters->list[parameter->number].as(plan_->state, bound_->type), in.size);
    } else if (const auto* entity = bound_->get_if<SlotRef>()) {
        read_slot(*entity, in);
    } else if (const auto* operation = bound_->get_if<syntax::Arithmetic>()) {
        calculate(*operation, *inputs_[0], *inputs_[1], values_, spare_);
    } else {
        call(*bound_->get_if<QueryFunction>(), in.size);
    }
    return values_;
}

void Evaluator::read_slot(const SlotRef& entity, const Batch& in) {
    const std::span<const Index> indexes{in[entity.slot], plan_->slots[entity.slot].fixed() ? 1 : in.size};
    const Scalar unset = entity.is_named ? Scalar::of_signed(missing_entity) : Scalar{};
    const auto scalar = [&](Index index) { return index != 0 ? Scalar::of_signed(index) : unset; };
    if (indexes.size() == 1) {
        values_.fill(scalar(indexes[0]), in.size);
    } else if (std::ranges::count(indexes, Index{0}) == 0) {
        std::ranges::copy(indexes, values_.write_integers(in.size, 32));
    } else {
        std::ranges::transform(indexes, values_.write_mixed(in.size), scalar);
    }
}

void Evaluator::call(QueryFunction function, std::size_t count) {
    if (function <= QueryFunction::sqrt) return calculate(function, *inputs_[0], values_);
    if (function <= QueryFunction::coalesce) return choose(function, count);
    if (function == QueryFunction::distance) return calculate_distance(inputs_, values_, spare_);
    Scalar* results = values_.write_mixed(count);
    for (std::size_t row = 0; row < count; ++row) results[row] = describe(function, (*inputs_[0])[row]);
    values_.simplify();
}

// `least`, `greatest` and `coalesce`.
void Evaluator::choose(QueryFunction function, std::size_t count) {
    const Compare better = function == QueryFunction::least ? Compare::less : Compare::greater;
    Scalar* chosen = values_.write_mixed(count);
    for (std::size_t row = 0; row < count; ++row) chosen[row] = (*inputs_[0])[row];
    for (const Values* next : std::span{inputs_}.subspan(1)) {
        for (std::size_t row = 0; row < count; ++row) {
            if (function != QueryFunction::coalesce) {
                chosen[row] = extreme_of(chosen[row], better, (*next)[row]);
            } else if (chosen[row].is_null()) {
                chosen[row] = (*next)[row];
            }
        }
    }
    values_.simplify();
}

// The `name` of an entity, or the `length` of a string.
Scalar Evaluator::describe(QueryFunction function, const Scalar& value) const {
    if (value.is_null()) return {};
    if (function == QueryFunction::length) {
        const auto starts_character = [](char byte) { return (static_cast<unsigned char>(byte) & 0xC0U) != 0x80U; };
        return Scalar::of_signed(std::ranges::count_if(value.string, starts_character));
    }
    const std::string_view name = plan_->state.names().of(value.entity_index());
    return name.empty() ? Scalar{} : Scalar::of_string(name);
}

std::span<const Values* const> Evaluators::evaluate(const Batch& in) {
    results_.clear();
    for (Evaluator& evaluator : evaluators_) results_.push_back(&evaluator.evaluate(in));
    return results_;
}

std::span<const std::uint8_t> Comparer::test(const Batch& in) {
    passes_.resize(in.size);
    const Values& left = left_.evaluate(in);
    const Compare how = comparison_->compare;
    if (comparison_->tests_for_null()) {
        for (std::size_t row = 0; row < in.size; ++row)
            passes_[row] = left[row].is_null() == (how == Compare::equal) ? 1 : 0;
    } else if (comparison_->left.type.kind == ValueClass::entity && !is_equality(how)) {
        compare_paths(left, right_.evaluate(in));
    } else {
        compare(left, right_.evaluate(in));
    }
    return passes_;
}

void Comparer::compare(const Values& left, const Values& right) {
    constexpr unsigned exact_in_a_double = 53;
    const Compare how = comparison_->compare;
    if (how != Compare::contains) {
        if (left.form() == Values::Form::integers && right.form() == Values::Form::integers) {
            const bool are_narrow = std::max(left.width(), right.width()) < 62;
            return are_narrow ? compare_by_signs(left.integers(), how, right.integers(), passes_)
                              : compare_each(left.integers(), how, right.integers(), passes_);
        }
        const double* a = as_reals(left, spare_.left, exact_in_a_double);
        const double* b = as_reals(right, spare_.right, exact_in_a_double);
        if (a && b) return compare_each(a, how, b, passes_);
    }
    for (std::size_t row = 0; row < passes_.size(); ++row) passes_[row] = holds(left[row], how, right[row]) ? 1 : 0;
}

void Comparer::compare_paths(const Values& left, const Values& right) {
    std::vector<Index> entities;
    entities.reserve(2 * passes_.size());
    for (std::size_t row = 0; row < passes_.size(); ++row) {
        entities.push_back(left[row].entity_index());
        entities.push_back(right[row].entity_index());
    }
    const IndexMap<std::uint32_t> ranks = rank_paths(plan_->state, entities);
    const auto rank = [&](Index entity) { return entity != 0 ? Scalar::of_unsigned(ranks.get(entity)) : Scalar{}; };
    for (std::size_t row = 0; row < passes_.size(); ++row)
        passes_[row] = holds(rank(entities[2 * row]), comparison_->compare, rank(entities[2 * row + 1])) ? 1 : 0;
}

}  // namespace kith::detail::engine
