// Lowers comparisons of entities and of values.
#include <cmath>
#include <limits>

#include "plan/lowering.hpp"

namespace kith::detail::engine {
namespace {

using SlotKind = SlotInfo::Kind;

// Turns a comparison with a number into a range of doubles: `< 20` is from minus infinity to just below 20. That is
// exact for an integer field only if the number is below 2^53, where doubles still tell whole numbers apart.
std::optional<RowTest> range_test(const ValueRef& field, Compare compare, const Scalar& literal) {
    const double number = literal.to_real();
    const bool real = field.place.type->kind() == TypeKind::f32 || field.place.type->kind() == TypeKind::f64;
    if (compare == Compare::contains) return {};
    if (literal.kind == Scalar::Kind::string || !std::isfinite(number) || (!real && std::abs(number) >= 0x1p53))
        return {};
    constexpr double infinity = std::numeric_limits<double>::infinity();
    RowTest test{RowTest::Kind::range, field.component, field.place, number, number, compare == Compare::not_equal};
    if (compare == Compare::less) test.high = std::nextafter(number, -infinity);
    if (compare == Compare::greater) test.low = std::nextafter(number, infinity);
    if (compare == Compare::less || compare == Compare::less_equal) test.low = -infinity;
    if (compare == Compare::greater || compare == Compare::greater_equal) test.high = infinity;
    return test;
}

}  // namespace

void Lowering::lower_comparison(const Term& term, Group& group) {
    if (is_member(term.left.first)) return lower_value_term(term, group);
    const Ref& right = term.right[0].first;
    const Slot source = slot_of(term.left.first, group);
    if (term.compare == Compare::contains) {
        plan_.replayable = false;
        add(group, NameGoal{source, right.text}, {source});
        return;
    }
    const Slot other = slot_of(right, group);
    if (term.compare == Compare::not_equal) {
        add(group, NotEqualGoal{source, other}, {source, other});
    } else {
        add(group, EqualGoal{source, other});
    }
}

// Nothing if the component has died, or no longer has the field.
std::optional<ValueRef> Lowering::field_of(const Pattern& pattern) {
    const Entity component = pattern.first.entity;
    const Type* type = facts_.alive(component) ? facts_.type(component.index, false) : nullptr;
    const Result<Place> place = type ? find_place(*type, pattern.first.text) : Error{};
    if (!place) return {};
    return ValueRef{.component = component.index, .place = *place, .path = pattern.first.text};
}

std::optional<ValueRef> Lowering::lower_field(const Term& term, const Pattern& pattern, Group& group) {
    const Shape shape = shape_of(term, pattern);
    std::optional<ValueRef> field = shape.dead ? std::nullopt : field_of(pattern);
    if (!field) return {};
    const auto open_slot = [&] {
        if (!around_.context.negated) unshown_.push_back(next_slot());
        return fresh(SlotKind::variable);
    };
    const Slot source = is_open(pattern.source) ? open_slot() : source_of(term, pattern, group);
    field->target = is_open(pattern.second) ? open_slot() : slot_of(pattern.second, group);
    field->source =
        lower_match(pattern, shape, {source, constant(shape.id), field->target, shape.match.pair}, group).source;
    return field;
}

void Lowering::lower_value_term(const Term& term, Group& group) {
    plan_.replayable = false;
    const Pattern& other = term.right[0];
    const std::optional<ValueRef> left = lower_field(term, term.left, group);
    if (!left) return add_never(group);
    std::optional<ValueRef> right;
    if (is_member(other.first)) {
        right = lower_field(term, other, group);
    } else if (class_of(*left->place.type) != ValueClass::entity) {
        const Result<Scalar> literal = literal_for(plan_.state, *left->place.type, other.first);
        if (literal) right = {.literal = *literal};
        const std::optional<RowTest> test = literal ? range_test(*left, term.compare, *literal) : std::nullopt;
        if (test && shape_of(term, term.left).in_tables) return add_row_test(*test, left->source, group);
    } else if (other.first.kind == Ref::Kind::nothing) {
        right = {.literal = Scalar::of_unsigned(0)};
    } else if (const Slot entity = slot_of(other.first, group); term.compare == Compare::equal) {
        add(group, MemberGoal{*left, entity}, {left->source, left->target});
        return;
    } else {
        // If the entity is missing, its slot is 0 and the literal stands in. -1 differs from every field, null ones
        // too.
        right = {.source = entity, .literal = Scalar::of_signed(-1)};
    }
    if (!right) return add_never(group);
    add(group, CompareGoal{*left, term.compare, *right}, {left->source, left->target, right->source, right->target});
}

}  // namespace kith::detail::engine
