// Questions about resolved terms.
#include "resolve/terms.hpp"

#include <algorithm>

namespace kith::detail::engine {

bool Resolved::aggregates() const {
    return std::ranges::any_of(tree.stages, [](const Stage& stage) { return stage.kind == Stage::Kind::aggregate; });
}

Variable Resolved::find(std::string_view name) const {
    return static_cast<Variable>(std::ranges::find(variables, name) - variables.begin());
}

Error Resolved::no_such_variable(std::string_view name) const {
    syntax::Suggestion suggestion{name};
    for (const std::string& known : shown_names) suggestion.consider(known);
    return {ErrorCode::unknown_name, "the query has no variable '" + std::string{name} + "'" + suggestion.text()};
}

std::string printed_path(const State& state, Entity entity) {
    return state.alive(entity) ? state.world().path(entity) : "<deleted entity>";
}

std::vector<Mention> mentions_of(const State& state, const Term& term) {
    std::vector<Mention> mentions;
    each_leaf(term, [&](const Term& leaf, Context context) {
        const auto add = [&](const Ref& ref, bool source) {
            if (is_variable(ref)) mentions.push_back({ref.variable, source, context.negated, ref.offset});
        };
        const auto add_pattern = [&](const Pattern& pattern) {
            if (pattern.source.kind == Ref::Kind::nothing) return;
            if (leaf.kind == Term::Kind::comparison && !is_member(pattern.first)) {
                return add(pattern.first, &pattern == &leaf.left);
            }
            if (!pattern.source && !is_singleton(state, leaf, pattern)) {
                mentions.push_back({this_variable, true, context.negated, leaf.offset});
            }
            add(pattern.source, true);
            add(pattern.first, false);
            add(pattern.second, false);
        };
        add_pattern(leaf.left);
        for (const Pattern& right : leaf.right) add_pattern(right);
    });
    return mentions;
}

std::vector<const Term*> field_terms(const std::vector<Term>& terms) {
    std::vector<const Term*> found;
    for (const Term& term : terms) {
        if (has_field(term)) found.push_back(&term);
        if (term.kind != Term::Kind::scope || term.op == Operator::negated) continue;
        const std::vector<const Term*> inner = field_terms(term.children);
        found.insert(found.end(), inner.begin(), inner.end());
    }
    return found;
}

}  // namespace kith::detail::engine
