// Prefabs and their instances.
#include "kith/relations/prefabs.hpp"

#include "handles.hpp"

using namespace kith;
using namespace kith::detail::c_api;

kith_status kith_prefab(kith_world* world, const char* path, kith_entity* prefab) {
    zero(prefab);
    return guard([&] { output(prefab, to_world(world).prefab(required(path, "path")).entity().bits()); });
}

kith_status kith_instantiate(kith_world* world, kith_entity base, kith_entity* instance) {
    zero(instance);
    return guard([&] {
        const Id ids[] = {{IsA, to_entity(base)}};
        output(instance, must(to_world(world).try_spawn(ids)).entity().bits());
    });
}

kith_status kith_edit_prefabs(kith_world* world, kith_edit_function edit, void* user_data) {
    return guard([&] {
        World& edited = to_world(world);
        required(edit, "edit");
        kith_status status = KITH_OK;
        const Result<> result = edit_prefabs(edited, [&]() -> Result<> {
            status = world->call_back_in_edit([&] { return edit(world, user_data); });
            return status == KITH_OK ? Result<>{} : Error{};
        });
        to_world(world);  // taking the edits back may have broken it
        // A callback that passes on the failure of a call keeps the message of that.
        if (status == KITH_OK) must(result);
        if (status == KITH_OK || status == kith_error_status()) return status;
        return remember(status, "the callback failed, and its edits were taken back");
    });
}

kith_status kith_revert(kith_world* world, kith_entity instance, kith_entity id, kith_entity target,
                        const char* field) {
    return guard([&] { must(revert(to_world(world), to_entity(instance), to_id(id, target), field ? field : "")); });
}
