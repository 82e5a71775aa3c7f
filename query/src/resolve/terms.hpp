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
inline bool is_null_word(const Ref& ref) { return ref.kind == Ref::Kind::path && ref.text == "null"; }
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

/// Calls `visit(expression)` for each operand and field in an expression, in the order of the text.
template <class Visit>
void each_operand(const Expression& expression, Visit&& visit) {
    if (expression.kind == Expression::Kind::operand || expression.kind == Expression::Kind::field) visit(expression);
    for (const Expression& argument : expression.arguments) each_operand(argument, visit);
}

/// The same for the comparisons in a term.
template <class Visit>
void each_operand(const Term& term, Visit&& visit) {
    for (const Expression& side : term.sides) each_operand(side, visit);
    for (const Term& child : term.children) each_operand(child, visit);
}

/// The same for a stage. The fields that an edit sets are among them.
template <class Visit>
void each_operand(const Stage& stage, Visit&& visit) {
    for (const syntax::Fold& fold : stage.folds) each_operand(fold.key.value, visit);
    for (const syntax::Key& key : stage.keys) each_operand(key.value, visit);
    for (const Term& term : stage.terms) each_operand(term, visit);
    for (const auto& [field, value] : stage.assignments) {
        each_operand(field, visit);
        each_operand(value, visit);
    }
}

/// Calls `visit(pattern)` for each field that an expression, the comparisons in a term, or a stage reads.
template <class Part, class Visit>
void each_field(const Part& part, Visit&& visit) {
    each_operand(part, [&](const Expression& operand) {
        if (operand.kind == Expression::Kind::field) visit(operand.pattern);
    });
}

/// Calls `visit(pattern)` for a pattern term's own, or for each field of a comparison.
template <class Visit>
void each_pattern(const Term& leaf, Visit&& visit) {
    if (leaf.kind == Term::Kind::pattern) visit(leaf.left);
    each_field(leaf, visit);
}

/// Calls `visit(variable)` for each that a stage names. The `$this` that it leaves unsaid is not among them.
template <class Visit>
void each_variable(const Stage& stage, Visit&& visit) {
    const auto visit_words = [&](const Pattern& pattern) {
        for (const Ref* word : {&pattern.first, &pattern.source, &pattern.second}) {
            if (is_variable(*word)) visit(word->variable);
        }
    };
    each_operand(stage, [&](const Expression& operand) { visit_words(operand.pattern); });
    for (const Term& term : stage.terms) visit_words(term.left);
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
