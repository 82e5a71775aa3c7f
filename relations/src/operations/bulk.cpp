#include "kith/relations/bulk.hpp"

#include <algorithm>

#include "checked_edits.hpp"
#include "rules/planned_world.hpp"

namespace kith {

using detail::Index;

namespace {

Result<std::vector<Index>> distinct_editable(const detail::State& state, std::span<const Entity> entities) {
    std::vector<Index> indexes;
    detail::IndexSet seen;
    for (const Entity entity : entities) {
        KITH_TRY(check_editable(state, entity));
        if (seen.insert(entity.index)) indexes.push_back(entity.index);
    }
    return indexes;
}

// Erases the tables whole, if they hold nothing but rows on which no rule or observer bears. Slots are freed in the
// order of any other deletion, last first. Says whether it did.
bool destroy_by_tables(detail::State& state, const detail::IdRecord& record) {
    const auto tables = state.storage().tables_with(record);
    const auto is_a_row = [&](Index entity) { return state.is_only_a_row(entity); };
    const auto goes_whole = [&](const detail::Table* table) {
        return table->size() == 0 ||
               (state.destroys_unruled(*table) && std::ranges::all_of(table->entities(), is_a_row));
    };
    if (state.locked() || !std::ranges::all_of(tables, goes_whole)) return false;
    for (std::size_t left = tables.size(); left != 0; --left) state.destroy_rows(*tables[left - 1]);
    return true;
}

}  // namespace

Result<> destroy_each(World& world, std::span<const Entity> entities) {
    detail::State& state = detail::state_of(world);
    const auto roots = distinct_editable(state, entities);
    KITH_TRY(roots);
    return state.finished(destroy(state, *roots));
}

Result<> destroy_all(World& world, Id id) {
    detail::State& state = detail::state_of(world);
    KITH_TRY(check_pattern(state, id));
    const detail::IdRecord* record =
        id.is_pair() || is_builtin(id.first) ? nullptr : state.storage().id(id.first.index);
    if (record && !record->layout.sparse && destroy_by_tables(state, *record)) return state.finished({});
    return destroy_each(world, world.owners(id));
}

Result<> remove_all(World& world, Id id) {
    detail::State& state = detail::state_of(world);
    KITH_TRY(check_pattern(state, id));
    if (!id.is_pair() && id.first != Any && state.remove_all_unruled(id.first.index)) return state.finished({});
    std::vector<detail::Attachment> matches;
    for (const Entity owner : world.owners(id)) {
        each_match(state, owner.index, id, [&](detail::Attachment at) { matches.push_back(at); });
    }
    return state.finished(remove(state, matches));
}

Result<> relate_all(World& world, std::span<const Entity> sources, Entity relation, Entity target) {
    detail::State& state = detail::state_of(world);
    KITH_TRY(state.check_unlocked());
    KITH_TRY(check_alive(state, relation));
    KITH_TRY(check_alive(state, target));
    const auto indexes = distinct_editable(state, sources);
    KITH_TRY(indexes);

    std::vector<detail::Addition> plan;
    const auto plan_for = [&](Index source) {
        plan.assign({{{source, relation.index, target.index}}});
        complete(state, plan);
    };
    std::vector<Index> adopted;
    std::vector<detail::Attachment> on_target;  // what the sources bring to it, which may not all fit
    for (const Index source : *indexes) {
        plan_for(source);
        std::ranges::copy_if(plan, std::back_inserter(on_target),
                             [&](const auto& at) { return at.entity == target.index; });
        if (state.owns(plan[0])) continue;
        drop_owned(state, plan);
        KITH_TRY(check_plan(state, plan));
        if (std::ranges::count(plan, ChildOf.index, &detail::Addition::first) != 0) adopted.push_back(source);
    }
    const detail::PlannedWorld outcome{state, std::move(on_target)};
    for (const detail::Attachment at : outcome.additions()) {
        const detail::Breach breach = detail::rulebook::ExclusiveRule::refuse_outcome(outcome, case_of(state, at));
        if (breach) return cannot_add(state, at, breach);
    }
    KITH_TRY(check_names_apart(state, adopted, target.index));
    state.atomically([&] {
        for (const Index source : *indexes) {
            if (state.owns({source, relation.index, target.index})) continue;
            plan_for(source);
            drop_owned(state, plan);
            apply_plan(state, plan);
        }
    });
    return state.finished({});
}

Result<> shrink_to_fit(World& world) {
    detail::State& state = detail::state_of(world);
    KITH_TRY(state.check_unlocked());
    state.query_cache().drop();
    state.shrink_to_fit();
    return {};
}

}  // namespace kith
