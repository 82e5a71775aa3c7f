// Records edits, and flushes them.
#include "kith/serialization/detail/value_from_json.hpp"
#include "values.hpp"

namespace kith::detail::c_api {
namespace {

// Calls `record(Commands&, const World&)`. An observer may record into a buffer that is being flushed.
template <class Record>
kith_status record_into(kith_commands* commands, Record record) {
    return guard([&] {
        const World& world = required(commands, "commands")->owner().world;
        Commands* buffer = commands->is_for_observers ? commands->borrowed : &commands->own;
        if (!buffer) refuse(KITH_ERROR_INVALID, "the observer that was given these commands has returned");
        record(*buffer, world);
    });
}

void check_users_own(const kith_commands& commands) {
    if (commands.is_for_observers) refuse(KITH_ERROR_INVALID, "an event's commands belong to the world");
}

}  // namespace
}  // namespace kith::detail::c_api

using namespace kith;
using namespace kith::detail::c_api;

kith_status kith_commands_new(kith_world* world, kith_commands** commands) {
    return guard([&] {
        kith_commands*& made = owned_output(commands, "commands");
        to_world(world);
        made = new kith_commands{*world};
    });
}

kith_status kith_commands_free(kith_commands* commands) {
    return guard([&] {
        if (commands) check_users_own(*commands);
        return free_child(commands);
    });
}

kith_status kith_commands_spawn(kith_commands* commands, kith_entity* stand_in) {
    zero(stand_in);
    return record_into(commands, [&](Commands& buffer, const World&) { output(stand_in, buffer.spawn().bits()); });
}

kith_status kith_commands_destroy(kith_commands* commands, kith_entity entity) {
    return record_into(commands, [&](Commands& buffer, const World&) { buffer.destroy(to_entity(entity)); });
}

kith_status kith_commands_set_name(kith_commands* commands, kith_entity entity, const char* name) {
    return record_into(
        commands, [&](Commands& buffer, const World&) { buffer.set_name(to_entity(entity), required(name, "name")); });
}

kith_status kith_commands_add(kith_commands* commands, kith_entity entity, kith_entity id, kith_entity target) {
    return record_into(commands,
                       [&](Commands& buffer, const World&) { buffer.add(to_entity(entity), to_id(id, target)); });
}

kith_status kith_commands_remove(kith_commands* commands, kith_entity entity, kith_entity id, kith_entity target) {
    return record_into(commands,
                       [&](Commands& buffer, const World&) { buffer.remove(to_entity(entity), to_id(id, target)); });
}

kith_status kith_commands_toggle(kith_commands* commands, kith_entity entity, kith_entity id, kith_bool on) {
    return record_into(
        commands, [&](Commands& buffer, const World&) { buffer.toggle(to_entity(entity), to_entity(id), on != 0); });
}

kith_status kith_commands_set(kith_commands* commands, kith_entity entity, kith_entity id, kith_entity target,
                              const void* value, size_t size) {
    return record_into(commands, [&](Commands& buffer, const World& world) {
        const Id given = to_id(id, target);
        buffer.set_raw(to_entity(entity), given, plain_type(world, given, size), required(value, "value"));
    });
}

kith_status kith_commands_set_json(kith_commands* commands, kith_entity entity, kith_entity id, kith_entity target,
                                   const char* json) {
    return record_into(commands, [&](Commands& buffer, const World& world) {
        const Id given = to_id(id, target);
        const Type& type = type_with_data(world, given);
        const detail::Boxed value{type, world.get_raw(to_entity(entity), given)};
        must(detail::value_from_json(world, given, value.get(), required(json, "json")));
        buffer.set_raw(to_entity(entity), given, type, value.get());
    });
}

kith_status kith_commands_clear(kith_commands* commands) {
    return record_into(commands, [&](Commands& buffer, const World&) {
        check_users_own(*commands);
        buffer.clear();
    });
}

kith_status kith_commands_flush(kith_commands* commands, kith_flush_report* report) {
    return guard([&] {
        write_struct(report, {});
        check_users_own(*required(commands, "commands"));
        World& world = commands->owner().world;
        const FlushReport done = commands->while_busy([&] { return must(commands->own.try_flush(world)); });
        commands->spawned.resize(done.spawned.size());
        std::ranges::transform(done.spawned, commands->spawned.begin(), &Entity::bits);
        write_struct(report, {.applied = done.applied,
                              .dropped = done.dropped,
                              .refused = done.refused.size(),
                              .spawned = commands->spawned.data(),
                              .spawned_count = commands->spawned.size()});
        if (!done.refused.empty()) refuse(done.refused.front());
    });
}
