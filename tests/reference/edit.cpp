#include "reference/edit.hpp"

#include "kith/relations/bulk.hpp"
#include "kith/relations/clone.hpp"
#include "reference/other_worlds.hpp"

namespace reference {

namespace {

template <class T>
T native_value(const kith::World& world, Value value) {
    return *static_cast<T*>(box(*world.type(world.id<T>()), value).get());
}

// C++ types have routes of their own through the world.
bool apply_by_type(kith::World& world, const Edit& edit) {
    const bool has_typed_form =
        edit.kind == Edit::add || edit.kind == Edit::set || edit.kind == Edit::remove || edit.kind == Edit::spawn_with;
    return has_typed_form && visit_native(world, edit.id, [&]<class T>(std::type_identity<T>) {
               if (edit.kind == Edit::add) world.add<T>(edit.entity);
               if (edit.kind == Edit::set) world.set(edit.entity, native_value<T>(world, edit.value));
               if (edit.kind == Edit::remove) world.remove<T>(edit.entity);
               if (edit.kind == Edit::spawn_with) world.spawn(T{});
           });
}

bool apply_by_id(kith::World& world, const Edit& edit) {
    const auto accepted = [](const auto& result) { return static_cast<bool>(result); };
    const auto& [kind, entity, id, value, flag, name, entities, facts] = edit;
    switch (kind) {
        case Edit::spawn: return accepted(world.try_spawn());
        case Edit::add: return accepted(world.try_add(entity, id));
        case Edit::set: return accepted(world.try_set_raw(entity, id, box(*world.type(id.first), value).get()));
        case Edit::remove: return accepted(world.try_remove(entity, id));
        case Edit::toggle: return accepted(world.try_toggle(entity, id.first, flag));
        case Edit::rename: return accepted(world.try_set_name(entity, name));
        case Edit::destroy: return accepted(world.try_destroy(entity));
        case Edit::define: return accepted(world.define(name, value_type(flag)));
        case Edit::register_type:
            return (flag ? world.component<Plain>(name).entity() : world.component<Wordy>(name).entity()) != Entity{};
        case Edit::spawn_with: return accepted(world.try_spawn({&id, 1}));
        case Edit::set_order: return accepted(world.try_set_order(entity, id.first, entities));
        case Edit::clone: return accepted(kith::clone(world, entity, {.children = flag}));
        case Edit::destroy_all: return accepted(kith::destroy_all(world, id));
        case Edit::remove_all: return accepted(kith::remove_all(world, id));
        case Edit::relate_all: return accepted(kith::relate_all(world, entities, id.first, id.second));
        case Edit::load: return load_facts(world, facts);
        case Edit::transfer_out: return transfer_to_new_world(world, entity);
        case Edit::transfer_in: return transfer_from_copy(world, entity, id.first);
    }
    return false;
}

}  // namespace

bool apply(kith::World& world, const Edit& edit) {
    try {
        return apply_by_type(world, edit) || apply_by_id(world, edit);
    } catch (const kith::Error&) {
        return false;
    }
}

Entity record(kith::Commands& commands, const Edit& edit, const kith::World& world) {
    const auto set_by_type = [&]<class T>(std::type_identity<T>) {
        commands.set(edit.entity, native_value<T>(world, edit.value));
    };
    if (edit.kind == Edit::set && visit_native(world, edit.id, set_by_type)) return {};
    const kith::Type* type = world.type(edit.id.first);
    switch (edit.kind) {
        case Edit::spawn: return commands.spawn();
        case Edit::add: commands.add(edit.entity, edit.id); break;
        case Edit::set: commands.set_raw(edit.entity, edit.id, *type, box(*type, edit.value).get()); break;
        case Edit::remove: commands.remove(edit.entity, edit.id); break;
        case Edit::toggle: commands.toggle(edit.entity, edit.id.first, edit.flag); break;
        case Edit::rename: commands.set_name(edit.entity, edit.name); break;
        default: commands.destroy(edit.entity);
    }
    return {};
}

std::string text(const Edit& edit) {
    const char* const verbs[] = {"spawn",     "add",          "set",         "remove",        "toggle",
                                 "rename",    "destroy",      "define",      "register_type", "spawn_with",
                                 "set_order", "clone",        "destroy_all", "remove_all",    "relate_all",
                                 "load",      "transfer_out", "transfer_in"};
    std::string out = verbs[edit.kind];
    if (edit.entity) out += " " + text(edit.entity);
    if (edit.id) out += " " + text(edit.id);
    if (edit.kind == Edit::set) out += "=" + std::to_string(edit.value.number) + "@" + text(edit.value.at);
    if (edit.flag) out += " true";
    if (!edit.name.empty()) out += " '" + edit.name + "'";
    for (const Entity entity : edit.entities) out += " " + text(entity);
    for (const Fact& fact : edit.facts) out += "; " + text(fact.entity) + " " + text(fact.id);
    return out;
}

}  // namespace reference
