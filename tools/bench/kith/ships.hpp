// The fleet that the joins ask.
#pragma once

#include <string_view>

#include "kith/workloads.hpp"

namespace bench {

inline constexpr std::string_view join_text =
    "Ship, (Faction,$f), (DockedTo,$p), Planet($p), RuledBy($p,$r), AlliedWith($r,$f)";

// A fleet's world, whose numbered entities are the ships.
struct Ships : Scene {
    Ships(const Options& options, Id capitals);

    const Entity ship = world.entity("Ship");
    const Entity planet = world.entity("Planet");
    const Entity capital = world.entity("Capital");
    const Entity faction = world.entity("Faction").add(kith::Exclusive);
    const Entity docked_to = world.entity("DockedTo").add(kith::Exclusive);
    const Entity ruled_by = world.entity("RuledBy").add(kith::Exclusive);
    const Entity allied_with = world.entity("AlliedWith");
    std::vector<Entity> factions;
    std::vector<Entity> planets;
};

inline Ships::Ships(const Options& options, Id capitals) : Scene{options.scaled(200'000)} {
    const Fleet fleet{options};
    factions = world.spawn_many(Fleet::factions);
    for (Id f = 0; f < Fleet::factions; ++f) {
        for (const Id ally : fleet.allies[f]) world.relate(factions[f], allied_with, factions[ally]);
    }
    planets = world.spawn_many(fleet.ruled_by.size());
    for (Id p = 0; p < planets.size(); ++p)
        world.ref(planets[p]).add(planet).relate(ruled_by, factions[fleet.ruled_by[p]]);
    for (Id p = 0; p < capitals; ++p) world.add(planets[p], capital);
    for (Id i = 0; i < fleet.docked_to.size(); ++i) {
        entities[i] = world.spawn()
                          .add(ship)
                          .relate(faction, factions[fleet.faction[i]])
                          .relate(docked_to, planets[fleet.docked_to[i]]);
    }
}

}  // namespace bench
