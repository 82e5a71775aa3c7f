// The worlds that flecs.cpp measures. They use the C API with ids looked up once, where that beats the typed C++ calls.
#pragma once

#include <flecs.h>

#include <string>

#include "common.hpp"

namespace flecs_peer {

using namespace workloads;
using Entity = flecs::entity_t;

struct World {
    flecs::world& ecs = *new flecs::world;  // never torn down: the process ends after one workload
    flecs::world_t* const raw = ecs;
    const Entity position = ecs.component<Position>("Position");
    const Entity velocity = ecs.component<Velocity>("Velocity");
    const Entity global = ecs.component<Global>("Global");
    const bool nofrag;
    std::vector<Entity> entities;
    std::vector<Id> numbers;  // by entity index; filled at the first call of number()

    World(const Options& options, Id count) : nofrag{options.library == "flecs-nofrag"}, entities(count) {}

    [[nodiscard]] Id size() const { return Id(entities.size()); }
    [[nodiscard]] flecs::entity at(Id i) const { return flecs::entity(raw, entities[i]); }

    Id number(Entity entity) {
        if (numbers.empty()) {
            numbers.resize(Id(*std::ranges::max_element(entities)) + 1, ~0U);
            for (Id i = 0; i < size(); ++i) numbers[Id(entities[i])] = i;
        }
        return numbers.at(Id(entity));
    }

    template <class T>
    T& write(Entity entity, Entity component) const {
        return *static_cast<T*>(ecs_get_mut_id(raw, entity, component));
    }

    [[nodiscard]] ecs_table_t* body_table() const {
        return ecs_table_add_id(raw, ecs_table_add_id(raw, nullptr, position), velocity);
    }

    [[nodiscard]] flecs::entity relation(const char* name) const {
        return nofrag ? ecs.entity(name).add(flecs::DontFragment) : ecs.entity(name);
    }

    void set_parent(Entity child, Entity parent) const {
        if (nofrag) {
            const EcsParent value{parent};
            ecs_set_id(raw, child, ecs_id(EcsParent), sizeof value, &value);
        } else {
            ecs_add_id(raw, child, ecs_childof(parent));
        }
    }

    void create_body(Id i, ecs_table_t* table) {
        const Entity entity = entities[i] = ecs_new_w_table(raw, table);
        write<Position>(entity, position) = position_of(i);
        write<Velocity>(entity, velocity) = velocity_of(i);
    }

    void create_bodies() {
        ecs_table_t* table = body_table();
        for (Id i = 0; i < entities.size(); ++i) create_body(i, table);
    }

    void create_tree() {
        ecs_table_t* table = ecs_table_add_id(raw, body_table(), global);
        for (Id i = 0; i < entities.size(); ++i) {
            if (nofrag && i > 0) {
                const flecs::entity child(raw, ecs_new_w_parent(raw, entities[tree_parent(i)], nullptr));
                entities[i] = child.insert([i](Position& p, Velocity& v, Global& g) {
                    p = position_of(i);
                    v = velocity_of(i);
                    g = {};
                });
            } else {
                create_body(i, i == 0 ? table : ecs_table_add_id(raw, table, ecs_childof(entities[tree_parent(i)])));
                write<Global>(entities[i], global) = {};
            }
        }
    }

    // The default storage keeps every table that an entity passed through. Deleting them speeds up what follows.
    void delete_empty_tables() const {
        ecs_delete_empty_tables_desc_t desc{};
        desc.delete_generation = 1;
        ecs_delete_empty_tables(raw, &desc);  // marks them
        ecs_delete_empty_tables(raw, &desc);
    }

    [[nodiscard]] flecs::query<> query(const char* text, flecs::query_cache_kind_t cache) const {
        return ecs.query_builder().expr(text).cache_kind(cache).build();
    }

    [[nodiscard]] std::uint64_t checksum(Checksum sum = {}) const {
        for (Id i = 0; i < size(); ++i) {
            sum.add_vector(i, at(i).get<Position>());
            sum.add_vector(i, at(i).get<Velocity>());
        }
        return sum.value();
    }

    std::uint64_t tree_checksum() {
        Checksum sum;
        for (Id i = 0; i < size(); ++i) {
            sum.add_vector(i, at(i).get<Global>());
            if (const Entity parent = ecs_get_parent(raw, entities[i])) sum.add(i, number(parent));
        }
        return checksum(sum);
    }

    // `order` is that of the handles, if they were permuted.
    [[nodiscard]] std::uint64_t dead_checksum(const std::vector<Id>& order = {}) const {
        Checksum sum;
        for (Id i = 0; i < size(); ++i) sum.add(order.empty() ? i : order[i], ecs.is_alive(entities[i]));
        sum.add(size(), ecs.count<Position>());
        return sum.value();
    }
};

// Moves the root, then makes one pass. The forms are those of flecs' manual on hierarchies.
class Transform {
public:
    explicit Transform(const World& world) : world_{world} {
        if (world.nofrag) {
            auto builder = world.ecs.query_builder<const Position, const flecs::Parent, Global>();
            by_depth_ = builder.group_by(flecs::ParentDepth).query_flags(EcsQueryGroupByOrdered).cached().build();
        } else {
            auto builder = world.ecs.query_builder<const Position, const Global*, Global>();
            cascade_ = builder.term_at(1).parent().cascade().cached().build();
        }
    }

    void operator()(float shift) const {
        auto& root = world_.at(0).get_mut<Position>();
        root.x += shift;
        if (!world_.nofrag) {
            cascade_.each([](const Position& p, const Global* base, Global& g) {
                g = base ? Global{base->x + p.x, base->y + p.y, base->z + p.z} : Global{p.x, p.y, p.z};
            });
            return;
        }
        world_.at(0).get_mut<Global>() = {root.x, root.y, root.z};
        by_depth_.each(
            [raw = world_.raw, id = world_.global](const Position& p, const flecs::Parent& parent, Global& g) {
                const Global& base = *static_cast<const Global*>(ecs_get_id(raw, parent.value, id));
                g = {base.x + p.x, base.y + p.y, base.z + p.z};
            });
    }

private:
    const World& world_;
    flecs::query<const Position, const Global*, Global> cascade_;
    flecs::query<const Position, const flecs::Parent, Global> by_depth_;
};

struct Graph : World {
    std::vector<Edge> edges;
    Entity link = relation("Link");

    explicit Graph(const Options& options) : World{options, options.scaled(100'000)}, edges{graph_edges(options)} {
        for (Id i = 0; i < size(); ++i) entities[i] = ecs.entity().set(position_of(i));
    }

    void build() const {
        for (const auto& [source, target] : edges) at(source).add(link, entities[target]);
    }

    void build_and_tidy() const {
        build();
        if (!nofrag) delete_empty_tables();
    }

    template <class Visit>
    void each_target(Entity source, Visit visit) const {
        int index = 0;
        while (const Entity target = ecs_get_target(raw, source, link, index++)) visit(target);
    }

    std::uint64_t edge_checksum() {
        Checksum sum;
        for (Id i = 0; i < size(); ++i) {
            if (ecs.is_alive(entities[i])) each_target(entities[i], [&](Entity target) { sum.add(i, number(target)); });
        }
        return sum.value();
    }
};

// Only the ships' relations are non-fragmenting: the others make few tables.
struct FleetWorld : World {
    Id first_ship = 0;  // its slot; the others follow it

    FleetWorld(const Options& options, Id capitals) : World{options, 0} {
        const Fleet fleet{options};
        const Entity ship = ecs.entity("Ship");
        const Entity planet = ecs.entity("Planet");
        const Entity capital = ecs.entity("Capital");
        const Entity faction = relation("Faction").add(flecs::Exclusive);
        const Entity docked_to = relation("DockedTo").add(flecs::Exclusive);
        const Entity ruled_by = ecs.entity("RuledBy").add(flecs::Exclusive);
        const Entity allied_with = ecs.entity("AlliedWith");
        std::vector<flecs::entity> factions(Fleet::factions);
        std::vector<flecs::entity> planets(fleet.ruled_by.size());
        for (flecs::entity& each : factions) each = ecs.entity();
        for (Id i = 0; i < factions.size(); ++i) {
            for (const Id ally : fleet.allies[i]) factions[i].add(allied_with, factions[ally]);
        }
        for (Id i = 0; i < planets.size(); ++i) {
            planets[i] = ecs.entity().add(planet).add(ruled_by, factions[fleet.ruled_by[i]]);
        }
        for (Id i = 0; i < capitals; ++i) planets[i].add(capital);
        for (Id i = 0; i < fleet.docked_to.size(); ++i) {
            const flecs::entity made = ecs.entity();
            if (i == 0) first_ship = Id(made.id());
            made.add(ship).add(faction, factions[fleet.faction[i]]).add(docked_to, planets[fleet.docked_to[i]]);
        }
    }
};

struct NamedTree : World {
    NamedTree(const Options& options, Id nodes) : World{options, nodes} {
        ecs.component<Position>().member<float>("x").member<float>("y").member<float>("z");
        ecs.component<Velocity>().member<float>("x").member<float>("y").member<float>("z");
        ecs_table_t* table = body_table();
        for (Id i = 0; i < nodes; ++i) {
            const std::string name = 'n' + std::to_string(i);
            if (nofrag && i > 0) {
                const flecs::Parent parent{entities[tree_parent(i)]};
                entities[i] = ecs.entity(parent, name.c_str()).set(position_of(i)).set(velocity_of(i));
            } else {
                create_body(i, table);
                at(i).set_name(name.c_str());
                if (i > 0) set_parent(entities[i], entities[tree_parent(i)]);
            }
        }
    }

    // Whole entities through a query. That is faster than ecs_world_to_json, which also loses nodes of a Parent tree.
    [[nodiscard]] char* save() const {
        const auto nodes = ecs.query_builder<Position>().build();
        ecs_iter_t it = ecs_query_iter(raw, nodes);
        ecs_iter_to_json_desc_t desc{};
        desc.serialize_table = desc.serialize_full_paths = desc.serialize_entity_ids = desc.serialize_values = true;
        desc.serialize_parents_before_children = true;
        return ecs_iter_to_json(&it, &desc);
    }

    [[nodiscard]] std::uint64_t named_checksum() const {
        const auto number_in_name = [](flecs::entity node) {
            return node.name().size() > 0 ? std::stoul(node.name().c_str() + 1) : ~0UL;
        };
        Checksum sum;
        ecs.each([&](flecs::entity node, const Position& p, const Velocity& v) {
            sum.add_vector(number_in_name(node), p);
            sum.add_vector(number_in_name(node), v);
            if (const flecs::entity parent = node.parent()) sum.add(number_in_name(node), number_in_name(parent));
        });
        return sum.value();
    }
};

}  // namespace flecs_peer
