// Binds comparisons, conditions and stages.
#include "expression/binder.hpp"
#include "rules/book.hpp"

namespace kith::detail::engine {
namespace {

bool is_constant(const Bound& bound) { return bound.get_if<Literal>() || bound.get_if<ParameterRef>(); }

ValueType result_type(const BoundFold& bound) {
    const Aggregate aggregate = bound.fold->aggregate;
    if (aggregate == Aggregate::min || aggregate == Aggregate::max) return bound.value.type;
    return {ValueClass::number, nullptr, aggregate == Aggregate::count};
}

}  // namespace

Result<Comparison> Binder::bind(const Term& comparison) {
    if (comparison.compare == Compare::contains) return bind_contains(comparison);
    // Any optional field can be tested for null, even one of a type that compares with nothing else.
    for (std::size_t side = 0; side < 2 && is_equality(comparison.compare); ++side) {
        const Expression& tested = comparison.sides[1 - side];
        if (!is_null_word(comparison.sides[side].pattern.first) || tested.kind != Expression::Kind::field) continue;
        const Result<ValueType> type = type_of(tested);
        if (type && type->kind == ValueClass::other) return bind_null_test(tested, comparison.compare);
    }
    Result<std::vector<Bound>> sides = bind_alike(comparison.sides, Numbers::as_the_field);
    KITH_TRY(sides);
    Comparison bound{std::move((*sides)[0]), comparison.compare, std::move((*sides)[1])};
    if (bound.left.type.kind == ValueClass::boolean && !is_equality(bound.compare))
        return mismatch(comparison.sides[0].offset, "a bool compares with '==' and '!=' only");
    if (is_constant(bound.left) && !bound.right.is_null() && (bound.left.is_null() || !is_constant(bound.right))) {
        std::swap(bound.left, bound.right);
        bound.compare = mirrored(bound.compare);
    }
    if (!is_equality(bound.compare) || bound.tests_for_null()) return bound;
    for (Bound* side : {&bound.left, &bound.right}) {
        auto* field = std::get_if<FieldRef>(&side->node);
        if (field && field->place.type->kind() == TypeKind::entity) field->reading = FieldRef::Reading::value_or_nobody;
    }
    return bound;
}

Result<Comparison> Binder::bind_null_test(const Expression& tested, Compare compare) {
    Bound field = bind_field(tested.pattern);
    const auto* read = field.get_if<FieldRef>();
    if (!read || read->place.type->kind() == TypeKind::optional) return Comparison{std::move(field), compare};
    return mismatch(tested.offset, "this field is not optional, so it is never null");
}

Result<Comparison> Binder::bind_contains(const Term& term) {
    Result<Bound> left = bind(term.sides[0]);
    KITH_TRY(left);
    const bool is_flags = left->type.field && left->type.field->kind() == TypeKind::flags;
    if (left->get_if<SlotRef>()) {
        // An entity stands for its name, which may be empty.
        constexpr ValueType text{ValueClass::string};
        const Bound name{QueryFunction::name, text, {std::move(*left)}};
        *left = {QueryFunction::coalesce, text, {name, {Literal{Scalar::of_string("")}, text}}};
    } else if (!is_flags && !are_alike(left->type, {ValueClass::string})) {
        return mismatch(term.sides[0].offset, "'~=' needs a field that is a string or flags");
    }
    Result<Bound> right = bind(term.sides[1], left->type);
    KITH_TRY(right);
    const auto* literal = right->get_if<Literal>();
    const bool is_fraction = literal && literal->value.kind == Scalar::Kind::real;
    if (is_fraction || !are_alike(is_flags ? left->type : ValueType{ValueClass::string}, right->type))
        return mismatch(term.sides[1].offset, is_flags ? "expected a flag or a whole number" : "'~=' needs a string");
    return Comparison{std::move(*left), Compare::contains, std::move(*right)};
}

Result<Condition> Binder::bind_condition(Condition::Kind kind, std::span<const Term> terms) {
    Condition condition{kind};
    for (const Term& term : terms) {
        if (term.kind == Term::Kind::comparison) {
            Result<Comparison> comparison = bind(term);
            KITH_TRY(comparison);
            condition.parts.push_back({Condition::Kind::comparison, std::move(*comparison)});
            continue;
        }
        const auto scope = term.op == Operator::negated ? Condition::Kind::not_all : Condition::Kind::all;
        Result<Condition> part =
            bind_condition(term.kind == Term::Kind::either ? Condition::Kind::any : scope, term.children);
        if (!part) return part;
        condition.parts.push_back(std::move(*part));
    }
    return condition;
}

Result<BoundFold> Binder::bind_fold(const syntax::Fold& fold) {
    const Expression& key = fold.key.value;
    if (!key) return BoundFold{&fold};
    const bool adds = fold.aggregate == Aggregate::sum || fold.aggregate == Aggregate::avg;
    Result<Bound> value = adds ? bind_number(key) : bind(key);
    KITH_TRY(value);
    if (fold.aggregate != Aggregate::count) KITH_TRY(check_ordered(key, value->type));
    return BoundFold{&fold, std::move(*value)};
}

Result<Bound> Binder::bind_assignment(const syntax::Assignment& assignment) {
    const Bound target = bind_field(assignment.field.pattern);
    const auto* field = target.get_if<FieldRef>();
    const ValueType type = target.type.kind == ValueClass::number ? ValueType{ValueClass::number} : target.type;
    Result<Bound> value = bind(assignment.value, type);
    if (!value || !field) return value;
    const bool takes_null = field->place.type->kind() == TypeKind::optional || type.kind == ValueClass::entity;
    if (value->is_null() ? takes_null : are_alike(type, value->type)) return value;
    return mismatch(assignment.value.offset, "the field is " + std::string{words_for(type)} +
                                                 ", so it cannot be set to " +
                                                 std::string{value->is_null() ? "null" : words_for(value->type)});
}

Result<BoundStage> Binder::bind(const Stage& stage) {
    BoundStage bound{&stage};
    for (const syntax::Key& key : stage.keys) {
        Result<Bound> value = bind(key.value);
        KITH_TRY(value);
        bound.keys.push_back({std::move(*value), key.order});
    }
    for (const syntax::Assignment& assignment : stage.assignments) {
        Result<Bound> value = bind_assignment(assignment);
        KITH_TRY(value);
        bound.keys.push_back({std::move(*value)});
    }
    for (const syntax::Fold& fold : stage.folds) {
        Result<BoundFold> next = bind_fold(fold);
        KITH_TRY(next);
        bound.folds.push_back(std::move(*next));
    }
    if (stage.kind == Stage::Kind::where) {
        Result<Condition> condition = bind_condition(Condition::Kind::all, stage.terms);
        KITH_TRY(condition);
        bound.condition = std::move(*condition);
    }
    if (!stage.makes_columns()) return bound;
    columns_.clear();
    for (const BoundKey& key : bound.keys) columns_.push_back(key.value.type);
    for (const BoundFold& fold : bound.folds) columns_.push_back(result_type(fold));
    return bound;
}

Result<> check_types(const State& state, const Resolved& query) {
    Locator nowhere;
    Binder binder{state, query, nowhere};
    Result<> outcome;
    for (const Term& top : query.tree.terms) {
        each_leaf(top, [&](const Term& term, Context /*context*/) {
            if (!outcome || term.kind != Term::Kind::comparison) return;
            if (const Result<Comparison> bound = binder.bind(term); !bound) outcome = bound.error();
        });
    }
    each_used_clause(query, [&](const Clause& clause) {
        if (outcome) outcome = check_types(state, clause.body);
    });
    KITH_TRY(outcome);
    for (const Stage& stage : query.tree.stages) KITH_TRY(binder.bind(stage));
    return {};
}

}  // namespace kith::detail::engine
