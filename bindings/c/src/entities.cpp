// Entities, names, tags and pairs.
#include "handles.hpp"
#include "kith/relations/clone.hpp"

using namespace kith;
using namespace kith::detail::c_api;

// The header spells out the built-ins, whose numbers are thus fixed for good. The tests look each one up.
static_assert(KITH_ANY == Any.bits() && KITH_DONT_INHERIT == DontInherit.bits());

kith_status kith_spawn(kith_world* world, kith_entity* entity) {
    zero(entity);
    return guard([&] { output(entity, must(to_world(world).try_spawn()).entity().bits()); });
}

kith_status kith_entity_at(kith_world* world, const char* path, kith_entity* entity) {
    zero(entity);
    return guard([&] { output(entity, must(to_world(world).try_entity(required(path, "path"))).entity().bits()); });
}

kith_status kith_destroy(kith_world* world, kith_entity entity) {
    return guard([&] { must(to_world(world).try_destroy(to_entity(entity))); });
}

kith_status kith_clone(kith_world* world, kith_entity entity, kith_bool with_children, kith_entity* copy) {
    zero(copy);
    return guard(
        [&] { output(copy, must(clone(to_world(world), to_entity(entity), {with_children != 0})).entity().bits()); });
}

kith_bool kith_alive(const kith_world* world, kith_entity entity) {
    return answer([&] { return to_world(world).alive(to_entity(entity)); });
}

kith_status kith_entities(const kith_world* world, kith_entity* entities, size_t capacity, size_t* count) {
    zero(count);
    return guard([&] { output_entities(to_world(world).entities(), entities, capacity, count); });
}

// ---- Names ----

kith_entity kith_lookup(const kith_world* world, const char* path) {
    return answer([&] { return to_world(world).lookup(required(path, "path")).bits(); });
}

kith_entity kith_child(const kith_world* world, kith_entity parent, const char* name) {
    return answer([&] { return to_world(world).child(to_entity(parent), required(name, "name")).bits(); });
}

kith_status kith_set_name(kith_world* world, kith_entity entity, const char* name) {
    return guard([&] { must(to_world(world).try_set_name(to_entity(entity), required(name, "name"))); });
}

kith_status kith_name(const kith_world* world, kith_entity entity, char** name) {
    return guard([&] {
        char*& text = owned_output(name, "name");
        const World& read = to_world(world);
        text = copy_text(read.name(to_live(read, entity)));
    });
}

kith_status kith_path(const kith_world* world, kith_entity entity, char** path) {
    return guard([&] {
        char*& text = owned_output(path, "path");
        const World& read = to_world(world);
        text = copy_text(read.path(to_live(read, entity)));
    });
}

// ---- Ids ----

kith_status kith_add(kith_world* world, kith_entity entity, kith_entity id, kith_entity target) {
    return guard([&] { must(to_world(world).try_add(to_entity(entity), to_id(id, target))); });
}

kith_status kith_remove(kith_world* world, kith_entity entity, kith_entity id, kith_entity target) {
    return guard([&] { must(to_world(world).try_remove(to_entity(entity), to_id(id, target))); });
}

kith_bool kith_has(const kith_world* world, kith_entity entity, kith_entity id, kith_entity target) {
    return answer([&] { return to_world(world).has(to_entity(entity), to_id(id, target)); });
}

kith_bool kith_owns(const kith_world* world, kith_entity entity, kith_entity id, kith_entity target) {
    return answer([&] { return to_world(world).owns(to_entity(entity), to_id(id, target)); });
}

kith_status kith_ids(const kith_world* world, kith_entity entity, kith_entity* ids, kith_entity* targets,
                     size_t capacity, size_t* count) {
    zero(count);
    return guard([&] {
        const World& read = to_world(world);
        const std::vector<Id> owned = read.ids(to_live(read, entity));
        const std::span<kith_entity> firsts = to_span(ids, capacity, "ids");
        const std::span<kith_entity> seconds = to_span(targets, capacity, "targets");
        for (std::size_t i = 0; i < std::min(capacity, owned.size()); ++i) {
            firsts[i] = owned[i].first.bits();
            seconds[i] = owned[i].second.bits();
        }
        output(count, owned.size());
    });
}

kith_status kith_toggle(kith_world* world, kith_entity entity, kith_entity id, kith_bool on) {
    return guard([&] { must(to_world(world).try_toggle(to_entity(entity), to_entity(id), on != 0)); });
}

kith_bool kith_enabled(const kith_world* world, kith_entity entity, kith_entity id) {
    return answer([&] { return to_world(world).enabled(to_entity(entity), to_entity(id)); });
}

// ---- Relationships ----

kith_status kith_relate(kith_world* world, kith_entity source, kith_entity relation, kith_entity target) {
    return guard([&] { must(to_world(world).try_relate(to_entity(source), to_entity(relation), to_entity(target))); });
}

kith_entity kith_target(const kith_world* world, kith_entity source, kith_entity relation) {
    return answer([&] { return to_world(world).target(to_entity(source), to_entity(relation)).bits(); });
}

kith_status kith_targets(const kith_world* world, kith_entity source, kith_entity relation, kith_entity* targets,
                         size_t capacity, size_t* count) {
    zero(count);
    return guard([&] {
        const World& read = to_world(world);
        const Entity from = to_live(read, source, "source");
        output_entities(read.targets(from, to_live(read, relation, "relation")), targets, capacity, count);
    });
}

kith_status kith_sources(const kith_world* world, kith_entity target, kith_entity relation, kith_entity* sources,
                         size_t capacity, size_t* count) {
    zero(count);
    return guard([&] {
        const World& read = to_world(world);
        const Entity to = to_live(read, target, "target");
        output_entities(read.sources(to, to_live(read, relation, "relation")), sources, capacity, count);
    });
}

kith_status kith_set_order(kith_world* world, kith_entity target, kith_entity relation, const kith_entity* sources,
                           size_t count) {
    return guard([&] {
        const std::vector<Entity> order = to_entities(sources, count, "sources");
        must(to_world(world).try_set_order(to_entity(target), to_entity(relation), order));
    });
}
