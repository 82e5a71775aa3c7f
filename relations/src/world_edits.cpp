// A world's edits: each hands over to the rules, then finishes.
#include <algorithm>

#include "checked_edits.hpp"
#include "kith/relations/world.hpp"

namespace kith {

using detail::Attachment;
using detail::Index;
using detail::refusal;

Entity World::register_type(const detail::NativeType& native, std::string_view path) {
    return check(try_register_type(native, path));
}

Entity World::register_to_describe(const detail::NativeType& native, std::string_view path) {
    const Entity entity = check(state_->register_type(native, path, detail::State::Description::may_follow));
    if (!state_->locked()) state_->finish();
    return entity;
}

Result<Entity> World::try_register_type(const detail::NativeType& native, std::string_view path) {
    if (const Entity known = path.empty() ? type_slots_.find(native) : Entity{}) return known;
    Result<Entity> entity = state_->register_type(native, path);
    if (entity && !state_->locked()) state_->finish();
    return entity;
}

Result<EntityRef> World::define(std::string_view path, const TypeSpec& spec) {
    KITH_TRY(state_->check_unlocked());
    const Result<detail::Path> parsed = detail::parse_path(path);
    KITH_TRY(parsed);
    const Result<Type*> made = state_->types().define(spec, [&](Entity entity) { return type(entity); });
    KITH_TRY(made);
    Entity handle;
    const auto give_type = [&]() -> Result<> {
        const Result<Index> entity = state_->find_or_create(*parsed);
        KITH_TRY(entity);
        handle = state_->handle(*entity);
        KITH_TRY(check_parent(*state_, *entity));
        if (type(handle) || state_->registration(handle) || state_->storage().in_use(*entity)) {
            return refusal(ErrorCode::constraint, state_->quoted(*entity),
                           " already has a type, or is in use as a tag");
        }
        detail::TypeRegistry::bind(**made, handle);
        state_->set_type(*entity, **made);
        state_->create_constants(*entity, **made);
        return {};
    };
    Result<> given;
    state_->atomically([&] { given = give_type(); });
    KITH_TRY(given);
    state_->finish();
    return ref(handle);
}

Entity World::spawn_with(const detail::Addition* additions, std::size_t count) {
    Index index = 0;
    check(detail::spawn(*state_, {additions, count}, index));
    const Entity entity = state_->handle(index);
    state_->finish();
    return entity;
}

std::vector<Entity> World::spawn_copies(std::size_t count, std::span<const detail::Addition> additions) {
    std::vector<Entity> entities;
    entities.reserve(count);
    // With observers each spawn is an edit of its own, as their commands run before the next.
    const auto is_observed = [&](const detail::Addition& addition) {
        return state_->needs(addition.first, detail::attention::observed_gain | detail::attention::rules);
    };
    if (std::ranges::any_of(additions, is_observed) || state_->all_need(detail::attention::observed_create) ||
        state_->locked()) {
        while (entities.size() < count) entities.push_back(spawn_with(additions.data(), additions.size()));
        return entities;
    }
    state_->atomically([&] {
        for (Index index = 0; entities.size() < count; entities.push_back(state_->handle(index))) {
            check(detail::spawn(*state_, additions, index));
        }
    });
    state_->finish();
    return entities;
}

Result<EntityRef> World::try_spawn(std::span<const Id> ids) {
    std::vector<detail::Addition> additions;
    additions.reserve(ids.size());
    KITH_TRY(state_->check_unlocked());
    for (const Id id : ids) {
        KITH_TRY(check_id(*state_, id));
        additions.push_back({{0, id.first.index, id.second.index}});
    }
    Index index = 0;
    KITH_TRY(detail::spawn(*state_, additions, index));
    const Entity entity = state_->handle(index);
    state_->finish();
    return ref(entity);
}

EntityRef World::entity(std::string_view path) { return check(try_entity(path)); }

Result<EntityRef> World::try_entity(std::string_view path) {
    const Result<detail::Path> parsed = detail::parse_path(path);
    KITH_TRY(parsed);
    const Result<Index> index = state_->find_or_create(*parsed);
    KITH_TRY(index);
    const Entity entity = state_->handle(*index);
    KITH_TRY(state_->finished({}));
    return ref(entity);
}

EntityRef World::prefab(std::string_view path) { return entity(path).add(Prefab); }

Result<> World::destroy_by_rules(Entity entity) {
    KITH_TRY(check_editable(*state_, entity));
    return state_->finished(detail::destroy(*state_, {&entity.index, 1}));
}

Result<> World::put(Entity entity, Id id, const detail::Initializer& value) {
    if (value) note_access(id.first, true);
    return state_->finished(detail::put(*state_, entity, id, value));
}

Result<> World::put_typed(Entity entity, const detail::NativeType& native, const Entity* target,
                          const detail::Initializer& value) {
    KITH_TRY(check_editable(*state_, entity));
    const Result<Entity> first = try_register_type(native, {});
    KITH_TRY(first);
    return put(entity, target ? Id{*first, *target} : Id{*first}, value);
}

Result<> World::try_set_raw(Entity entity, Id id, const void* value) {
    KITH_TRY(check_id(*state_, id));
    const Type* value_type = type(id);
    if (!value_type || !value_type->copyable() || !value_type->movable() || !value) {
        return refusal(ErrorCode::type_mismatch, state_->quoted(id.first.index, id.second.index),
                       value ? " has no value that can be copied" : " was given a null value");
    }
    // The value may be in a table that is about to grow.
    detail::ValueRoom room;
    const detail::HeldValue copy{*value_type, detail::Initializer::copying(value), room.bytes};
    return put(entity, id, copy.moving());
}

Result<> World::try_remove(Entity entity, Id id) {
    KITH_TRY(check_editable(*state_, entity, id));
    if (id.first == unregistered) return {};
    if (id.first != Any && id.second != Any) {
        KITH_TRY(check_id(*state_, id));
        const Attachment at{entity.index, id.first.index, id.second.index};
        return state_->owns(at) ? state_->finished(detail::remove(*state_, {&at, 1})) : Result<>{};
    }
    KITH_TRY(check_pattern(*state_, id));
    if (!detail::owns_match(*state_, entity.index, id)) return {};
    KITH_TRY(state_->check_unlocked());
    const detail::Scratch<std::vector<Attachment>> matches{state_->scratch()};
    each_match(*state_, entity.index, id, [&](Attachment at) { matches->push_back(at); });
    return state_->finished(detail::remove(*state_, *matches));
}

Result<> World::try_toggle(Entity entity, Entity id, bool on) {
    KITH_TRY(check_editable(*state_, entity));
    if (id == unregistered) return refusal(ErrorCode::constraint, "cannot toggle a type that is not registered");
    KITH_TRY(check_alive(*state_, id));
    const detail::Column* column = state_->storage().table_of(entity.index).find(id.index);
    if (!column || !column->enabled) {
        const bool can_toggle = (state_->traits(id.index) & detail::bit(CanToggle)) != 0;
        return refusal(ErrorCode::constraint, "cannot toggle ", state_->quoted(id.index), " on ",
                       state_->quoted(entity.index),
                       can_toggle ? ", which does not own it" : ": it lacks the CanToggle trait");
    }
    if (column->enabled->test(state_->storage().row_of(entity.index)) == on) return {};
    KITH_TRY(state_->check_whole());
    if (state_->runs_systems() || state_->needs(id.index, detail::attention::observed_edit))
        KITH_TRY(state_->check_unlocked());
    state_->toggle(entity.index, id.index, on);
    return state_->finished({});
}

Result<> World::try_set_order(Entity target, Entity relation, std::span<const Entity> order) {
    KITH_TRY(state_->check_unlocked());
    KITH_TRY(check_editable(*state_, target));
    KITH_TRY(check_alive(*state_, relation));
    std::vector<Index> indexes;
    detail::IndexSet seen;
    for (const Entity source : order) {
        if (owns(source, {relation, target}) && seen.insert(source.index)) indexes.push_back(source.index);
    }
    if (indexes.size() != order.size() || order.size() != sources(target, relation).size()) {
        return refusal(ErrorCode::invalid, "the order must list each entity that has ",
                       state_->quoted(relation.index, target.index), " once, and no other");
    }
    Result<> ordered;
    state_->atomically([&] {
        ordered = detail::put(*state_, target, Ordered, {});
        if (ordered) state_->reorder(target.index, relation.index, indexes);
    });
    return state_->finished(ordered);
}

Result<> World::try_set_name(Entity entity, std::string_view name) {
    KITH_TRY(state_->check_unlocked());
    KITH_TRY(check_editable(*state_, entity));
    if (!detail::is_utf8(name)) return refusal(ErrorCode::invalid, "a name must be UTF-8");
    if (state_->lingers(entity.index)) return refusal(ErrorCode::dead_entity, "the entity has been destroyed");
    KITH_TRY(check_name(*state_, entity.index, state_->parent(entity.index), name));
    state_->rename(entity.index, std::string{name});
    return {};
}

ObserverId World::observe(Trigger trigger, Id id, Callback<void(const Event&)> callback, ObserveOptions options) {
    if (state_->runs_systems()) check(state_->check_unlocked());
    check(check_pattern(*state_, id));
    if (options.entity) check(check_alive(*state_, options.entity));
    if (trigger > detail::after_create) fail(refusal(ErrorCode::invalid, "there is no such trigger"));
    if (!callback) fail(refusal(ErrorCode::invalid, "an observer needs a callback"));
    return state_->observe(trigger, id, std::move(callback), options);
}

void World::unobserve(ObserverId observer) {
    if (state_->runs_systems()) check(state_->check_unlocked());
    state_->unobserve(observer);
}

void World::emit_raw(Entity entity, Entity event, const void* payload, EmitOptions options) {
    check(state_->check_unlocked());
    check(check_alive(*state_, entity));
    check(check_id(*state_, detail::id_of(event, options.up)));
    if (!options.up) {
        state_->notify(Trigger::event, entity, event, payload);
        return state_->finish();
    }
    const detail::Scratch<detail::ListedSet> route{state_->scratch()};
    route->insert(entity.index);
    for (std::size_t next = 0; next < route->list().size();) {  // it grows meanwhile
        const Index reached = route->list()[next++];
        if (state_->notify(Trigger::event, state_->handle(reached), event, payload, entity)) continue;
        for (const detail::Link& above : state_->targets(reached, options.up.index)) route->insert(above.entity);
    }
    state_->finish();
}

}  // namespace kith
