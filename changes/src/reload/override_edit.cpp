#include "reload/override_edit.hpp"

#include "kith/relations/detail/blueprint.hpp"
#include "kith/relations/detail/rulebook.hpp"
#include "kith/relations/prefabs.hpp"
#include "reload/lineage.hpp"
#include "reload/parts.hpp"
#include "reload/recall.hpp"

namespace kith::detail::changes {
namespace {

bool has_prefab(const State& state, Entity entity) {
    return !state.targets(entity.index, IsA.index).empty() || prefabs::is_part(state, entity.index);
}

Result<> revert_or_remove(State& state, Entity entity, Id id) {
    return has_prefab(state, entity) ? revert(state.world(), entity, id) : state.world().try_remove(entity, id);
}

Result<> revert_value(State& state, Entity entity, Id id) {
    KITH_TRY(revert_or_remove(state, entity, id));
    return is_present(state, entity) ? state.world().try_add(entity, id) : Result<>{};
}

Result<> delete_part(State& state, const OverrideEdit& edit) {
    const Entity part = part_meant(state, edit);
    return part && prefabs::is_part(state, part.index) ? state.world().try_destroy(part) : Result<>{};
}

// Reverts the first of the entity's own overrides that is of this kind and passes the test.
Result<> revert_first(State& state, Entity entity, InstanceOverride::Kind kind,
                      FunctionRef<bool(const InstanceOverride&)> is_meant) {
    for (const InstanceOverride& difference : overrides_of(state.world(), entity)) {
        if (difference.kind == kind && difference.entity == entity && is_meant(difference))
            return revert(state.world(), difference);
    }
    return {};
}

Result<> restore_target(State& state, Entity entity, Entity relation) {
    if (!state.targets(entity.index, relation.index).empty()) return {};
    return revert_first(state, entity, InstanceOverride::Kind::removed,
                        [&](const InstanceOverride& lost) { return lost.id.is_pair() && lost.id.first == relation; });
}

// The reload has made the part already, for a record or a path, with only what the file gives it. So it gets the rest,
// and its parent gets back the pairs that point at it.
Result<> complete_part(State& state, Entity parent, Entity part) {
    LineageTest is_inside{state, [part](Index entity) { return entity == part.index; }};
    for (const InstanceOverride& lost : overrides_of(state.world(), parent)) {
        if (!is_present(state, lost.entity)) continue;
        if (lost.kind == InstanceOverride::Kind::deleted_part && is_inside.holds_for(lost.entity.index))
            KITH_TRY(revert(state.world(), lost));
        if (lost.kind != InstanceOverride::Kind::removed || !state.alive(lost.id.first)) continue;
        const Attachment at{lost.entity.index, lost.id.first.index, lost.id.second.index};
        const bool is_displaced = rulebook::ExclusiveRule::displaces({at, state.traits(at.first)}) &&
                                  !state.targets(at.entity, at.first).empty();
        if (!is_displaced && (is_inside.holds_for(at.entity) || is_inside.holds_for(at.second)))
            KITH_TRY(revert(state.world(), lost));
    }
    return {};
}

Result<> restore_part(State& state, const OverrideEdit& edit) {
    if (const Entity part = part_meant(state, edit); part && edit.lacked_part)
        return complete_part(state, edit.entity, part);
    return revert_first(state, edit.entity, InstanceOverride::Kind::deleted_part, [&](const InstanceOverride& lost) {
        if (edit.part_name.empty()) return lost.original == edit.original;
        return state.names().of(lost.original.index) == edit.part_name;
    });
}

}  // namespace

Entity part_meant(const State& state, const OverrideEdit& edit) {
    return edit.part_name.empty() ? copy_under(state, edit.entity.index, edit.original)
                                  : state.world().child(edit.entity, edit.part_name);
}

Result<> make_edit(State& state, const OverrideEdit& edit) {
    using Kind = OverrideEdit::Kind;
    World& world = state.world();
    const auto is_gone = [&](Entity entity) { return entity && !is_present(state, entity); };
    if (is_gone(edit.entity) || is_gone(edit.id.first) || is_gone(edit.id.second)) return {};
    switch (edit.kind) {
        case Kind::revert: return revert_or_remove(state, edit.entity, edit.id);
        case Kind::revert_value: return revert_value(state, edit.entity, edit.id);
        case Kind::restore_target: return restore_target(state, edit.entity, edit.id.first);
        case Kind::add: return world.try_add(edit.entity, edit.id);
        case Kind::remove: return world.try_remove(edit.entity, edit.id);
        case Kind::switch_off:
            return world.owns(edit.entity, edit.id) ? world.try_toggle(edit.entity, edit.id.first, false) : Result<>{};
        case Kind::revert_switch:
            if (!has_prefab(state, edit.entity)) return {};
            return revert(world, {InstanceOverride::Kind::toggled, edit.entity, edit.id});
        case Kind::delete_part: return delete_part(state, edit);
        case Kind::restore_part: return restore_part(state, edit);
    }
    return {};
}

}  // namespace kith::detail::changes
