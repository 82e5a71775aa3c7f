// Questions about resolved terms.
#include "resolve/terms.hpp"

#include <algorithm>

namespace kith::detail::engine {

bool Resolved::only_limits() const { return std::ranges::all_of(tree.stages, &Stage::is_plain_limit); }

Variable Resolved::find(std::string_view name) const {
    return static_cast<Variable>(std::ranges::find(variables, name) - variables.begin());
}

Error no_such(std::string_view what, std::string_view name, std::span<const std::string> known) {
    syntax::Suggestion suggestion{name};
    for (const std::string& candidate : known) suggestion.consider(candidate);
    return {ErrorCode::unknown_name,
            "the query has no " + std::string{what} + " '" + std::string{name} + "'" + suggestion.text()};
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
            if (!pattern.source && !is_singleton(state, leaf, pattern)) {
                mentions.push_back({this_variable, true, context.negated, leaf.offset});
            }
            add(pattern.source, true);
            add(pattern.first, false);
            add(pattern.second, false);
        };
        if (leaf.kind == Term::Kind::pattern) add_pattern(leaf.left);
        each_operand(leaf, [&](const Expression& operand) {
            if (operand.kind == Expression::Kind::field) return add_pattern(operand.pattern);
            add(operand.pattern.first, &operand == leaf.sides.data());
        });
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
