// Sorts the terms and variables of a scope by how sure they are, and chooses the anchors.
#include "watch/conjuncts.hpp"

#include <algorithm>
#include <numeric>

namespace kith::detail::engine::watching {
namespace {

void take_apart(const State& state, const Term& term, Operator op, std::vector<Conjunct>& out) {
    if (term.kind == Term::Kind::scope && op == Operator::required) {
        for (const Term& child : term.children) take_apart(state, child, child.op, out);
        return;
    }
    Conjunct& conjunct = out.emplace_back(Conjunct{&term, op, mentions_of(state, term)});
    if (term.op == Operator::negated && op != term.op) {
        for (Mention& mention : conjunct.mentions) mention.negated = false;
    }
}

// The source of a lone `!` or `?`, and `$this` as any source, is bound outside the term.
bool is_bound_outside(const Conjunct& conjunct, const Mention& mention) {
    return mention.source && (mention.variable == this_variable || conjunct.term->kind == Term::Kind::pattern);
}

void classify(Conjunct& conjunct, std::vector<Sureness>& variables) {
    for (const Mention& mention : conjunct.mentions) {
        if (variables[mention.variable] == Sureness::maybe_unset) conjunct.unset_inputs.push_back(mention.variable);
    }
    for (const Mention& mention : conjunct.mentions) {
        Sureness& sureness = variables[mention.variable];
        if (sureness != Sureness::unmentioned || !is_bound_outside(conjunct, mention)) continue;
        sureness = conjunct.unset_inputs.empty() ? Sureness::certain : Sureness::maybe_unset;
    }
    for (const Mention& mention : conjunct.mentions) {
        Sureness& sureness = variables[mention.variable];
        if (sureness != Sureness::unmentioned || mention.negated) continue;
        sureness = conjunct.is_firm() ? Sureness::certain : Sureness::maybe_unset;
        // A source may turn out to be bound outside, if a later term requires it.
        const auto as_source = [&](const Mention& other) { return other.source && other.variable == mention.variable; };
        if (!conjunct.is_firm() && std::ranges::none_of(conjunct.mentions, as_source))
            conjunct.optional_outputs.push_back(mention.variable);
    }
}

// Where a search stops, and what `Reflexive` adds, depend on which variables are bound before the term runs. Binding
// one changes nothing if a direct term binds it first anyway.
void drop_those_that_steer_searches(const State& state, const Resolved& query, std::span<const Conjunct> terms,
                                    std::vector<bool>& is_anchor) {
    std::vector<bool> comes_first(is_anchor.size());
    for (const Conjunct& conjunct : terms) {
        const Term& term = *conjunct.term;
        if (!conjunct.is_firm() || term.kind != Term::Kind::pattern || is_list(term.prefix) || uses_rule(term))
            continue;
        const Search search = search_of(state, query, term, term.left);
        if (search.climbs() || search.reflexive || is_lookup(term.left.source) || is_lookup(term.left.second)) continue;
        for (const Mention& mention : conjunct.mentions) comes_first[mention.variable] = true;
    }
    const auto drop_unless_first = [&](std::optional<Variable> variable) {
        if (variable && !comes_first[*variable]) is_anchor[*variable] = false;
    };
    const auto check = [&](const Term& leaf, const Pattern& pattern) {
        const Search search = search_of(state, query, leaf, pattern);
        const std::optional<Variable> source = source_variable(state, leaf, pattern);
        const std::optional<Variable> target = plain_variable(pattern.second);
        if (search.climbs()) {
            drop_unless_first(plain_variable(pattern.first));
            drop_unless_first(search.is_pair ? target : std::nullopt);
        }
        const bool has_known_end = pattern.source.kind == Ref::Kind::entity ||
                                   pattern.second.kind == Ref::Kind::entity || (source && comes_first[*source]) ||
                                   (target && comes_first[*target]);
        if (search.reflexive && !has_known_end) {
            drop_unless_first(source);
            drop_unless_first(target);
        }
    };
    for (const Conjunct& conjunct : terms) {
        each_leaf(*conjunct.term, [&](const Term& leaf, Context /*context*/) {
            each_pattern(leaf, [&](const Pattern& pattern) { check(leaf, pattern); });
        });
    }
}

// Binding the entity in a field would scan all holders of the field. Its edits are traced to the holders instead.
void drop_those_behind_fields(const State& state, const Resolved& query, std::span<const Conjunct> terms,
                              std::vector<bool>& is_anchor) {
    std::vector<Variable> traced_to(is_anchor.size());
    std::iota(traced_to.begin(), traced_to.end(), Variable{0});
    for (const Conjunct& conjunct : terms) {
        const std::optional<FieldLink> link =
            conjunct.is_firm() ? field_link_of(state, query, *conjunct.term) : std::nullopt;
        if (!link || !is_anchor[link->referred]) continue;
        Variable last = link->holder;
        while (traced_to[last] != last) last = traced_to[last];
        if (!is_anchor[last] || last == link->referred) continue;
        is_anchor[link->referred] = false;
        traced_to[link->referred] = last;
    }
}

}  // namespace

std::vector<Conjunct> conjuncts_of(const State& state, std::span<const Term> terms, std::vector<Sureness>& variables) {
    std::vector<Conjunct> conjuncts;
    for (const Term& term : terms) take_apart(state, term, term.op, conjuncts);
    for (Conjunct& conjunct : conjuncts) classify(conjunct, variables);
    return conjuncts;
}

std::vector<Conjunct> conjuncts_inside(const State& state, const Term& term, std::vector<Sureness>& variables) {
    std::vector<Conjunct> conjuncts;
    take_apart(state, term, Operator::required, conjuncts);
    for (Conjunct& conjunct : conjuncts) classify(conjunct, variables);
    return conjuncts;
}

Search search_of(const State& state, const Resolved& query, const Term& term, const Pattern& pattern) {
    Search search;
    const bool is_field = reads_value(term, pattern);
    search.is_pair = pattern.second && !(is_field && term.kind == Term::Kind::pattern);
    if (climbs(pattern)) search.via = pattern.via ? pattern.via.entity.index : ChildOf.index;
    search.transitive = pattern.hops.has_value();
    search.reflexive = pattern.hops && pattern.hops->least == 0;
    if (pattern.source.kind == Ref::Kind::nothing) return search;
    if (pattern.first.kind != Ref::Kind::entity || !state.alive(pattern.first.entity)) return search;

    search.id = pattern.first.entity.index;
    const Traits traits = state.traits(search.id);
    const bool is_exact = is_field || query.feeds_data(term);
    const bool extends = search.is_pair && !is_exact && !pattern.second.self && pattern.second.kind != Ref::Kind::any;
    search.inherits = (traits & bit(Inherit)) != 0 && (climbs(pattern) || !pattern.source.self);
    search.transitive |= extends && (traits & bit(Transitive)) != 0;
    search.reflexive |= extends && (traits & bit(Reflexive)) != 0;
    search.has_subtypes = !is_exact && !pattern.first.self && !state.sources(search.id, IsA.index).empty();
    return search;
}

std::optional<Place> place_of(const State& state, const Pattern& field) {
    const Entity id = field.first.entity;
    const Type* type = state.alive(id) ? state.storage().type(id.index) : nullptr;
    const Result<Place> place = type ? find_place(*type, field.first.text) : Error{};
    return place ? std::optional{*place} : std::nullopt;
}

std::optional<Variable> plain_variable(const Ref& ref) {
    return is_variable(ref) && !is_lookup(ref) ? std::optional{ref.variable} : std::nullopt;
}

std::optional<Variable> source_variable(const State& state, const Term& term, const Pattern& pattern) {
    if (pattern.source) return plain_variable(pattern.source);
    return is_singleton(state, term, pattern) ? std::nullopt : std::optional{this_variable};
}

std::optional<FieldLink> field_link_of(const State& state, const Resolved& query, const Term& term) {
    const auto link = [&](const Pattern& field, const Ref& word) -> std::optional<FieldLink> {
        const std::optional<Variable> holder = source_variable(state, term, field);
        const std::optional<Variable> referred = plain_variable(word);
        const std::optional<Place> place = holder && referred ? place_of(state, field) : std::nullopt;
        if (!place || place->type->kind() != TypeKind::entity || !search_of(state, query, term, field).is_direct())
            return {};
        return FieldLink{field.first.entity.index, place->offset, *holder, *referred};
    };
    if (term.kind == Term::Kind::pattern)
        return is_member(term.left.first) ? link(term.left, term.left.second) : std::nullopt;
    if (term.kind != Term::Kind::comparison || term.compare != Compare::equal) return {};
    for (std::size_t side = 0; side < 2; ++side) {
        const Expression& other = term.sides[1 - side];
        if (term.sides[side].kind == Expression::Kind::field && other.kind == Expression::Kind::operand)
            return link(term.sides[side].pattern, other.pattern.first);
    }
    return {};
}

std::vector<Variable> anchors_of(const State& state, const Resolved& query, std::span<const Conjunct> terms,
                                 std::span<const Sureness> variables) {
    std::vector<bool> is_anchor(variables.size());
    for (Variable variable = 0; variable < variables.size(); ++variable)
        is_anchor[variable] = variables[variable] == Sureness::certain && query.is_visible(variable);
    drop_those_that_steer_searches(state, query, terms, is_anchor);
    drop_those_behind_fields(state, query, terms, is_anchor);
    std::vector<Variable> anchors;
    for (Variable variable = 0; variable < variables.size(); ++variable) {
        if (is_anchor[variable]) anchors.push_back(variable);
    }
    return anchors;
}

}  // namespace kith::detail::engine::watching
