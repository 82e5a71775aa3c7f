// Adding ids, with all that their traits bring along.
#include <algorithm>
#include <array>
#include <set>

#include "checked_edits.hpp"
#include "kith/core/detail/failure.hpp"
#include "rules/planned_world.hpp"

namespace kith::detail {
namespace {

using rulebook::ExclusiveRule;
using rulebook::SymmetricRule;

// A copy of the value at the other end of a symmetric pair, if it is there.
Initializer mirrored_value(const State& state, Attachment at) {
    const void* value = SymmetricRule::is_mirrored(case_of(state, at)) ? state.value(at.reversed()) : nullptr;
    return value ? Initializer::copying(value) : Initializer{};
}

void drop_displaced(State& state, Attachment at) {
    if (const Index old = ExclusiveRule::displaced(state, case_of(state, at))) drop(state, {at.entity, at.first, old});
}

KITH_NOINLINE Result<> gain_all(State& state, Index entity, std::span<const Addition> additions) {
    const Scratch<std::vector<Addition>> planned{state.scratch()};
    std::vector<Addition>& plan = *planned;
    plan.assign(additions.begin(), additions.end());
    for (Addition& addition : plan) addition.entity = entity;
    complete(state, plan);
    drop_owned(state, plan);
    KITH_TRY(check_plan(state, plan));
    state.atomically([&] { apply_plan(state, plan); });
    return {};
}

KITH_NOINLINE Result<> replace(State& state, Attachment at, const IdRecord& record, const Initializer& value) {
    if (!value || !record.layout.type) return {};
    const Type* type = record.value_type(at.second);
    if (!type) {
        return refusal(ErrorCode::constraint, "cannot set ", state.quoted(at.first, at.second), ": ",
                       enum_pairs_are_bare);
    }
    KITH_TRY(state.check_whole());
    if (state.storage().is_in_flux()) KITH_TRY(state.check_unlocked());
    const bool is_structural =
        (!at.is_pair() && record.layout.shared) || (!type->movable() && state.journal().is_open());
    if (is_structural || state.needs(at.first, attention::observed_set | attention::observed_edit)) {
        KITH_TRY(state.check_unlocked());
    }
    if (!SymmetricRule::is_mirrored({at, record.traits})) {
        state.overwrite(at, value);
    } else if (type->trivial()) {
        state.overwrite(at, value);
        state.overwrite(at.reversed(), mirrored_value(state, at.reversed()));
    } else {
        // Both values are made before either end changes, as making one may throw.
        HeldValue own{*type, value};
        HeldValue other{*type, Initializer::copying(own.get())};
        state.overwrite(at, own.moving());
        state.overwrite(at.reversed(), other.moving());
    }
    return {};
}

// A parent and a base that arrive together must not put an instance inside its own prefab.
Result<> check_placement(const State& state, std::span<const Addition> plan) {
    for (const Addition& parent : plan) {
        for (const Addition& base : parent.first == ChildOf.index ? plan : std::span<const Addition>{}) {
            if (base.first == IsA.index && base.entity == parent.entity)
                KITH_TRY(check_outside(state, parent.second, base.second));
        }
    }
    return {};
}

// Each addition has been checked against the world. This checks them against each other.
KITH_NOINLINE Result<> check_together(const State& state, std::span<const Addition> plan) {
    const PlannedWorld outcome{state, {plan.begin(), plan.end()}};
    if (const auto twice = std::ranges::adjacent_find(outcome.additions()); twice != outcome.additions().end()) {
        return refusal(ErrorCode::invalid, state.quoted(twice->first), " is given twice");
    }
    Traits declared = 0;  // only a spawn gives several, and to one entity
    for (const Attachment at : outcome.additions()) {
        declared |= trait_of(at.first, at.second);
        if (Breach breach = rulebook::refuse_outcome(outcome, case_of(state, at))) {
            if (breach.code == ErrorCode::constraint)
                breach.code = ErrorCode::invalid;  // the request contradicts itself
            return cannot_add(state, at, breach);
        }
    }
    if (const char* why = trait_conflict(declared, nullptr)) return refusal(ErrorCode::constraint, why);
    return check_placement(state, plan);
}

// A spawn whose ids have traits goes by the rules of each. A refusal leaves only a used generation behind.
KITH_NOINLINE Result<> spawn_by_rules(State& state, std::span<const Addition> additions, Index& entity) {
    Result<> result;
    state.atomically([&] {
        entity = state.create();
        result = gain_all(state, entity, additions);
        if (!result) state.erase(entity);
    });
    return result;
}

}  // namespace

void complete(const State& state, std::vector<Addition>& plan) {
    constexpr std::size_t most_scanned = 16;
    std::set<std::tuple<Index, Index, Index>> indexed;  // the additions past those
    const auto is_new = [&](Attachment at) {
        const auto scanned = std::span{plan}.first(std::min(plan.size(), most_scanned));
        if (std::ranges::any_of(scanned, [&](Attachment known) { return known == at; })) return false;
        return plan.size() < most_scanned || indexed.emplace(at.entity, at.first, at.second).second;
    };
    for (std::size_t i = most_scanned; i < plan.size(); ++i)
        indexed.emplace(plan[i].entity, plan[i].first, plan[i].second);
    for (std::size_t i = 0; i < plan.size(); ++i) {  // NOLINT(modernize-loop-convert): the plan grows as it is read
        rulebook::bring_along(state, case_of(state, plan[i]), [&](Attachment companion) {
            if (is_new(companion)) plan.push_back({companion});
        });
    }
}

void drop_owned(const State& state, std::vector<Addition>& plan) {
    std::erase_if(plan, [&](const Addition& addition) { return state.owns(addition); });
}

Result<> check_plan(State& state, std::span<const Addition> plan) {
    const auto is_mirror_of_first = [&](const Addition& addition) {
        return addition == plan[0].reversed() && SymmetricRule::is_mirrored(case_of(state, addition));
    };
    for (const Addition& addition : plan) {
        const IdRecord& record = state.record(addition.first);
        const bool has_value = addition.value || (is_mirror_of_first(addition) && record.pair_type());
        KITH_TRY(check_gain(state, addition, record, has_value));
    }
    const bool is_one_pair = plan.size() < 2 || (plan.size() == 2 && is_mirror_of_first(plan[1]));
    return is_one_pair ? Result<>{} : check_together(state, plan);
}

// Every replaced pair goes first, so that observers of removals see no half-made pair; instances are filled in last,
// so that what was asked for wins over the base's.
void apply_plan(State& state, std::span<const Addition> plan) {
    for (const Addition& addition : plan) drop_displaced(state, addition);
    for (const Addition& addition : plan) {
        state.insert(addition, addition.value ? addition.value : mirrored_value(state, addition));
    }
    for (const Addition& addition : plan) {
        if (addition.first == IsA.index) instantiate(state, addition.entity, addition.second);
    }
}

Result<> put(State& state, Entity entity, Id id, const Initializer& value) {
    const Attachment at{entity.index, id.first.index, id.second.index};
    if (id.is_pair()) state.storage().prefetch_link(at.entity, at.first, at.second);
    KITH_TRY(check_editable(state, entity, id));
    KITH_TRY(check_id(state, id));
    const IdRecord* known = state.storage().id(at.first);
    if (known && state.storage().has(at.entity, *known, at.second)) return replace(state, at, *known, value);
    KITH_TRY(state.check_unlocked());
    const IdRecord& record = known ? *known : state.record(at.first);
    if ((record.traits & rulebook::traits_with_company) != 0)
        return gain_all(state, at.entity, std::array{Addition{at, value}});
    KITH_TRY(check_gain(state, at, record, static_cast<bool>(value)));

    const bool displaces = ExclusiveRule::displaces({at, record.traits}) && record.relation &&
                           !record.relation->targets(at.entity).empty();
    if (displaces && state.retarget(at, record)) return {};
    if (id.first == IsA && !record.layout.partitioned && !state.needs(at.first, attention::to_note_gain)) {
        // Nobody hears of the pair, so taking it off again is all the journal that an instance of one row needs.
        state.insert(at, record, value);
        OnFailure failure{[&] { state.take(at); }};
        if (!instantiate_row(state, at.entity, at.second))
            state.atomically([&] { instantiate(state, at.entity, at.second); });
        failure.succeed();
    } else if (displaces || id.first == IsA) {
        const Addition addition{at, value};
        state.atomically([&] { apply_plan(state, {&addition, 1}); });
    } else {
        state.insert(at, record, value);
    }
    return {};
}

bool is_unruled(State& state, const Addition& addition) {
    const IdRecord& record = state.record(addition.first);
    const bool has_value = addition.value || !record.layout.type || record.layout.type->default_constructible();
    return !addition.is_pair() && (record.attention & attention::rules) == 0 && has_value &&
           !state.lingers(addition.first);
}

Result<> spawn(State& state, std::span<const Addition> additions, Index& entity) {
    KITH_TRY(state.check_unlocked());
    constexpr std::size_t most_compared = 16;
    bool unruled = additions.size() <= most_compared;
    for (std::size_t i = 0; unruled && i < additions.size(); ++i) {
        const bool repeats = std::ranges::count(additions.first(i), additions[i].first, &Addition::first) != 0;
        unruled = is_unruled(state, additions[i]) && !repeats;
    }
    if (!unruled) return spawn_by_rules(state, additions, entity);
    entity = state.create(additions);
    return {};
}

}  // namespace kith::detail
