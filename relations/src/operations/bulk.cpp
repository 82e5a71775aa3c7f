#include "kith/relations/bulk.hpp"

#include "rules.hpp"

namespace kith {

using detail::Index;

namespace {

constexpr detail::Traits one_to_one = detail::bit(Exclusive, Symmetric);

Result<std::vector<Index>> distinct_editable(const detail::State& state, std::span<const Entity> entities) {
    std::vector<Index> indexes;
    detail::IndexSet seen;
    for (const Entity entity : entities) {
        KITH_TRY(check_editable(state, entity));
        if (seen.insert(entity.index)) indexes.push_back(entity.index);
    }
    return indexes;
}

}  // namespace

Result<> destroy_each(World& world, std::span<const Entity> entities) {
    detail::State& state = detail::state_of(world);
    const auto roots = distinct_editable(state, entities);
    KITH_TRY(roots);
    return state.finished(destroy(state, *roots));
}

Result<> destroy_all(World& world, Id id) {
    KITH_TRY(check_pattern(detail::state_of(world), id));
    return destroy_each(world, world.owners(id));
}

Result<> remove_all(World& world, Id id) {
    detail::State& state = detail::state_of(world);
    KITH_TRY(check_pattern(state, id));
    std::vector<detail::Step> steps;
    for (const Entity owner : world.owners(id)) {
        each_match(state, owner.index, id, [&](const detail::Step& step) { steps.push_back(step); });
    }
    return state.finished(remove(state, steps));
}

Result<> relate_all(World& world, std::span<const Entity> sources, Entity relation, Entity target) {
    detail::State& state = detail::state_of(world);
    KITH_TRY(state.check_unlocked());
    KITH_TRY(check_alive(state, relation));
    KITH_TRY(check_alive(state, target));
    const auto indexes = distinct_editable(state, sources);
    KITH_TRY(indexes);

    std::vector<detail::Gain> plan;
    const auto plan_for = [&](Index source) -> std::span<const detail::Gain> {
        plan.clear();
        if (state.storage().has(source, relation.index, target.index)) return {};
        plan.push_back({{source, &state.storage().ensure_id(relation.index), target.index}});
        expand(state, plan);
        return plan;
    };
    std::vector<Index> adopted;
    for (const Index source : *indexes) {
        KITH_TRY(check_plan(state, plan_for(source)));
        for (const detail::Gain& gain : plan) {
            const detail::IdRecord& record = *gain.step.record;
            if (record.id == ChildOf.index) adopted.push_back(source);
            if (indexes->size() == 1 || (record.traits & one_to_one) != one_to_one) continue;
            return detail::refusal(ErrorCode::constraint, state.quoted(record.id, target.index),
                                   " can have only one source: the relation is Exclusive and Symmetric");
        }
    }
    KITH_TRY(check_names_apart(state, adopted, target.index));
    for (const Index source : *indexes) apply_plan(state, plan_for(source));
    return state.finished({});
}

}  // namespace kith
