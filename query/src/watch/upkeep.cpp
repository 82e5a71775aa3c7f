// Sorts a query's stages into those that a watch can keep up and those that it must run again.
#include "watch/upkeep.hpp"

#include <algorithm>

#include "query_state.hpp"
#include "rules/book.hpp"

namespace kith::detail::engine::watching {
namespace {

bool can_take_back(const syntax::Fold& fold) {
    return !fold.distinct && fold.aggregate != Aggregate::min && fold.aggregate != Aggregate::max;
}

bool each_match_counts_alone(std::span<const Stage> stages) {
    bool has_columns = false;
    for (const Stage& stage : stages) {
        if (stage.kind == Stage::Kind::sort) continue;
        if (has_columns || (stage.kind != Stage::Kind::where && !stage.makes_columns())) return false;
        if (!std::ranges::all_of(stage.folds, can_take_back)) return false;
        has_columns = stage.makes_columns();
    }
    return true;
}

bool has_key(const Stage& sort, Ref::Kind kind, std::uint32_t number) {
    return std::ranges::any_of(sort.keys, [&](const syntax::Key& key) {
        const Ref& word = key.value.pattern.first;
        return key.value.kind == Expression::Kind::operand && word.kind == kind && word.variable == number;
    });
}

// Whether these stages end in a sort by all that tells their rows apart.
bool settles_order(const Resolved& query, std::span<const Stage> stages) {
    while (!stages.empty() && (stages.back().kind == Stage::Kind::limit || stages.back().kind == Stage::Kind::offset))
        stages = stages.first(stages.size() - 1);
    if (stages.empty() || stages.back().kind != Stage::Kind::sort) return false;
    const Stage& sort = stages.back();
    const auto columns =
        std::find_if(stages.rbegin(), stages.rend(), [](const Stage& each) { return each.makes_columns(); });
    if (columns != stages.rend()) {
        for (std::uint32_t column = 0; column < columns->keys.size(); ++column) {
            const Ref& word = columns->keys[column].value.pattern.first;
            if (!has_key(sort, Ref::Kind::column, column) &&
                !(is_variable(word) && has_key(sort, word.kind, word.variable)))
                return false;
        }
        return true;
    }
    std::vector<bool> tells_apart(query.variables.size());
    for (const Stage& stage : query.tree.stages) each_variable(stage, [&](Variable used) { tells_apart[used] = true; });
    for (Variable variable = 0; variable < tells_apart.size(); ++variable) {
        if ((tells_apart[variable] || query.is_visible(variable)) && !has_key(sort, Ref::Kind::variable, variable))
            return false;
    }
    return true;
}

bool has_change_filter(const Resolved& query) {
    bool found = query.rules && query.rules->filters_changes;
    for (const Term& term : query.tree.terms)
        each_leaf(term, [&](const Term& leaf, Context /*context*/) { found |= is_change(leaf.prefix); });
    return found;
}

}  // namespace

Upkeep upkeep_of(const QueryState& query) {
    const std::span<const Stage> stages = query.query().tree.stages;
    Upkeep upkeep{.filters_changes = has_change_filter(query.query())};
    for (std::size_t i = 0; i <= stages.size(); ++i) {
        const bool cuts = i < stages.size()
                              ? stages[i].kind == Stage::Kind::limit || stages[i].kind == Stage::Kind::offset
                              : query.limit() != QueryState::unlimited;
        upkeep.cuts_rows |= cuts;
        upkeep.depends_on_order |= cuts && !settles_order(query.query(), stages.first(i));
    }
    if (upkeep.depends_on_order && (query.ordering().by_rows || query.ordering().by_values))
        upkeep.runs_always = "a comparator may read anything";
    if (upkeep.filters_changes) upkeep.runs_always = "a term asks what has changed since the last run";
    const bool has_list = query.query().listed.variable.has_value();  // only a whole run goes through it
    upkeep.is_sliced = !upkeep.cuts_rows && !upkeep.filters_changes && !has_list && each_match_counts_alone(stages);
    return upkeep;
}

}  // namespace kith::detail::engine::watching
