// Reads and edits of one entity.
#include "bind.hpp"
#include "kith/relations/clone.hpp"
#include "values.hpp"

namespace kith::python {
namespace entities {
namespace {

// ---- Finding and making ----

nb::object find(Session& session, nb::handle entity) {
    const Turn turn{session, Use::read};
    return to_python(session, entity_of(session, entity));
}

nb::object lookup(Session& session, nb::handle entity) {
    const Turn turn{session, Use::read};
    if (is_entity(entity)) return to_python(session, handle_in(session, entity));
    return to_python(session, session.world.lookup(text_of(entity, "an entity or a path")));
}

nb::object child(Session& session, nb::handle parent, nb::handle name) {
    const Turn turn{session, Use::read};
    return to_python(session, session.world.child(entity_of(session, parent), text_of(name, "a name")));
}

nb::list all(Session& session) {
    const Turn turn{session, Use::read};
    return to_python(session, session.world.entities());
}

std::size_t count(Session& session) {
    const Turn turn{session, Use::read};
    return session.world.stats().entities;
}

nb::object find_or_create(Session& session, nb::handle path) {
    const Turn turn{session, Use::edit};
    return to_python(session, take(session.world.try_entity(text_of(path, "a path"))).entity());
}

nb::object spawn(Session& session) {
    const Turn turn{session, Use::edit};
    return to_python(session, take(session.world.try_spawn()).entity());
}

nb::object copy(Session& session, nb::handle entity, bool children) {
    const Turn turn{session, Use::edit};
    return to_python(session, take(clone(session.world, entity_of(session, entity), {children})).entity());
}

void destroy(Session& session, nb::handle entity) {
    const Turn turn{session, Use::edit};
    take(session.world.try_destroy(entity_of(session, entity)));
}

// ---- Names ----

nb::object name(Session& session, nb::handle entity) {
    const Turn turn{session, Use::read};
    const std::string_view own = session.world.name(entity_of(session, entity));
    return own.empty() ? nb::none() : to_str(own);
}

nb::object path(Session& session, nb::handle entity) {
    const Turn turn{session, Use::read};
    return to_str(session.world.path(entity_of(session, entity)));
}

void set_name(Session& session, nb::handle entity, nb::handle text) {
    const Turn turn{session, Use::edit};
    take(session.world.try_set_name(entity_of(session, entity), text.is_none() ? "" : text_of(text, "a name")));
}

// ---- Ids and their values ----

bool has(Session& session, nb::handle entity, nb::handle id, bool inherited_too) {
    const Turn turn{session, Use::read};
    const Entity holder = entity_of(session, entity);
    const Id pattern = pattern_of(session, id);
    return inherited_too ? session.world.has(holder, pattern) : session.world.owns(holder, pattern);
}

nb::list ids(Session& session, nb::handle entity) {
    const Turn turn{session, Use::read};
    nb::list list;
    for (const Id id : session.world.ids(entity_of(session, entity))) list.append(to_python(session, id));
    return list;
}

[[noreturn]] void refuse_absent(const World& world, Entity entity, Id id) {
    refuse(ErrorCode::unknown_name, '\'' + world.path(entity) + "' does not have '" + world.id_text(id) + '\'');
}

nb::object get(Session& session, nb::handle entity, nb::handle id) {
    const Turn turn{session, Use::read};
    const World& world = session.world;
    const Entity holder = entity_of(session, entity);
    const Id held = id_of(session, id);
    if (const void* value = world.get_raw(holder, held)) return to_python(session, *world.type(held), value);
    if (!world.has(holder, held)) refuse_absent(world, holder, held);
    return nb::none();
}

void add(Session& session, nb::handle entity, nb::handle id) {
    const Turn turn{session, Use::edit};
    take(session.world.try_add(entity_of(session, entity), id_of(session, id)));
}

// The object goes into a copy, so that an error part of the way changes nothing.
void set(Session& session, nb::handle entity, nb::handle id, nb::handle object) {
    const Turn turn{session, Use::edit};
    World& world = session.world;
    const Entity holder = entity_of(session, entity);
    const Id held = id_of(session, id);
    if (!world.type(held) && object.is_none()) return take(world.try_add(holder, held));
    const Type& type = type_to_set(world, held);
    const detail::Boxed value{type, world.get_raw(holder, held)};
    ValueWriter{session, held}.write({&type, value.get()}, object);
    take(world.try_set_raw(holder, held, value.get()));
}

void remove(Session& session, nb::handle entity, nb::handle id, bool must_own) {
    const Turn turn{session, Use::edit};
    const Entity holder = entity_of(session, entity);
    const Id pattern = pattern_of(session, id);
    if (must_own && !session.world.owns(holder, pattern)) refuse_absent(session.world, holder, pattern);
    take(session.world.try_remove(holder, pattern));
}

void toggle(Session& session, nb::handle entity, nb::handle id, bool on) {
    const Turn turn{session, Use::edit};
    take(session.world.try_toggle(entity_of(session, entity), entity_of(session, id), on));
}

bool enabled(Session& session, nb::handle entity, nb::handle id) {
    const Turn turn{session, Use::read};
    return session.world.enabled(entity_of(session, entity), entity_of(session, id));
}

// ---- Pairs ----

nb::object target(Session& session, nb::handle source, nb::handle relation) {
    const Turn turn{session, Use::read};
    return to_python(session, session.world.target(entity_of(session, source), entity_of(session, relation)));
}

nb::list targets(Session& session, nb::handle source, nb::handle relation) {
    const Turn turn{session, Use::read};
    return to_python(session,
                     session.world.targets(entity_of(session, source), entity_of(session, relation)).to_vector());
}

nb::list sources(Session& session, nb::handle entity, nb::handle relation) {
    const Turn turn{session, Use::read};
    return to_python(session,
                     session.world.sources(entity_of(session, entity), entity_of(session, relation)).to_vector());
}

void set_order(Session& session, nb::handle entity, nb::handle relation, const nb::list& order) {
    const Turn turn{session, Use::edit};
    take(session.world.try_set_order(entity_of(session, entity), entity_of(session, relation),
                                     entities_in(session, order)));
}

}  // namespace
}  // namespace entities

void bind_entities(nb::module_& core) {
    bind(core, "find", &entities::find);
    bind(core, "lookup", &entities::lookup);
    bind(core, "child", &entities::child);
    bind(core, "all_entities", &entities::all);
    bind(core, "count_entities", &entities::count);
    bind(core, "find_or_create", &entities::find_or_create);
    bind(core, "spawn", &entities::spawn);
    bind(core, "clone", &entities::copy);
    bind(core, "destroy", &entities::destroy);
    bind(core, "name", &entities::name);
    bind(core, "path", &entities::path);
    bind(core, "set_name", &entities::set_name);
    bind(core, "has", &entities::has);
    bind(core, "ids", &entities::ids);
    bind(core, "get", &entities::get);
    bind(core, "add", &entities::add);
    bind(core, "set_value", &entities::set);
    bind(core, "remove", &entities::remove);
    bind(core, "toggle", &entities::toggle);
    bind(core, "enabled", &entities::enabled);
    bind(core, "target", &entities::target);
    bind(core, "targets", &entities::targets);
    bind(core, "sources", &entities::sources);
    bind(core, "set_order", &entities::set_order);
}

}  // namespace kith::python
