#include "reload/parts.hpp"

#include "kith/relations/detail/blueprint.hpp"

namespace kith::detail::changes {

Entity prefab_part(const files::LoadPlan& load, std::uint64_t id) {
    const std::uint32_t record = load.entities.record_with_id(id);
    if (record == files::none) return load.state.labels().find(load.state.storage().entities, id);
    const Index entity = load.entities.of_record(record);
    return load.entities.is_new(entity) ? Entity{} : load.state.handle(entity);
}

Entity copy_under(const State& state, Index parent, Entity original) {
    prefabs::Portraits portraits{state};
    for (Index instance = parent; original && instance != 0; instance = state.parent(instance)) {
        if (state.targets(instance, IsA.index).empty()) continue;
        const prefabs::Blueprint blueprint{portraits, prefabs::bases_of(state, instance)};
        const std::size_t part = blueprint.part_of(original);
        if (part == prefabs::no_part) continue;
        prefabs::Copies copies;
        blueprint.find_copies(state, instance, copies);
        if (copies[part] && state.parent(copies[part].index) == parent) return copies[part];
    }
    return {};
}

}  // namespace kith::detail::changes
