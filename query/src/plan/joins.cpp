// The islands of hash joins.
#include "plan/joins.hpp"

#include <algorithm>

namespace kith::detail::engine {
namespace {

// The slots through which a goal has to do with others, and which are not bound yet.
std::vector<Slot> open_slots(const SizedGoal& sized, const Estimate& estimate) {
    const Goal& goal = *sized.goal;
    std::vector<Slot> slots = goal.is<CandidatesGoal>() ? std::vector{goal.operands().source} : sized.slots;
    std::erase_if(slots,
                  [&](Slot slot) { return estimate.bound(slot) || std::ranges::count(goal.gives(), slot) != 0; });
    return slots;
}

}  // namespace

std::optional<std::size_t> side_to_build(const Progress& progress, const SizedGoal& sized) {
    const auto is_bound = [&](Slot slot) { return progress.estimate().bound(slot); };
    const auto varies = [&](Slot slot) { return progress.varies(slot); };
    const auto probes = [&](const std::vector<Slot>& probe, const std::vector<Slot>& build) {
        return std::ranges::all_of(probe, is_bound) && std::ranges::any_of(probe, varies) &&
               !std::ranges::all_of(build, is_bound) && std::ranges::none_of(build, varies);
    };
    const auto& [left, right] = sized.equated;
    if (probes(left, right)) return 1;
    if (probes(right, left)) return 0;
    return {};
}

void add_key(const Goal& equality, std::size_t built_side, JoinGoal& join) {
    std::array<Bound, 2> sides;
    if (const auto* member = equality.get_if<MemberGoal>()) {
        sides = {Bound{member->field, {ValueClass::entity}}, Bound{SlotRef{member->entity}, {ValueClass::entity}}};
    } else {
        sides = {equality.as<CompareGoal>().left, equality.as<CompareGoal>().right};
    }
    join.built.push_back(std::move(sides[built_side]));
    join.probed.push_back(std::move(sides[1 - built_side]));
}

std::vector<const SizedGoal*> island_of(const Progress& progress, const SizedGoal& equality, IslandExtent extent) {
    const Estimate& estimate = progress.estimate();
    std::vector<std::pair<const SizedGoal*, std::vector<Slot>>> unlinked;
    for (const SizedGoal* sized : progress.agenda()) {
        if (!progress.is_linked(*sized)) unlinked.emplace_back(sized, open_slots(*sized, estimate));
    }

    std::vector<bool> inside(estimate.domains.size());
    for (const Slot slot : open_slots(equality, estimate)) inside[slot] = true;
    const auto is_inside = [&](Slot slot) -> bool { return inside[slot]; };
    for (bool grew = true; std::exchange(grew, false);) {
        for (const auto& [sized, slots] : unlinked) {
            // The one goal that gives a derived slot is needed in any case.
            const bool joins = extent == IslandExtent::whole && !sized->goal->is<CompareGoal>()
                                   ? std::ranges::any_of(slots, is_inside)
                                   : is_inside(sized->goal->operands().out);
            if (!joins || std::ranges::all_of(slots, is_inside)) continue;
            for (const Slot slot : slots) inside[slot] = true;
            grew = true;
        }
    }

    std::vector<const SizedGoal*> island;
    for (const auto& [sized, slots] : unlinked) {
        if (!slots.empty() && std::ranges::all_of(slots, is_inside)) island.push_back(sized);
    }
    return island;
}

}  // namespace kith::detail::engine
