// Checks a syntax tree against a world, and joins the typed fields to its terms.
#include <algorithm>

#include "resolve/names.hpp"
#include "resolve/terms.hpp"

namespace kith::detail::engine {
namespace {

bool has_arguments(const Pattern& pattern) {
    return pattern.source || pattern.source.self || pattern.second || climbs(pattern) || pattern.descending ||
           pattern.hops;
}

bool is_equality(Compare compare) { return compare == Compare::equal || compare == Compare::not_equal; }

class Resolver {
public:
    Resolver(State& state, Resolved& query, const QueryLimits& limits)
        : state_{state}, query_{query}, names_{state, query}, limits_{limits} {}

    Result<> run() {
        for (Term& term : query_.tree.terms) KITH_TRY(resolve(term, 0));
        for (std::size_t field = 0; field < query_.typed.size(); ++field) KITH_TRY(attach(static_cast<int>(field)));
        if (query_.tree.terms.empty()) return names_.error(0, "expected a term", ErrorCode::syntax);
        list_shown();
        for (Stage& stage : query_.tree.stages) KITH_TRY(resolve(stage));
        query_.shown_names.reserve(query_.shown.size());
        for (const Variable variable : query_.shown) query_.shown_names.push_back(query_.variables[variable]);
        for (const Index id : watched_) state_.track_changes(id);
        return {};
    }

private:
    // ---- Terms ----

    Result<> resolve(Term& term, std::size_t depth) {
        const bool too_many = term.kind != Term::Kind::either && ++terms_ > limits_.terms;
        if (too_many || (term.kind == Term::Kind::scope && ++depth > limits_.nesting)) {
            return names_.error(term.offset, "the query has too many terms or scopes", ErrorCode::limit);
        }
        if (term.kind == Term::Kind::pattern) return resolve_pattern(term);
        if (term.prefix != Prefix::none) return names_.error(term.offset, "only an id can follow this prefix");
        if (term.kind == Term::Kind::comparison) return resolve_comparison(term);
        if (term.children.empty()) return names_.error(term.offset, "a scope needs a term", ErrorCode::syntax);
        for (Term& child : term.children) {
            if (term.kind == Term::Kind::either && child.op != Operator::required) {
                return names_.error(child.offset, "an alternative of '||' cannot take '!' or '?'", ErrorCode::syntax);
            }
            KITH_TRY(resolve(child, depth));
        }
        return {};
    }

    Result<> resolve_pattern(Term& term) {
        Pattern& pattern = term.left;
        Ref& first = pattern.first;
        if (!first || first.kind == Ref::Kind::same || first.kind == Ref::Kind::nothing) {
            return names_.error(term.offset, "expected a component, a tag or a relation", ErrorCode::syntax);
        }
        KITH_TRY(names_.entity_or_member(first));
        KITH_TRY(resolve_arguments(pattern));
        if (pattern.hops) KITH_TRY(check_hops(term, *pattern.hops));
        if (is_member(first)) KITH_TRY(check_member_term(term));
        if (pattern.second.kind == Ref::Kind::nothing && climbs(pattern)) {
            return names_.error(pattern.second.offset, "'#0' as a target cannot be combined with traversal");
        }
        if (term.prefix == Prefix::none) return {};
        if (first.kind != Ref::Kind::entity || is_member(first)) {
            return names_.error(first.offset, "this prefix needs the name of an entity");
        }
        if (is_list(term.prefix) && (pattern.second || climbs(pattern))) {
            return names_.error(first.offset, "'and|', 'or|' and 'not|' take no target and no traversal");
        }
        return is_change(term.prefix) ? watch(pattern) : Result<>{};
    }

    Result<> resolve_arguments(Pattern& pattern) {
        names_.try_short_target(pattern.first, pattern.second);
        for (Ref* ref : {&pattern.source, &pattern.second}) {
            if (ref->kind != Ref::Kind::same) {
                KITH_TRY(names_.entity(*ref));
            } else if (pattern.first.kind == Ref::Kind::entity) {
                *ref = {Ref::Kind::entity, ref->self, ref->offset, 0, pattern.first.entity};
            } else {
                return names_.error(ref->offset, "'$' stands for the term's id, which must then be a name");
            }
        }
        return resolve_traversal(pattern);
    }

    Result<> resolve_traversal(Pattern& pattern) {
        const std::uint32_t offset = pattern.first.offset;
        if (pattern.descending && !pattern.cascade) return names_.error(offset, "'desc' needs 'cascade'");
        if (pattern.cascade && std::exchange(cascades_, true)) {
            return names_.error(offset, "only one term can have 'cascade'");
        }
        if (!pattern.via) return {};
        KITH_TRY(names_.entity(pattern.via));
        const Index via = pattern.via.entity.index;
        if (pattern.via.kind != Ref::Kind::entity) return names_.error(pattern.via.offset, "expected a relation");
        if ((state_.traits(via) & bit(Traversable, Transitive)) != 0) return {};
        return names_.error(pattern.via.offset, state_.quoted(via) + " is neither Traversable nor Transitive",
                            ErrorCode::constraint);
    }

    Result<> check_hops(const Term& term, Hops hops) {
        const Pattern& pattern = term.left;
        const auto refuse = [&](const char* message) { return names_.error(pattern.first.offset, message); };
        if (hops.most < hops.least) return refuse("a range of hops cannot end before it starts");
        if (!pattern.second || pattern.second.kind == Ref::Kind::nothing || is_member(pattern.first)) {
            return refuse("hops need a relation and a target, as in 'Route{1,3}($a, $b)'");
        }
        if (pattern.second.self) return refuse("'|self' on a target means one pair, so it takes no hops");
        if (term.prefix != Prefix::none) return refuse("hops cannot follow a prefix");
        return refuse("hops cannot be run yet");
    }

    Result<> check_member_term(const Term& term) {
        const Result<Place> place = names_.place(term.left.first);
        if (!place) return place.error();
        if (term.left.second && class_of(*place->type) == ValueClass::entity) return {};
        return names_.error(term.left.first.offset,
                            term.left.second ? "only an entity field can stand as a relation; compare others with '=='"
                                             : "a field needs a comparison, as in 'Health.value < 20'",
                            ErrorCode::type_mismatch);
    }

    Result<> watch(const Pattern& pattern) {
        const Index id = pattern.first.entity.index;
        if (pattern.second.kind == Ref::Kind::nothing) {
            return names_.error(pattern.first.offset, "'#0' as a target matches no pair, so nothing can have changed");
        }
        watched_.push_back(id);
        // The term also counts a new holder as a change, so the relations that lead to the holder are watched too.
        if (climbs(pattern)) watched_.push_back(pattern.via ? pattern.via.entity.index : ChildOf.index);
        if ((state_.traits(id) & bit(Inherit)) != 0) watched_.push_back(IsA.index);
        return {};
    }

    // ---- Comparisons ----

    Result<> resolve_comparison(Term& term) {
        if (term.op != Operator::required) {
            return names_.error(term.offset, "a comparison cannot take '!' or '?'; negate it with '!{ }'",
                                ErrorCode::syntax);
        }
        Ref& left = term.left.first;
        if (names_.try_member(left)) return resolve_value_term(term);
        if (!is_variable(left) || has_arguments(term.left)) {
            return names_.not_a_field(left, "the left side of a comparison must be a variable or a field");
        }
        KITH_TRY(names_.entity(left));
        Ref& right = term.right[0].first;
        if (term.compare == Compare::contains) {
            return right.kind == Ref::Kind::string ? Result<>{} : mismatch(right, "'~=' needs a string");
        }
        if (!is_equality(term.compare)) return mismatch(left, "entities compare with '==', '!=' and '~=' only");
        if (right.kind == Ref::Kind::path && !state_.world().lookup(right.text) && names_.try_member(right)) {
            std::swap(term.left, term.right[0]);
            return resolve_value_term(term);
        }
        return resolve_entity_operand(term.right[0]);
    }

    Result<> resolve_entity_operand(Pattern& operand) {
        Ref& ref = operand.first;
        if (has_arguments(operand) || !ref || is_open(ref) || ref.kind == Ref::Kind::same) {
            return mismatch(ref, "expected an entity, a variable or a path in double quotes");
        }
        if (ref.kind == Ref::Kind::entity && !ref.entity && ref.text.empty()) ref.kind = Ref::Kind::nothing;
        return ref.kind == Ref::Kind::string ? Result<>{} : names_.entity(ref);
    }

    Result<Place> resolve_field(Pattern& pattern) {
        if (pattern.hops) return names_.error(pattern.first.offset, "a field belongs to one pair, so it takes no hops");
        Result<Place> place = names_.place(pattern.first);
        if (!place) return place;
        if (class_of(*place->type) == ValueClass::other) {
            return mismatch(pattern.first, "a field of kind " + std::string{kind_name(place->type->kind())} +
                                               " cannot be compared; name a number, bool, enum, string or entity");
        }
        KITH_TRY(resolve_arguments(pattern));
        if (pattern.source.kind != Ref::Kind::nothing && pattern.second.kind != Ref::Kind::nothing) return place;
        return names_.error(pattern.first.offset, "a field cannot be read from '#0'");
    }

    Result<> resolve_value_term(Term& term) {
        const Result<Place> left = resolve_field(term.left);
        if (!left) return left.error();
        const ValueClass kind = class_of(*left->type);
        if (term.compare == Compare::contains && kind != ValueClass::string && left->type->kind() != TypeKind::flags) {
            return mismatch(term.left.first, "'~=' needs a field that is a string or flags");
        }
        if (!is_equality(term.compare) && (kind == ValueClass::boolean || kind == ValueClass::entity)) {
            return mismatch(term.left.first, "this field compares with '==' and '!=' only");
        }
        Pattern& right = term.right[0];
        const bool names_entity = right.first.kind == Ref::Kind::path && state_.world().lookup(right.first.text);
        if (!names_entity && names_.try_member(right.first)) {
            const Result<Place> other = resolve_field(right);
            if (!other) return other.error();
            const bool alike =
                kind == ValueClass::enumeration ? other->type == left->type : class_of(*other->type) == kind;
            return alike ? Result<>{} : mismatch(right.first, "the two fields have types that do not compare");
        }
        if (kind == ValueClass::entity) return resolve_entity_operand(right);
        if (has_arguments(right)) return names_.not_a_field(right.first, "expected a field");
        const Result<Scalar> literal = literal_for(state_, *left->type, right.first);
        if (!literal) return names_.error(right.first.offset, literal.error().message, literal.error().code);
        const bool needs_bits = term.compare == Compare::contains && literal->kind == Scalar::Kind::real;
        return needs_bits ? mismatch(right.first, "expected a flag or a whole number") : Result<>{};
    }

    [[nodiscard]] Error mismatch(const Ref& ref, std::string message) const {
        return names_.error(ref.offset, std::move(message), ErrorCode::type_mismatch);
    }

    // ---- Typed fields ----

    [[nodiscard]] bool offers(const Term& term, Context context, const TypedField& field) const {
        const Pattern& pattern = term.left;
        return term.typed < 0 && has_field(term) && !context.negated && pattern.first.entity == field.type &&
               pattern.first.kind == Ref::Kind::entity && !is_member(pattern.first) &&
               pattern.second.kind != Ref::Kind::nothing && !pattern.hops &&
               field.optional == (context.optional || context.alternative) &&
               (field.tag || state_.storage().type(field.type.index, pattern.second ? 1 : 0));
    }

    Result<> attach(int index) {
        const TypedField& field = query_.typed[index];
        if (field.writes && (state_.traits(field.type.index) & bit(Shared)) != 0) {
            return Error{ErrorCode::constraint, state_.quoted(field.type.index) +
                                                    " is Shared: take it as const, and change it with World::set"};
        }
        bool attached = false;
        for (Term& top : query_.tree.terms) {
            each_leaf(top, [&](Term& term, Context context) {
                if (attached || !offers(term, context, field)) return;
                term.typed = index;
                attached = true;
            });
        }
        if (attached) return {};
        query_.tree.terms.push_back({.op = field.optional ? Operator::optional : Operator::required,
                                     .typed = index,
                                     .left = {.first = {.kind = Ref::Kind::entity, .entity = field.type}}});
        return {};
    }

    // ---- Variables and stages ----

    void list_shown() {
        outer_.resize(query_.variables.size());
        for (const Term& term : query_.tree.terms) {
            for (const Mention& mention : mentions_of(state_, term)) {
                if (!mention.negated || (mention.source && mention.variable == this_variable)) {
                    outer_[mention.variable] = true;
                }
            }
        }
        query_.outer = outer_;
        query_.shown.reserve(outer_.size());
        for (Variable variable = 0; variable < outer_.size(); ++variable) {
            if (query_.is_visible(variable)) query_.shown.push_back(variable);
        }
    }

    [[nodiscard]] Result<> check_available(Variable variable, std::uint32_t offset) const {
        if (outer_[variable]) return {};
        const std::string name = '$' + query_.variables[variable];
        return names_.error(offset, aggregated_ ? name + " is gone after the aggregate; add it to 'by'"
                                                : "no term outside a '!' binds " + name);
    }

    Result<> resolve_stage_word(Ref& ref) {
        if (is_open(ref)) return names_.error(ref.offset, "a stage cannot take a wildcard; use a variable");
        if (!is_variable(ref)) return {};
        KITH_TRY(names_.known_variable(ref));
        return check_available(ref.variable, ref.offset);
    }

    Result<> resolve_key(Pattern& key, bool numeric) {
        Ref& first = key.first;
        if (first.kind == Ref::Kind::path && first.text == "result" && !has_arguments(key)) {
            return aggregated_ ? Result<>{} : names_.error(first.offset, "'result' needs an aggregate before it");
        }
        if (is_variable(first) && !numeric && !has_arguments(key)) return resolve_stage_word(first);
        if (!names_.try_member(first)) {
            return names_.not_a_field(first, numeric ? "expected a number field" : "expected a field or a variable");
        }
        if (climbs(key)) return names_.error(first.offset, "a stage's field cannot have 'up' or 'cascade'");
        KITH_TRY(resolve_stage_word(key.source));
        KITH_TRY(resolve_stage_word(key.second));
        if (!key.source && !is_singleton(state_, {}, key)) KITH_TRY(check_available(this_variable, first.offset));
        const Result<Place> place = resolve_field(key);
        if (!place) return place.error();
        return !numeric || class_of(*place->type) == ValueClass::number ? Result<>{}
                                                                        : mismatch(first, "expected a number field");
    }

    Result<> resolve(Stage& stage) {
        const bool folds = stage.kind == Stage::Kind::aggregate;
        for (syntax::Key& key : stage.keys) KITH_TRY(resolve_key(key.pattern, folds));
        if (!folds) return {};
        if (std::ranges::any_of(query_.typed, [](const TypedField& field) { return !field.tag || field.optional; })) {
            return names_.error(stage.offset, "the rows of an aggregate have no values for typed fields");
        }
        std::vector<bool> kept(outer_.size());
        query_.shown.clear();
        for (Ref& ref : stage.by) {
            KITH_TRY(resolve_stage_word(ref));
            if (kept[ref.variable]) return names_.error(ref.offset, '$' + ref.text + " is listed twice");
            kept[ref.variable] = true;
            if (ref.text[0] != '_') query_.shown.push_back(ref.variable);
        }
        std::ranges::sort(query_.shown);
        outer_ = std::move(kept);
        aggregated_ = true;
        return {};
    }

    State& state_;
    Resolved& query_;
    NameResolver names_;
    const QueryLimits& limits_;
    std::size_t terms_ = 0;
    bool cascades_ = false;
    bool aggregated_ = false;
    std::vector<bool> outer_;  // the variables that the next stage can see
    std::vector<Index> watched_;
};

}  // namespace

Result<> resolve_body(State& state, Resolved& query, const QueryLimits& limits) {
    query.variables.reserve(4);
    query.variables.emplace_back("this");
    return Resolver{state, query, limits}.run();
}

Result<Resolved> resolve(State& state, syntax::Tree tree, std::string_view text, std::span<const TypedField> typed,
                         const QueryLimits& limits) {
    Resolved query{std::move(tree), std::string{text}, {typed.begin(), typed.end()}};
    for (TypedField& field : query.typed) {
        const Result<Entity> type = Access::register_type(state.world(), *field.native);
        KITH_TRY(type);
        field.type = *type;
    }
    KITH_TRY(resolve_with_rules(state, query, limits));
    return query;
}

}  // namespace kith::detail::engine
