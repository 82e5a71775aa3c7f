// The worlds that gaia.cpp measures. They name components by id, as the typed calls hash the type's name each time.
#pragma once

#include <gaia.h>

#include "common.hpp"

namespace gaia_peer {

using namespace workloads;
namespace ecs = gaia::ecs;
using ecs::Entity;

struct World {
    ecs::World& gaia = *new ecs::World;  // never torn down: the process ends after one workload
    const Entity position = gaia.add<Position>().entity;
    const Entity velocity = gaia.add<Velocity>().entity;
    const Entity global = gaia.add<Global>().entity;
    const bool nofrag;
    std::vector<Entity> entities;

    World(const Options& options, Id count) : nofrag{options.library == "gaia-nofrag"}, entities(count) {}

    [[nodiscard]] Id size() const { return Id(entities.size()); }

    // Entities are made in ascending slots, so a search finds an entity's number.
    [[nodiscard]] Id number(Entity entity) const {
        const auto slot = [](Entity each) { return each.id(); };
        return Id(std::ranges::lower_bound(entities, entity.id(), {}, slot) - entities.begin());
    }

    [[nodiscard]] Entity relation(bool exclusive) const {
        const Entity made = gaia.add();
        if (exclusive) gaia.add(made, ecs::Exclusive);
        if (nofrag) gaia.add(made, ecs::DontFragment);
        return made;
    }

    [[nodiscard]] Entity parent(Entity child) const { return gaia.target(child, ecs::Parent); }

    // Makes one of the archetype of `like`, which is the quickest way, or else builds the archetype.
    [[nodiscard]] Entity body(Id i, bool with_global, Entity like = ecs::EntityBad) const {
        Entity made;
        if (like == ecs::EntityBad) {
            made = gaia.add();
            auto builder = gaia.build(made);
            builder.add(position).add(velocity);
            if (with_global) builder.add(global);
        } else {
            gaia.add_n(like, 1, [&](Entity entity) { made = entity; });
        }
        gaia.mut<Position>(made, position) = position_of(i);
        gaia.mut<Velocity>(made, velocity) = velocity_of(i);
        if (with_global) gaia.mut<Global>(made, global) = {};
        return made;
    }

    void create_bodies(bool with_global = false) {
        entities[0] = body(0, with_global);
        for (Id i = 1; i < size(); ++i) entities[i] = body(i, with_global, entities[0]);
    }

    void create_tree() {
        entities[0] = body(0, true);
        for (Id i = 1; i < size(); ++i) {
            entities[i] = body(i, true, entities[0]);
            gaia.parent(entities[i], entities[tree_parent(i)]);
        }
    }

    [[nodiscard]] double time_moving(int passes) const {
        auto query = gaia.query().all<Position&>().all<Velocity>();
        return time_best(passes, [&] { query.each([](Position& p, const Velocity& v) { move_body(p, v); }); }) / size();
    }

    [[nodiscard]] std::uint64_t checksum(Checksum sum = {}) const {
        for (Id i = 0; i < size(); ++i) {
            sum.add_vector(i, gaia.get<Position>(entities[i], position));
            sum.add_vector(i, gaia.get<Velocity>(entities[i], velocity));
        }
        return sum.value();
    }

    [[nodiscard]] std::uint64_t tree_checksum() const {
        Checksum sum;
        for (Id i = 0; i < size(); ++i) {
            sum.add_vector(i, gaia.get<Global>(entities[i], global));
            if (const Entity above = parent(entities[i]); above != ecs::EntityBad) sum.add(i, number(above));
        }
        return checksum(sum);
    }

    // `order` is that of the handles, if they were permuted.
    [[nodiscard]] std::uint64_t dead_checksum(const std::vector<Id>& order = {}) const {
        Checksum sum;
        for (Id i = 0; i < size(); ++i) sum.add(order.empty() ? i : order[i], gaia.valid(entities[i]));
        sum.add(size(), gaia.query().all<Position>().count());
        return sum.value();
    }
};

// Moves the root, then makes one pass, parents first.
class Transform {
public:
    explicit Transform(const World& world) : world_{world}, query_{world.gaia.query().all<Position>().all<Global&>()} {}

    void operator()(float shift) {
        world_.gaia.mut<Position>(world_.entities[0]).x += shift;
        query_.order_by(ecs::Parent, ecs::TravOrder::Down).each([&](Entity node, const Position& p, Global& global) {
            const Global origin = origin_of(node);
            global = {origin.x + p.x, origin.y + p.y, origin.z + p.z};
        });
    }

private:
    [[nodiscard]] Global origin_of(Entity node) const {
        const Entity above = world_.parent(node);
        return above == ecs::EntityBad ? Global{} : world_.gaia.acc(above).get<Global>(world_.global);
    }

    const World& world_;
    ecs::Query query_;
};

// Its entities are the ships.
struct FleetWorld : World {
    const Entity ship = gaia.add(), planet = gaia.add(), capital = gaia.add();
    const Entity faction = relation(true), docked_to = relation(true), ruled_by = relation(true);
    const Entity allied_with = relation(false);

    FleetWorld(const Options& options, Id capitals) : World{options, options.scaled(200'000)} {
        const Fleet fleet{options};
        std::vector<Entity> factions(Fleet::factions), planets(fleet.ruled_by.size());
        for (Entity& each : factions) each = gaia.add();
        for (Id i = 0; i < factions.size(); ++i) {
            for (const Id ally : fleet.allies[i]) gaia.add(factions[i], ecs::Pair(allied_with, factions[ally]));
        }
        for (Id i = 0; i < planets.size(); ++i) {
            planets[i] = gaia.add();
            gaia.build(planets[i]).add(planet).add(ecs::Pair(ruled_by, factions[fleet.ruled_by[i]]));
        }
        for (Id i = 0; i < capitals; ++i) gaia.add(planets[i], capital);
        for (Id i = 0; i < size(); ++i) {
            entities[i] = gaia.add();
            gaia.build(entities[i])
                .add(ship)
                .add(ecs::Pair(faction, factions[fleet.faction[i]]))
                .add(ecs::Pair(docked_to, planets[fleet.docked_to[i]]));
        }
    }

    // gaia gives each matching entity once, and not each binding. In these two joins that is the same.
    Result time_ships(ecs::Query& query, int passes, Id operations) const {
        RowTally ships{entities[0].id()};
        const double ns = time_best(passes, [&] { query.each([&](Entity found) { ships.add(found.id()); }); });
        return {ns / operations, ships.total()};
    }
};

}  // namespace gaia_peer
