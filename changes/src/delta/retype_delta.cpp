// How a delta follows the types of its world when a scope replaces them.
//
// At a release every delta must, as the code of its values is about to go. When a rebuilt type takes over, the steps of
// a history follow again, so that they can still be undone. A portable delta keeps the fields that it was made with.
#include <algorithm>

#include "delta/delta_data.hpp"

namespace kith::detail::changes {
namespace {

bool follows(const DeltaData& delta, const Retyping& retyping) {
    return retyping.purpose() == Retyping::Purpose::release || !delta.is_portable;
}

bool is_touched(const DeltaData& delta, const Retyping& retyping) {
    const auto changes_type = [&](Entity id, const Type* type) { return retyping.successor(id, type) != type; };
    const auto is_entity_touched = [&](const DeltaEntity& entity) {
        return changes_type(entity.handle, entity.before.type) || changes_type(entity.handle, entity.after.type);
    };
    const auto is_change_touched = [&](const IdChange& change) {
        return changes_type(change.id.first, change.before.value.type) ||
               changes_type(change.id.first, change.after.value.type);
    };
    return delta.store->has_objects_in(retyping) || std::ranges::any_of(delta.entities, is_entity_touched) ||
           std::ranges::any_of(delta.changes, is_change_touched);
}

}  // namespace

IdState retyped(IdState state, Id id, const Retyping& retyping, ValueStore& store) {
    const Type* type = retyping.successor(id.first, state.value.type);
    if (!state.is_owned || !type || (id.is_pair() && type->is_enum())) {
        state.value = {};
    } else if (!state.value) {
        state.value = store.make(*type);  // it was a tag
    } else {
        state.value = type->copyable() ? store.copy_as(*type, state.value) : store.rebuild_as(*type, state.value);
    }
    return state;
}

EntityState retyped(EntityState state, Entity entity, const Retyping& retyping) {
    if (state.exists) state.type = retyping.successor(entity, state.type);
    return state;
}

void DeltaData::each_value(const Retyping& retyping, ValueVisitor visit) const {
    if (!follows(*this, retyping)) return;
    for (const IdChange& change : changes) {
        for (const Value value : {change.before.value, change.after.value}) {
            if (retyping.replaces(value.type)) visit(*value.type, value.data);
        }
    }
}

// All goes to a new store, as the inverse of this delta shares the old one, and may have yet to follow.
void DeltaData::retype(const Retyping& retyping) {
    if (!follows(*this, retyping) || !is_touched(*this, retyping)) return;
    DeltaBuilder builder;
    builder.data.origin = origin;
    builder.data.is_portable = is_portable;
    builder.data.version = version;
    builder.values().hold_types_of(*store);
    for (DeltaEntity entity : entities) {
        for (const Side side : both_sides) entity[side] = retyped(entity[side], entity.handle, retyping);
        builder.add(entity);
    }
    for (IdChange change : changes) {
        for (const Side side : both_sides) change[side] = retyped(change[side], change.id, retyping, builder.values());
        builder.add(change);
    }
    for (const auto& [named, handle] : owners) builder.data.owners.emplace(retyping.successor(named), handle);
    *this = std::move(builder.data);
}

}  // namespace kith::detail::changes
