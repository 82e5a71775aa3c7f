// Turning an inherited value into one of the entity's own.
#include "checked_edits.hpp"

namespace kith {

Result<> World::try_ensure(Entity entity, Id id) {
    const void* inherited = owns(entity, id) ? nullptr : get_raw(entity, id);
    if (!inherited) return try_add(entity, id);
    const Type& value_type = *type(id);
    if (!value_type.copyable()) {
        return detail::refusal(ErrorCode::type_mismatch, "cannot give ", state_->quoted(entity.index), " its own ",
                               state_->quoted(id.first.index, id.second.index), ": the value cannot be copied");
    }
    // A value that cannot be moved is in no table, so it stays where it is while the entity gains the id.
    return value_type.movable() ? try_set_raw(entity, id, inherited)
                                : put(entity, id, detail::Initializer::copying(inherited));
}

void* World::ensure_for_writing(Entity entity, Entity component) {
    if ((state_->traits(component.index) & detail::bit(Shared)) != 0) {
        fail(detail::refusal(ErrorCode::constraint, state_->quoted(component.index),
                             " is Shared, so it cannot be written in place: use ensure(entity, id), or set"));
    }
    if (!owns(entity, component)) ensure(entity, component);
    if (void* value = get_raw_mut(entity, component)) return value;
    fail(detail::refusal(ErrorCode::invalid, "an observer has taken away the ", state_->quoted(component.index),
                         " that ensure gave"));
}

}  // namespace kith
