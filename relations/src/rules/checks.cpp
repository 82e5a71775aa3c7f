// Whether one edit is allowed.
#include <algorithm>
#include <set>

#include "rules.hpp"

namespace kith::detail {
namespace {

KITH_NOINLINE Error cannot_add(const State& state, const Step& step, std::string_view why,
                               ErrorCode code = ErrorCode::constraint) {
    return refusal(code, "cannot add ", state.quoted(step.record->id, step.target), " to ", state.quoted(step.entity),
                   ": ", why);
}

// ---- Declaring traits ----

// Why an entity's traits cannot become `after`, or an empty string. `changed` are those declared or withdrawn.
std::string refuse_traits(const State& state, Index entity, Traits after, Traits changed) {
    if ((changed & fixed_in_use) != 0 && state.storage().in_use(entity)) return "its traits are fixed, as it is in use";
    const Traits gained = after & changed;
    if ((gained & bit(Final)) != 0 && !state.sources(entity, IsA.index).empty()) return "it is already a base";
    bool is_target = false;
    state.storage().each_relation(entity, [&](const IdRecord& record) {
        is_target = is_target || (!is_builtin(Entity{record.id}) && !record.relation->sources(entity).empty());
    });
    if ((gained & bit(Relationship)) != 0 && is_target) return "it is already a target";
    return trait_conflict(after, state.storage().type(entity));
}

KITH_NOINLINE Result<> check_declaration(const State& state, const Step& step) {
    const Index first = step.record->id;
    Traits replaced = 0;
    if ((step.record->traits & bit(Exclusive)) != 0) {
        for (const Link& old : state.targets(step.entity, first)) replaced |= trait_of(first, old.entity);
    }
    const Traits declared = trait_of(first, step.target);
    const Traits after = (state.traits(step.entity) & ~replaced) | declared;
    const std::string why = refuse_traits(state, step.entity, after, declared | replaced);
    return why.empty() ? Result<>{} : cannot_add(state, step, why);
}

// ---- Obeying traits ----

KITH_NOINLINE Result<> check_one_of(const State& state, const Step& step) {
    const Index relation = step.record->id;
    const Index parent = state.parent(step.target);
    const bool own_child = parent == relation && state.storage().has(relation, OneOf.index);
    if (own_child || (parent != 0 && state.storage().has(relation, OneOf.index, parent))) return {};
    const auto named = state.targets(relation, OneOf.index);
    const Index wanted = named.empty() ? relation : named[0].entity;
    return cannot_add(state, step, "the relation is OneOf, so the target must be a child of " + state.quoted(wanted));
}

Result<> check_pair(const State& state, const Step& step) {
    const IdRecord& record = *step.record;
    if ((record.traits & bit(OneOf)) != 0) KITH_TRY(check_one_of(state, step));
    if (!is_builtin(Entity{record.id}) && (state.traits(step.target) & bit(Relationship)) != 0) {
        return cannot_add(state, step, "a Relationship cannot be a target");
    }
    if ((record.traits & no_cycles) != 0 && closes_cycle(record, step.entity, step.target)) {
        return cannot_add(state, step, "that would close a cycle, and the relation is acyclic", ErrorCode::cycle);
    }
    if (record.id == ChildOf.index) {
        KITH_TRY(check_parent(state, step.target));
        return check_name(state, step.entity, step.target, state.names().of(step.entity));
    }
    if (record.id != IsA.index) return {};
    if ((state.traits(step.target) & bit(Final)) != 0) return cannot_add(state, step, "the base is Final");
    return check_instance(state, step.entity, step.target);
}

// Why the id cannot be used in this way at all, or null.
const char* misuse(const State& state, const Step& step, bool has_value) {
    const IdRecord& record = *step.record;
    if (is_builtin(Entity{step.entity})) return "built-in entities cannot be edited";
    if (record.id == Destroyed.index) return "only destroy adds it";
    if (const char* why = misuse_of(record.traits, step.entity, record.id, step.target)) return why;
    if (state.has_cleanup &&
        (state.lingers(step.entity) || state.lingers(record.id) || (step.target != 0 && state.lingers(step.target)))) {
        return "one of them has been destroyed";
    }
    const Type* type = step.target != 0 ? record.pair_type() : record.layout.type;
    if (has_value && !type && record.layout.type) return enum_pairs_are_bare;
    return !has_value && type && !type->default_constructible() ? "its type has no default value" : nullptr;
}

}  // namespace

Error make_refusal(ErrorCode code, std::initializer_list<std::string_view> parts) {
    Error error{code};
    for (const std::string_view part : parts) error.message += part;
    return error;
}

Result<> refuse_entity(const State& state, Entity entity) {
    if (state.alive(entity)) {
        return refusal(ErrorCode::constraint, state.quoted(entity.index), " is built in, and cannot be edited");
    }
    if (entity == Any) return refusal(ErrorCode::invalid, "a wildcard cannot be used here");
    if (entity.index <= Any.index) return refusal(ErrorCode::dead_entity, "the entity is null");
    return refusal(ErrorCode::dead_entity, "entity ", std::to_string(entity.index), " of generation ",
                   std::to_string(entity.generation), " is not alive in this world");
}

Result<> check_pattern(const State& state, Id id) {
    if (id.first != Any) KITH_TRY(check_alive(state, id.first));
    return id.is_pair() && id.second != Any ? check_alive(state, id.second) : Result<>{};
}

Result<> check_parent(const State& state, Index parent) {
    if (!is_builtin(Entity{parent}) && !state.lingers(parent)) return {};
    return refusal(ErrorCode::constraint, state.quoted(parent), " cannot have children: it is ",
                   state.lingers(parent) ? "destroyed" : "built in");
}

Result<> check_name(const State& state, Index entity, Index parent, std::string_view name) {
    const Index sibling = name.empty() ? 0 : state.names().find(parent, name);
    if (sibling == 0 || sibling == entity) return {};
    return refusal(ErrorCode::name_clash, state.quoted(entity), " would take the path of ", state.quoted(sibling));
}

Result<> check_names_apart(const State& state, std::span<const Index> entities, Index parent) {
    std::set<std::string_view> taken;
    for (const Index entity : entities) {
        if (const std::string_view name = state.names().of(entity); !name.empty() && !taken.insert(name).second) {
            return refusal(ErrorCode::name_clash, "two entities would be named '", name, "' under ",
                           parent == 0 ? "the root" : state.quoted(parent));
        }
    }
    return {};
}

Result<> check_gain(const State& state, const Step& step, bool has_value) {
    if (const char* why = misuse(state, step, has_value)) return cannot_add(state, step, why);
    if (is_trait(step.record->id)) return check_declaration(state, step);
    return step.target != 0 ? check_pair(state, step) : Result<>{};
}

Result<> check_loss(const State& state, const Step& step) {
    const Index first = step.record->id;
    if (is_builtin(Entity{step.entity})) return refuse_entity(state, state.handle(step.entity));
    if (first == ChildOf.index) return check_name(state, step.entity, 0, state.names().of(step.entity));
    std::string why = first == Destroyed.index ? "it goes with the last Cleanup component" : "";
    if (const Traits lost = trait_of(first, step.target)) {
        why = refuse_traits(state, step.entity, state.traits(step.entity) & ~lost, lost);
    }
    if (why.empty()) return {};
    return refusal(ErrorCode::constraint, "cannot remove ", state.quoted(first, step.target), " from ",
                   state.quoted(step.entity), ": ", why);
}

}  // namespace kith::detail
