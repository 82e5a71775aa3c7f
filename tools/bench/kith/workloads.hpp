// kith's side of each workload, written on the public API as a user would write it.
#pragma once

#include <vector>

#include "common.hpp"
#include "kith/kith.hpp"

namespace workloads {
KITH_REFLECT(Position, x, y, z);
KITH_REFLECT(Velocity, x, y, z);
KITH_REFLECT(Health, value);
}  // namespace workloads

namespace bench {

using namespace workloads;
using kith::Entity;

// A world, and its entities in the order in which the workload numbers them.
struct Scene {
    kith::World world;
    std::vector<Entity> entities;

    explicit Scene(Id count) : entities(count) {}

    [[nodiscard]] Id size() const { return static_cast<Id>(entities.size()); }

    void create_bodies() {
        for (Id i = 0; i < size(); ++i) entities[i] = world.spawn(position_of(i), velocity_of(i));
    }

    // Entities are made in ascending slots, so a search finds an entity's number without a table of them.
    [[nodiscard]] Id number(Entity entity) const {
        return static_cast<Id>(std::ranges::lower_bound(entities, entity) - entities.begin());
    }

    [[nodiscard]] std::uint64_t body_checksum(Checksum sum = {}) const {
        for (Id i = 0; i < size(); ++i) {
            sum.add_vector(i, *world.get<Position>(entities[i]));
            sum.add_vector(i, *world.get<Velocity>(entities[i]));
        }
        return sum.value();
    }

    // `number_at(i)` is the number of `entities[i]`.
    template <class NumberAt>
    std::uint64_t survivor_checksum(NumberAt number_at) {
        Checksum sum;
        for (Id i = 0; i < size(); ++i) sum.add(number_at(i), world.alive(entities[i]));
        sum.add(size(), world.query<const Position>().count());
        return sum.value();
    }

    double time_moving(int passes) {
        const auto moving = world.query<Position, const Velocity>();
        return time_best(passes, [&] { moving.each(move_body); }) / size();
    }
};

// entities.cpp
Result iterate(const Options& options);
Result iterate_hot(const Options& options);
Result iterate_tags(const Options& options);
Result create(const Options& options);
Result destroy(const Options& options);
Result add_remove(const Options& options);
Result get(const Options& options);
Result snapshot(const Options& options);

// raw_columns.cpp
Result iterate_chunks(const Options& options);
Result iterate_raw(const Options& options);

// trees.cpp
Result tree_build(const Options& options);
Result tree_iterate(const Options& options);
Result tree_transform(const Options& options);
Result tree_transform_edited(const Options& options);
Result tree_reparent(const Options& options);
Result tree_delete(const Options& options);

// files.cpp
driver::Workloads file_workloads();

// graphs.cpp
Result retarget(const Options& options);
Result faction_gather(const Options& options);
Result graph_build(const Options& options);
Result graph_delete(const Options& options);
Result graph_triangles(const Options& options);
Result graph_reach(const Options& options);
Result join(const Options& options);
Result join_selective(const Options& options);
Result compile(const Options& options);

// deltas.cpp
driver::Workloads delta_workloads();

// prefabs.cpp
driver::Workloads prefab_workloads();

// reloading.cpp
driver::Workloads reloading_workloads();

// watches.cpp
driver::Workloads watch_workloads();

// replication.cpp
driver::Workloads replication_workloads();

// airline.cpp
Result value_join(const Options& options);
Result rare_value(const Options& options);
Result hops_counted(const Options& options);
Result hops_negated(const Options& options);

// indexes.cpp
driver::Workloads index_workloads();

// everyday.cpp
driver::Workloads everyday_workloads();

// flatness.cpp
Result edit_among_queries(const Options& options);
Result query_among_tables(const Options& options);
Result churn_mean_frame(const Options& options);
Result churn_worst_frame(const Options& options);

// rules.cpp
driver::Workloads rule_workloads();

// systems.cpp
Result systems_parallel(const Options& options);
Result systems_empty(const Options& options);

}  // namespace bench
