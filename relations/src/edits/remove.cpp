// Removing ids.
#include "rules.hpp"

namespace kith::detail {

void each_match(const State& state, Index entity, Id pattern, FunctionRef<void(const Step&)> visit) {
    const Storage& storage = state.storage();
    const auto visit_id = [&](Index first, Index second) { visit({entity, storage.id(first), second}); };
    if (pattern.first == Any) {
        storage.each_id(entity, [&](Index first, Index second) {
            if (pattern.second == Any ? second != 0 : second == pattern.second.index) visit_id(first, second);
        });
    } else if (pattern.second == Any) {
        for (const Link& link : state.targets(entity, pattern.first.index)) visit_id(pattern.first.index, link.entity);
    } else if (storage.has(entity, pattern.first.index, pattern.second.index)) {
        visit_id(pattern.first.index, pattern.second.index);
    }
}

void drop(State& state, const Step& step) {
    const bool mirrored = step.is_mirrored();
    state.announce_removal(step.entity, step.record->id, step.target);
    if (mirrored) state.announce_removal(step.target, step.record->id, step.entity);
    state.take(step.entity, *step.record, step.target);
    if (mirrored) state.take(step.target, *step.record, step.entity);
    if ((step.record->traits & bit(Cleanup)) != 0) reap(state, step.entity);
}

Result<> remove(State& state, std::span<const Step> steps) {
    if (steps.empty()) return {};
    KITH_TRY(state.check_unlocked());
    std::vector<Index> orphans;
    for (const Step& step : steps) {
        if (!is_builtin(Entity{step.record->id})) continue;
        KITH_TRY(check_loss(state, step));
        if (step.record->id == ChildOf.index && steps.size() > 1) orphans.push_back(step.entity);
    }
    if (!orphans.empty()) KITH_TRY(check_names_apart(state, orphans, 0));

    drop(state, steps[0]);
    for (const Step& step : steps.subspan(1)) {
        // An earlier step may have taken this one's mirror, or ended a lingering entity.
        const bool alive = state.storage().entities.occupied(step.entity);
        if (alive && state.storage().has(step.entity, step.record->id, step.target)) drop(state, step);
    }
    return {};
}

}  // namespace kith::detail
