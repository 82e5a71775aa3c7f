// Adding ids, with all that their traits bring along.
#include <algorithm>
#include <array>

#include "rules.hpp"

namespace kith::detail {
namespace {

bool has_trait(const Step& step, Traits traits) { return (step.record->traits & traits) != 0; }

bool is_owned(const State& state, const Step& step) {
    return state.storage().has(step.entity, step.record->id, step.target);
}

// A copy of the value at the other end of a symmetric pair, if it is there.
Initializer mirrored_value(const State& state, const Step& step) {
    const void* value = step.is_mirrored() ? state.storage().value(step.target, step.record->id, step.entity) : nullptr;
    return value ? Initializer::copying(value) : Initializer{};
}

// Removes the pair that a new one of an exclusive relation replaces.
inline void make_room(State& state, const Step& step) {
    if (step.target == 0 || !has_trait(step, bit(Exclusive)) || !step.record->relation) return;
    if (const Index old = step.record->relation->target(step.entity)) drop(state, {step.entity, step.record, old});
}

// Whether the step replaces an exclusive pair that has no value, no table of its own and no observer.
inline bool changes_target_only(const State& state, const Step& step) {
    const IdRecord& record = *step.record;
    return step.target != 0 && (record.traits & bit(Exclusive, Partition)) == bit(Exclusive) && record.relation &&
           !record.relation->values && record.relation->target(step.entity) != 0 && !state.observers.watches(record.id);
}

KITH_NOINLINE Result<> gain_all(State& state, std::vector<Gain> plan) {
    expand(state, plan);
    KITH_TRY(check_plan(state, plan));
    apply_plan(state, plan);
    return {};
}

KITH_NOINLINE Result<> replace(State& state, const Step& step, const Initializer& value) {
    if (!value || !step.record->layout.type) return {};
    if (!state.storage().type(step.record->id, step.target)) {
        return refusal(ErrorCode::constraint, "cannot set ", state.quoted(step.record->id, step.target), ": ",
                       enum_pairs_are_bare);
    }
    if ((step.target == 0 && step.record->layout.shared) || state.observers.watches(step.record->id)) {
        KITH_TRY(state.check_unlocked());
    }
    state.overwrite(step.entity, *step.record, step.target, value);
    if (step.is_mirrored())
        state.overwrite(step.target, *step.record, step.entity, mirrored_value(state, step.mirror()));
    return {};
}

// A parent and a base that arrive together must not put an instance inside its own prefab.
Result<> check_placement(const State& state, const Step& parent, const Step& base) {
    if (parent.record->id != ChildOf.index || base.record->id != IsA.index || parent.entity != base.entity) return {};
    return check_outside(state, parent.target, base.target);
}

// Each step has been checked against the world. This checks one against the steps before it.
Result<> check_beside(const State& state, const Step& step, std::span<const Gain> earlier) {
    Traits declared = trait_of(step.record->id, step.target);
    for (const auto& [other, value] : earlier) {
        if (other.entity == step.entity) declared |= trait_of(other.record->id, other.target);
        KITH_TRY(check_placement(state, step, other));
        KITH_TRY(check_placement(state, other, step));
        if (other.record != step.record) continue;
        const bool both_pairs = other.target != 0 && step.target != 0;
        if (other == step || (both_pairs && other.entity == step.entity && has_trait(step, bit(Exclusive)))) {
            return refusal(ErrorCode::invalid, state.quoted(step.record->id), " is given twice");
        }
        if (other == step.mirror() && has_trait(step, no_cycles)) {
            return refusal(ErrorCode::cycle, "a symmetric pair would bring a cycle of ", state.quoted(step.record->id));
        }
    }
    const std::string why = is_trait(step.record->id) ? trait_conflict(declared, nullptr) : "";
    return why.empty() ? Result<>{} : refusal(ErrorCode::constraint, why);
}

// A spawn whose ids have traits goes by the rules of each. A refusal leaves only a used generation behind.
Result<Index> spawn_by_rules(State& state, std::span<const Addition> additions) {
    for (const Addition& addition : additions) KITH_TRY(check_id(state, addition.id));
    const Index entity = state.create();
    std::vector<Gain> plan;
    for (const auto& [id, value] : additions) {
        plan.push_back({{entity, &state.storage().ensure_id(id.first.index), id.second.index}, value});
    }
    if (const Result<> gained = gain_all(state, std::move(plan)); !gained) {
        state.storage().erase(entity);
        return gained.error();
    }
    return entity;
}

}  // namespace

void expand(State& state, std::vector<Gain>& plan) {
    const auto include = [&](const Step& step) {
        if (std::ranges::find(plan, step, &Gain::step) == plan.end()) plan.push_back({step});
    };
    for (std::size_t i = 0; i < plan.size(); ++i) {  // NOLINT(modernize-loop-convert): the plan grows as it is read
        const Step step = plan[i].step;
        if (step.is_mirrored()) include(step.mirror());
        for (const Link& companion : state.targets(step.record->id, With.index)) {
            include({step.entity, &state.storage().ensure_id(companion.entity), step.target});
        }
    }
    std::erase_if(plan, [&](const Gain& gain) { return is_owned(state, gain.step); });
}

Result<> check_plan(const State& state, std::span<const Gain> plan) {
    for (std::size_t i = 0; i < plan.size(); ++i) {
        const auto& [step, value] = plan[i];
        const bool copies_mirror =
            i != 0 && step.is_mirrored() && plan[0].step == step.mirror() && step.record->pair_type();
        KITH_TRY(check_gain(state, step, value || copies_mirror));
        if (i != 0) KITH_TRY(check_beside(state, step, plan.first(i)));
    }
    return {};
}

// Every replaced pair goes first, so that observers of removals see no half-made pair; instances are filled in last,
// so that what was asked for wins over the base's.
void apply_plan(State& state, std::span<const Gain> plan) {
    for (const Gain& gain : plan) make_room(state, gain.step);
    for (const auto& [step, value] : plan) {
        state.insert(step.entity, *step.record, step.target, value ? value : mirrored_value(state, step));
    }
    for (const auto& [step, value] : plan) {
        if (step.record->id == IsA.index) instantiate(state, step.entity, step.target);
    }
}

Result<> put(State& state, Entity entity, Id id, const Initializer& value) {
    if (id.is_pair()) state.storage().prefetch_link(entity.index, id.first.index, id.second.index);
    KITH_TRY(check_editable(state, entity));
    KITH_TRY(check_id(state, id));
    IdRecord* record = state.storage().id(id.first.index);
    if (record && state.storage().has(entity.index, *record, id.second.index)) {
        return replace(state, {entity.index, record, id.second.index}, value);
    }
    KITH_TRY(state.check_unlocked());
    const Gain gain{{entity.index, record ? record : &state.storage().ensure_id(id.first.index), id.second.index},
                    value};
    if (has_trait(gain.step, bit(With, Symmetric))) return gain_all(state, {gain});
    KITH_TRY(check_gain(state, gain.step, static_cast<bool>(value)));
    if (changes_target_only(state, gain.step)) {
        state.retarget(entity.index, *gain.step.record, id.second.index);
        return {};
    }
    make_room(state, gain.step);
    state.insert(entity.index, *gain.step.record, id.second.index, value);
    if (id.first == IsA) instantiate(state, entity.index, id.second.index);
    return {};
}

Result<> spawn(State& state, std::span<const Addition> additions, Index& entity) {
    KITH_TRY(state.check_unlocked());
    std::array<Item, 16> items;
    bool unruled = additions.size() <= items.size();
    for (std::size_t i = 0; unruled && i < additions.size(); ++i) {
        const auto& [id, value] = additions[i];
        IdRecord* record = state.alive(id.first) && !id.is_pair() ? state.storage().id(id.first.index) : nullptr;
        const auto repeats = [&](const Item& item) { return item.record == record; };
        unruled = record && is_unruled(*record, value) && std::none_of(items.begin(), items.begin() + i, repeats);
        items[i] = {record, 0, value};
    }
    if (unruled) return entity = state.create({items.data(), additions.size()}), Result<>{};
    const Result<Index> spawned = spawn_by_rules(state, additions);
    KITH_TRY(spawned);
    entity = *spawned;
    return {};
}

}  // namespace kith::detail
