// Finds what is legal in a query but probably a mistake.
#include "resolve/warnings.hpp"

#include <algorithm>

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

// `$p1` beside `$p2` is no slip of the finger, and nor is `$dst` beside `$dot`.
std::string misspelling_advice(const Resolved& query, const std::vector<Use>& uses, Variable variable) {
    const auto stem = [](std::string_view name) { return name.substr(0, name.find_last_not_of("0123456789") + 1); };
    const std::string& name = query.variables[variable];
    syntax::Suggestion twin{name};
    for (Variable other = 0; other < uses.size() && name.size() > 3; ++other) {
        if (uses[other].count == 0 || stem(query.variables[other]) == stem(name)) continue;
        if (twin.consider(query.variables[other])) twin.show('$' + query.variables[other]);
    }
    return twin.text();
}

// Empty for a variable that is simply shown, or that a rule keeps to itself.
std::string lone_use(const Resolved& query, const std::vector<Use>& uses, Variable variable) {
    const Use& use = uses[variable];
    const std::string twin = misspelling_advice(query, uses, variable);
    if (use.outer && twin.empty()) return {};
    const char* advice = use.outer    ? ", so it joins nothing"
                         : use.source ? ", as a source under '!'; to say that no entity matches, write '_'"
                                      : ", under '!', where it means '_'";
    return '$' + query.variables[variable] + " is used only once" + advice + twin;
}

// A field without arguments is that of `$this`, even if the terms find its component in a pair or further up.
void check_field(const WarnedTerms& warned, const Pattern& field, std::vector<QueryWarning>& warnings) {
    if (!is_member(field.first) || field.second || climbs(field)) return;
    bool plain = false;
    bool paired = false;
    bool above = false;
    for (const Term& term : warned.body.tree.terms) {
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
    const std::string component = syntax::spelling_of_path(printed_path(warned.state, field.first.entity));
    const std::string name = component + '.' + field.first.text;
    warnings.push_back({paired ? name + " reads no pair, though the query matches pairs of " + component +
                                     "; name the target, as in '" + name + "($this, $target)'"
                               : name + " reads $this, not the holder of " + component + " that 'up' finds",
                        "", syntax::position_in(warned.text, field.first.offset)});
}

void check_variables(const WarnedTerms& warned, std::vector<QueryWarning>& warnings) {
    const Resolved& query = warned.body;
    std::vector<Use> uses = uses_of(warned.state, query);
    for (const Variable variable : warned.clause ? warned.clause->head : Places{no_variable, no_variable}) {
        if (variable != no_variable) ++uses[variable].count;
    }
    std::vector<Variable> groups;  // the first variable of each
    for (Variable variable = 0; variable < uses.size(); ++variable) {
        const Use& use = uses[variable];
        const std::string& name = query.variables[variable];
        const auto warn = [&](std::string message) {
            if (message.empty()) return;
            warnings.push_back(
                {std::move(message), warned.clause ? "" : name, syntax::position_in(warned.text, use.first_offset)});
        };
        if (use.count == 1 && variable != this_variable && name[0] != '_') warn(lone_use(query, uses, variable));
        const auto same_group = [&](Variable first) { return uses[first].group == use.group; };
        if (!use.outer || std::ranges::any_of(groups, same_group)) continue;
        if (!groups.empty()) {
            warn("no term joins $" + name + " to $" + query.variables[groups[0]] + ", so the rows are a cross product");
        }
        groups.push_back(variable);
    }
}

void check_terms(const WarnedTerms& warned, std::vector<QueryWarning>& warnings) {
    check_variables(warned, warnings);
    const auto check = [&](const Pattern& field) { check_field(warned, field, warnings); };
    for (const Term& term : warned.body.tree.terms) each_field(term, check);
    for (const Stage& stage : warned.body.tree.stages) each_field(stage, check);
    warn_of_misleading_answers(warned, warnings);
}

}  // namespace

// A rule from a set has no place in the text, so its warnings name it.
std::vector<QueryWarning> warnings_of(const State& state, const Resolved& query) {
    std::vector<QueryWarning> warnings;
    for (std::size_t number = 0; query.rules && number < query.rules->rules.size(); ++number) {
        const Rule& rule = query.rules->rules[number];
        for (const Clause& clause : rule.clauses) {
            const std::size_t known = warnings.size();
            check_terms({state, clause.body, query.text, &clause}, warnings);
            if (!clause.shared) continue;
            for (QueryWarning& warning : std::span{warnings}.subspan(known))
                warning = {"in the rule " + rule.name + ": " + warning.message};
        }
    }
    check_terms({state, query, query.text}, warnings);
    return warnings;
}

}  // namespace kith::detail::engine
