// Finds what is legal in a query but probably a mistake.
#include <algorithm>

#include "resolve/terms.hpp"

namespace kith::detail::engine {
namespace {

struct Use {
    std::size_t count = 0;
    std::uint32_t first_offset = syntax::nowhere;
    bool outer = false;
    bool source = false;
    /// Variables that terms join, directly or not, have the same one.
    Variable group = 0;
};

std::vector<Use> uses_of(const State& state, const Resolved& query) {
    std::vector<Use> uses(query.variables.size());
    for (Variable variable = 0; variable < uses.size(); ++variable) uses[variable].group = variable;
    for (const Term& term : query.tree.terms) {
        const std::vector<Mention> mentions = mentions_of(state, term);
        for (const Mention& mention : mentions) {
            Use& use = uses[mention.variable];
            if (use.count++ == 0) use.first_offset = mention.offset;
            use.outer |= !mention.negated || (mention.source && mention.variable == this_variable);
            use.source |= mention.source;
            const Variable from = use.group;
            const Variable to = uses[mentions[0].variable].group;
            for (Use& other : uses) other.group = other.group == from ? to : other.group;
        }
    }
    for (const Stage& stage : query.tree.stages) each_variable(stage, [&](Variable used) { ++uses[used].count; });
    return uses;
}

std::string lone_use(const Resolved& query, const std::vector<Use>& uses, Variable variable) {
    const std::string& name = query.variables[variable];
    syntax::Suggestion twin{name};
    for (Variable other = 0; other < uses.size(); ++other) {
        if (other == variable || uses[other].count == 0) continue;
        if (twin.consider(query.variables[other])) twin.show('$' + query.variables[other]);
    }
    const Use& use = uses[variable];
    const char* advice = use.outer    ? ", so it is shown but joins nothing"
                         : use.source ? ", as a source under '!'; to say that no entity matches, write '_'"
                                      : ", under '!', where it means '_'";
    return '$' + name + " is used only once" + advice + twin.text();
}

// A field without arguments is that of `$this`, even if the terms find its component in a pair or further up.
void check_field(const State& state, const Resolved& query, const Pattern& field, std::vector<QueryWarning>& warnings) {
    if (!is_member(field.first) || field.second || climbs(field)) return;
    bool plain = false;
    bool paired = false;
    bool above = false;
    for (const Term& term : query.tree.terms) {
        each_leaf(term, [&](const Term& leaf, Context /*context*/) {
            const Pattern& found = leaf.left;
            if (leaf.kind != Term::Kind::pattern || is_member(found.first) || found.first.entity != field.first.entity)
                return;
            paired |= static_cast<bool>(found.second);
            above |= !found.second && climbs(found);
            plain |= !found.second && !climbs(found);
        });
    }
    if (plain || !(paired || (above && !field.source))) return;
    const std::string component = syntax::spelling_of_path(printed_path(state, field.first.entity));
    const std::string name = component + '.' + field.first.text;
    warnings.push_back({paired ? name + " reads no pair, though the query matches pairs of " + component +
                                     "; name the target, as in '" + name + "($this, $target)'"
                               : name + " reads $this, not the holder of " + component + " that 'up' finds",
                        "", syntax::position_in(query.text, field.first.offset)});
}

void check_fields(const State& state, const Resolved& query, std::vector<QueryWarning>& warnings) {
    const auto check = [&](const Pattern& field) { check_field(state, query, field, warnings); };
    for (const Term& term : query.tree.terms) each_field(term, check);
    for (const Stage& stage : query.tree.stages) each_field(stage, check);
}

}  // namespace

std::vector<QueryWarning> warnings_of(const State& state, const Resolved& query) {
    const std::vector<Use> uses = uses_of(state, query);
    std::vector<QueryWarning> warnings;
    std::vector<Variable> groups;  // the first variable of each
    for (Variable variable = 0; variable < uses.size(); ++variable) {
        const Use& use = uses[variable];
        const std::string& name = query.variables[variable];
        const auto warn = [&](std::string message) {
            warnings.push_back({std::move(message), name, syntax::position_in(query.text, use.first_offset)});
        };
        if (use.count == 1 && variable != this_variable && name[0] != '_') warn(lone_use(query, uses, variable));
        const auto same_group = [&](Variable first) { return uses[first].group == use.group; };
        if (!use.outer || std::ranges::any_of(groups, same_group)) continue;
        if (!groups.empty()) {
            warn("no term joins $" + name + " to $" + query.variables[groups[0]] + ", so the rows are a cross product");
        }
        groups.push_back(variable);
    }
    check_fields(state, query, warnings);
    return warnings;
}

}  // namespace kith::detail::engine
