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
    for (const Stage& stage : query.tree.stages) {
        const auto count = [&](const Ref& ref) { uses[ref.variable].count += is_variable(ref) ? 1 : 0; };
        std::ranges::for_each(stage.by, count);
        for (const syntax::Key& key : stage.keys) {
            for (const Ref* ref : {&key.pattern.first, &key.pattern.source, &key.pattern.second}) count(*ref);
        }
    }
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
    const char* advice = use.outer    ? ", so it joins nothing"
                         : use.source ? ", as a source under '!'; to say that no entity matches, write '_'"
                                      : ", under '!', where it means '_'";
    return '$' + name + " is used only once" + advice + twin.text();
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
    return warnings;
}

}  // namespace kith::detail::engine
