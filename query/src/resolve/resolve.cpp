// Checks a syntax tree against a world, and joins the typed fields to its terms.
#include <algorithm>
#include <functional>

#include "resolve/expressions.hpp"
#include "resolve/terms.hpp"

namespace kith::detail::engine {
namespace {

// Whether a field could take the term's value, if its id has any.
bool is_free_for_field(const Term& term, Context context) {
    const Pattern& pattern = term.left;
    return term.typed < 0 && has_field(term) && !context.negated && pattern.first.kind == Ref::Kind::entity &&
           !is_member(pattern.first) && pattern.second.kind != Ref::Kind::nothing && !pattern.hops;
}

Result<> check_writable(const State& state, const TypedField& field) {
    if (!field.writes || (state.traits(field.type.index) & bit(Shared)) == 0) return {};
    return Error{ErrorCode::constraint, state.quoted(field.type.index) + " is Shared: take it as " +
                                            (field.native ? "const" : "[in]") + ", and change it with World::set"};
}

// Gives a field to each term that `RawColumns` stands for. From here on it is planned, marked and scheduled as one with
// a C++ type is.
Result<> add_raw_fields(const State& state, Resolved& query, bool may_write) {
    const std::size_t first_raw = query.typed.size();
    const auto add_field = [&](Term& term, Context context) {
        const bool is_unread = term.access == TermAccess::none || term.access == TermAccess::filter;
        if (is_unread || !is_free_for_field(term, context)) return;
        const Entity id = term.left.first.entity;
        const Type* type = state.storage().type(id.index, term.left.second ? 1 : 0);
        if (!type) return;
        term.typed = static_cast<int>(query.typed.size());
        query.typed.push_back({.size = type->size(),
                               .writes = term.access == TermAccess::out || term.access == TermAccess::inout,
                               .optional = context.optional || context.alternative,
                               .type = id});
    };
    for (Term& top : query.tree.terms) each_leaf(top, add_field);
    for (const TypedField& field : std::span{query.typed}.subspan(first_raw)) {
        if (field.writes && !may_write) {
            return Error{ErrorCode::invalid, "a query of a const world cannot write " + state.quoted(field.type.index)};
        }
        KITH_TRY(check_writable(state, field));
    }
    return {};
}

class Resolver {
public:
    Resolver(State& state, Resolved& query, const QueryLimits& limits)
        : state_{state},
          query_{query},
          names_{state, query},
          limits_{limits},
          expressions_{state, query, names_, limits} {}

    Result<> run() {
        for (Term& term : query_.tree.terms) KITH_TRY(resolve(term, 0));
        for (std::size_t field = 0; field < query_.typed.size(); ++field) KITH_TRY(attach(static_cast<int>(field)));
        if (query_.tree.terms.empty()) return names_.error(0, "expected a term", ErrorCode::syntax);
        list_shown();
        if (!query_.tree.stages.empty()) KITH_TRY(resolve_stages(state_, query_, names_, expressions_));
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
        if (term.kind == Term::Kind::comparison) return expressions_.comparison(term);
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
        KITH_TRY(names_.arguments(pattern));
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

    Result<> check_hops(const Term& term, Hops hops) {
        const Pattern& pattern = term.left;
        const auto refuse = [&](const char* message) { return names_.error(pattern.first.offset, message); };
        if (hops.most < hops.least) return refuse("a range of hops cannot end before it starts");
        if (!pattern.second || pattern.second.kind == Ref::Kind::nothing || is_member(pattern.first)) {
            return refuse("hops need a relation and a target, as in 'Route{1,3}($a, $b)'");
        }
        if (pattern.second.self) return refuse("'|self' on a target means one pair, so it takes no hops");
        if (term.prefix != Prefix::none) return refuse("hops cannot follow a prefix");
        return {};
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

    // ---- Typed fields ----

    [[nodiscard]] bool offers(const Term& term, Context context, const TypedField& field) const {
        const Pattern& pattern = term.left;
        return is_free_for_field(term, context) && pattern.first.entity == field.type &&
               field.optional == (context.optional || context.alternative) &&
               (field.tag || state_.storage().type(field.type.index, pattern.second ? 1 : 0));
    }

    Result<> attach(int index) {
        const TypedField& field = query_.typed[index];
        KITH_TRY(check_writable(state_, field));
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

    // ---- Variables ----

    void list_shown() {
        query_.outer.resize(query_.variables.size());
        for (const Term& term : query_.tree.terms) {
            for (const Mention& mention : mentions_of(state_, term)) {
                if (!mention.negated || (mention.source && mention.variable == this_variable)) {
                    query_.outer[mention.variable] = true;
                }
            }
        }
        query_.shown.reserve(query_.outer.size());
        for (Variable variable = 0; variable < query_.outer.size(); ++variable) {
            if (query_.is_visible(variable)) query_.shown.push_back(variable);
        }
    }

    State& state_;
    Resolved& query_;
    NameResolver names_;
    const QueryLimits& limits_;
    ExpressionResolver expressions_;
    std::size_t terms_ = 0;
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
    const bool has_raw_columns = std::erase_if(query.typed, std::mem_fn(&TypedField::is_marker)) != 0;
    for (TypedField& field : query.typed) {
        const Result<Entity> type = field.only_finds ? Access::type_slots(state.world()).find(*field.native)
                                                     : Access::register_type(state.world(), *field.native);
        KITH_TRY(type);
        field.type = *type;
        field.name_hash = field.native->name_hash;
    }
    KITH_TRY(resolve_with_rules(state, query, limits));
    // Rows that have cells have no fields.
    if (has_raw_columns && query.columns.empty()) KITH_TRY(add_raw_fields(state, query, !typed.front().only_finds));
    list_compared_fields(query);
    return query;
}

}  // namespace kith::detail::engine
