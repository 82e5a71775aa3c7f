// Whether one edit is allowed.
#include <algorithm>
#include <set>

#include "checked_edits.hpp"

namespace kith::detail {
namespace {

KITH_NOINLINE Result<> check_declaration(const State& state, Attachment at) {
    const Index displaced = rulebook::ExclusiveRule::displaced(state, case_of(state, at));
    const Traits replaced = displaced != 0 ? trait_of(at.first, displaced) : 0;
    const Traits declared = trait_of(at.first, at.second);
    const Traits after = (state.traits(at.entity) & ~replaced) | declared;
    const Breach breach = rulebook::refuse_traits(LiveView{state}, at.entity, after, declared | replaced);
    return breach ? cannot_add(state, at, breach) : Result<>{};
}

// Why the id cannot come with a value, or without one; or null.
const char* refuse_value(const IdRecord& record, Index target, bool has_value) {
    if (!record.layout.type) return nullptr;
    const Type* type = record.value_type(target);
    if (has_value) return type ? nullptr : enum_pairs_are_bare;
    return type && !type->default_constructible() ? "its type has no default value" : nullptr;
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

KITH_NOINLINE Result<> check_name(const State& state, Index entity, Index parent, std::string_view name) {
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

KITH_NOINLINE Error cannot_add(const State& state, Attachment at, Breach breach) {
    return refusal(breach.code, "cannot add ", state.quoted(at.first, at.second), " to ", state.quoted(at.entity), ": ",
                   breach.why, breach.subject != 0 ? state.quoted(breach.subject) : "");
}

KITH_FLATTEN Result<> check_gain(State& state, Attachment at, const IdRecord& record, bool has_value) {
    if (const Breach breach = rulebook::refuse_adding(LiveView{state}, {at, record.traits})) {
        return cannot_add(state, at, breach);
    }
    if (const char* why = refuse_value(record, at.second, has_value)) return cannot_add(state, at, {why});
    if (is_trait(at.first)) return check_declaration(state, at);
    if (at.first == ChildOf.index && state.names().has(at.entity)) {
        return check_name(state, at.entity, at.second, state.names().of(at.entity));
    }
    return at.first == IsA.index ? check_instance(state, at.entity, at.second) : Result<>{};
}

Result<> check_loss(const State& state, Attachment at) {
    KITH_TRY(check_editable(state, state.handle(at.entity), state.handle(at.first, at.second)));
    if (at.first == ChildOf.index) return check_name(state, at.entity, 0, state.names().of(at.entity));
    Breach breach{at.first == Destroyed.index ? "it goes with the last Cleanup component" : nullptr};
    if (const Traits lost = trait_of(at.first, at.second)) {
        breach = rulebook::refuse_traits(LiveView{state}, at.entity, state.traits(at.entity) & ~lost, lost);
    }
    if (!breach) return {};
    return refusal(ErrorCode::constraint, "cannot remove ", state.quoted(at.first, at.second), " from ",
                   state.quoted(at.entity), ": ", breach.why);
}

}  // namespace kith::detail
