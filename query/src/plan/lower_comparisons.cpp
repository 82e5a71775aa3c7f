// Lowers comparisons of entities and of values.
#include <cmath>
#include <limits>

#include "plan/lowering.hpp"

namespace kith::detail::engine {
namespace {

// Turns a comparison with a number into a range of doubles: `< 20` is from minus infinity to just below 20. That is
// exact for an integer field only if the number is below 2^53, where doubles still tell whole numbers apart.
std::optional<RowTest> range_test(const Comparison& comparison) {
    const auto* field = comparison.left.get_if<FieldRef>();
    const auto* literal = comparison.right.get_if<Literal>();
    const Compare compare = comparison.compare;
    if (!field || !literal || literal->value.is_null() || compare == Compare::contains) return {};
    const Type& type = *field->place.type;
    const bool real = type.kind() == TypeKind::f32 || type.kind() == TypeKind::f64;
    const bool whole = type.is_integer() || type.is_enum() || type.kind() == TypeKind::boolean;
    const double number = literal->value.to_real();
    if (!(real ? std::isfinite(number) : whole && std::abs(number) < 0x1p53)) return {};

    constexpr double infinity = std::numeric_limits<double>::infinity();
    RowTest test{RowTest::Kind::range, field->component, field->place, number, number, compare == Compare::not_equal};
    if (compare == Compare::less) test.high = std::nextafter(number, -infinity);
    if (compare == Compare::greater) test.low = std::nextafter(number, infinity);
    if (compare == Compare::less || compare == Compare::less_equal) test.low = -infinity;
    if (compare == Compare::greater || compare == Compare::greater_equal) test.high = infinity;
    return test;
}

}  // namespace

/// In a term, the source of a field must have the component. So locating a field adds the goals that see to that.
class Lowering::TermLocator final : public Locator {
public:
    TermLocator(Lowering& lowering, const Term& term, Group& group) : lowering_{lowering}, term_{term}, group_{group} {}

    Slot slot(const Ref& word) override { return lowering_.slot_of(word, group_); }

    FieldRef holder(const Pattern& field) override {
        // A field may be located twice, once for its type.
        if (&field != latest_) located_ = lowering_.lower_field(term_, field, group_);
        latest_ = &field;
        return located_;
    }

private:
    Lowering& lowering_;
    const Term& term_;
    Group& group_;
    const Pattern* latest_ = nullptr;
    FieldRef located_;
};

void Lowering::lower_comparison(const Term& term, Group& group) {
    TermLocator locator{*this, term, group};
    const Ref& first = term.sides[0].pattern.first;
    const Ref& second = term.sides[1].pattern.first;
    if (term.compare == Compare::contains && is_variable(first) && second.kind == Ref::Kind::string) {
        plan_.replayable = false;
        const Slot source = locator.slot(first);
        add(group, NameGoal{source, second.text}, {source});
        return;
    }
    Result<Comparison> bound = Binder{plan_.state, query_, locator}.bind(term);
    if (!bound) return add_never(group);
    if (is_equality(bound->compare) && lower_identity(*bound, group)) return;

    plan_.replayable = false;
    const std::optional<RowTest> test = range_test(*bound);
    const Pattern& field = term.sides[term.sides[0].kind == Expression::Kind::field ? 0 : 1].pattern;
    if (test && shape_of(term, field).in_tables)
        return add_row_test(*test, bound->left.get_if<FieldRef>()->source, group);
    std::vector<Slot> needs = slots_of(*bound);
    add(group, CompareGoal{std::move(*bound)}, std::move(needs));
}

// An entity that equals another can be found from it, which a comparison of values cannot do. False for other sides.
bool Lowering::lower_identity(const Comparison& comparison, Group& group) {
    const auto* right = comparison.right.get_if<SlotRef>();
    if (const auto* left = comparison.left.get_if<SlotRef>(); left && (right || comparison.tests_for_null())) {
        const Slot other = right ? right->slot : 0;
        if (comparison.compare == Compare::equal) {
            add(group, EqualGoal{left->slot, other});
        } else {
            add(group, NotEqualGoal{left->slot, other}, {left->slot, other});
        }
        return true;
    }
    const auto* field = comparison.left.get_if<FieldRef>();
    if (!field || !right || comparison.compare != Compare::equal) return false;
    plan_.replayable = false;
    add(group, MemberGoal{*field, right->slot}, {field->source, field->target});
    return true;
}

// Nothing if the component has died, or no longer has the field.
std::optional<FieldRef> Lowering::field_of(const Pattern& pattern) {
    const Entity component = pattern.first.entity;
    const Type* type = facts_.alive(component) ? facts_.type(component.index, false) : nullptr;
    const Result<Place> place = type ? find_place(*type, pattern.first.text) : Error{};
    if (!place) return {};
    return FieldRef{.component = component.index, .place = *place, .path = pattern.first.text};
}

FieldRef Lowering::lower_field(const Term& term, const Pattern& pattern, Group& group) {
    const Shape shape = shape_of(term, pattern);
    std::optional<FieldRef> field = shape.dead ? std::nullopt : field_of(pattern);
    if (!field) {
        add_never(group);
        return {};
    }
    const auto open_slot = [&] {
        if (!around_.context.negated) unshown_.push_back(next_slot());
        return fresh(SlotInfo::Kind::variable);
    };
    const Slot source = is_open(pattern.source) ? open_slot() : source_of(term, pattern, group);
    field->target = is_open(pattern.second) ? open_slot() : slot_of(pattern.second, group);
    field->source =
        lower_match(pattern, shape, {source, constant(shape.id), field->target, shape.match.pair}, group).source;
    return *field;
}

}  // namespace kith::detail::engine
