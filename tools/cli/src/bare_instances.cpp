#include "bare_instances.hpp"

#include <unordered_set>

#include "kith/relations/detail/blueprint.hpp"
#include "kith/relations/detail/state.hpp"
#include "kith/relations/prefabs.hpp"

namespace kith::cli {
namespace {

// One of the prefab's parts, if the entity looks as if it was never instantiated; or else null.
Entity missing_part(const World& world, Entity entity, Entity prefab) {
    std::vector<Entity> missing;
    bool lacks_an_id = false;
    for (const InstanceOverride& each : overrides_of(world, entity)) {
        if (each.entity != entity) continue;
        if (each.kind == InstanceOverride::Kind::removed) lacks_an_id = true;
        if (each.kind == InstanceOverride::Kind::deleted_part && world.parent(each.original) == prefab)
            missing.push_back(each.original);
    }
    const bool is_bare = !missing.empty() && (lacks_an_id || missing.size() == world.children(prefab).size());
    return is_bare && !detail::prefabs::is_part(detail::state_of(world), entity.index) ? missing[0] : Entity{};
}

}  // namespace

void warn_of_bare_instances(const Streams& streams, const World& world, const LoadReport& loaded) {
    const std::unordered_set<Entity> instantiated(loaded.instances.begin(), loaded.instances.end());
    for (const Entity prefab : world.owners(Prefab)) {
        if (world.children(prefab).empty()) continue;
        std::string first;
        std::size_t count = 0;
        for (const Entity entity : world.sources(prefab, IsA)) {
            const Entity part = instantiated.contains(entity) ? Entity{} : missing_part(world, entity, prefab);
            if (!part || count++ != 0) continue;
            first = "'" + world.path(entity) + "' has IsA to the prefab '" + world.path(prefab) +
                    "', but lacks its parts, such as '" + world.path(part) + "'";
        }
        if (count == 0) continue;
        if (count > 1) first += " (and " + std::to_string(count - 1) + " more like it)";
        streams.warn(first.append(R"(. A pair in a file copies nothing: write "instance": ")")
                         .append(world.path(prefab))
                         .append("\""));
    }
}

}  // namespace kith::cli
