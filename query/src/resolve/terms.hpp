// Questions about resolved terms, and walks over them.
#pragma once

#include <algorithm>
#include <vector>

#include "resolve/resolved.hpp"
#include "syntax/words.hpp"

namespace kith::detail::engine {

/// Whether the word names a field of a component.
inline bool is_member(const Ref& ref) { return ref.kind == Ref::Kind::entity && !ref.text.empty(); }
inline bool is_variable(const Ref& ref) { return ref.kind == Ref::Kind::variable; }
inline bool is_lookup(const Ref& ref) { return is_variable(ref) && ref.text.find('.') != std::string::npos; }
/// Whether the word is `*` or `_`.
inline bool is_open(const Ref& ref) { return ref.kind == Ref::Kind::wildcard || ref.kind == Ref::Kind::any; }
inline bool is_list(Prefix prefix) { return prefix >= Prefix::all_from && prefix <= Prefix::none_from; }
inline bool is_change(Prefix prefix) { return prefix == Prefix::changed || prefix == Prefix::added; }
inline bool climbs(const Pattern& pattern) { return pattern.up || pattern.cascade; }
inline bool uses_rule(const Term& term) { return term.left.first.kind == Ref::Kind::rule; }

/// Whether rows have a field for the term, if it stands outside any `!` and `||`.
inline bool has_field(const Term& term) {
    if (term.kind == Term::Kind::either) return !std::ranges::all_of(term.children, uses_rule);
    return term.kind == Term::Kind::pattern && term.op != Operator::negated && !is_list(term.prefix) &&
           term.left.source.kind != Ref::Kind::nothing && !uses_rule(term);
}

/// Whether a pattern without a written source is matched on its own id.
inline bool is_singleton(const State& state, const Term& term, const Pattern& pattern) {
    return !pattern.source && !climbs(pattern) && !is_list(term.prefix) && pattern.first.kind == Ref::Kind::entity &&
           state.alive(pattern.first.entity) && (state.traits(pattern.first.entity.index) & bit(Singleton)) != 0;
}

/// Where a term stands.
struct Context {
    bool negated = false;
    bool optional = false;
    bool alternative = false;

    [[nodiscard]] Context inside(const Term& term) const {
        return {negated || term.op == Operator::negated, optional || term.op == Operator::optional,
                alternative || term.kind == Term::Kind::either};
    }
};

/// Calls `visit(term, context)` for each pattern and comparison in a term. The context includes its own operator.
template <class SomeTerm, class Visit>
void each_leaf(SomeTerm& term, Visit&& visit, Context outer = {}) {
    const Context context = outer.inside(term);
    if (term.kind == Term::Kind::pattern || term.kind == Term::Kind::comparison) visit(term, context);
    for (auto& child : term.children) each_leaf(child, visit, context);
}

/// One use of a variable.
struct Mention {
    Variable variable;
    /// As a term's source, or the left side of a comparison.
    bool source;
    bool negated;
    std::uint32_t offset;
};

/// The variables that a term uses, in the order of the text. A source that is left out is `$this`.
std::vector<Mention> mentions_of(const State& state, const Term& term);

/// The terms for which rows have a field, in order.
std::vector<const Term*> field_terms(const std::vector<Term>& terms);

}  // namespace kith::detail::engine
