// The workloads on gaia-ecs, each in the fastest form found.
//
//     --library gaia          the default storage: pairs make archetypes
//     --library gaia-nofrag   Parent hierarchies, and DontFragment on relations and Health
#include "gaia_game.hpp"
#include "gaia_world.hpp"

namespace {

using namespace gaia_peer;

struct SparseHealth {
    GAIA_STORAGE(Sparse);
    std::int32_t value;
};

// ---- Entities and components ----

Result iterate(const Options& options) {
    World world{options, options.scaled(1'000'000)};
    world.create_bodies();
    return {world.time_moving(repeats::iterate), world.checksum()};
}

Result iterate_hot(const Options& options) {
    World world{options, options.scaled(10'000)};
    world.create_bodies();
    return {world.time_moving(repeats::iterate_hot), world.checksum()};
}

Result iterate_tags(const Options& options) {
    World world{options, options.scaled(1'000'000)};
    world.create_bodies();
    for (Id i = 0; i < world.size(); ++i) {
        auto builder = world.gaia.build(world.entities[i]);
        each_tag(i, [&]<class T>(T) { builder.add<T>(); });
    }
    world.gaia.update();
    return {world.time_moving(repeats::iterate), world.checksum()};
}

Result create(const Options& options) {
    World world{options, options.scaled(1'000'000)};
    return {time_once([&] { world.create_bodies(); }) / world.size(), world.checksum()};
}

// gaia finishes deletions in `update`, so one call of it is timed with them.
Result destroy(const Options& options) {
    World world{options, options.scaled(1'000'000)};
    const std::vector<Id> order = shuffled(world.size(), options.seed);
    world.create_bodies();
    permute(world.entities, order);
    const double ns = time_once([&] {
        for (const Entity entity : world.entities) world.gaia.del(entity);
        world.gaia.update();
    });
    return {ns / world.size(), world.dead_checksum(order)};
}

template <class Component>
Result add_remove_of(const Options& options) {
    World world{options, options.scaled(100'000)};
    ecs::World& gaia = world.gaia;
    const Entity health = gaia.add<Component>().entity;
    if (world.nofrag) gaia.add(health, ecs::DontFragment);
    world.create_bodies(true);
    Checksum sum;
    const auto add = [&] {
        for (Id i = 0; i < world.size(); ++i) gaia.add(world.entities[i], health, Component{health_of(i).value});
    };
    const auto remove = [&] {
        for (const Entity entity : world.entities) gaia.del(entity, health);
    };
    const auto check = [&] {
        for (Id i = 0; i < world.size(); ++i) {
            const Entity entity = world.entities[i];
            sum.add(i, gaia.has<Component>(entity) ? gaia.get<Component>(entity).value : 0);
        }
    };
    return {time_add_remove(add, remove, check) / (2.0 * world.size()), world.checksum(sum)};
}

Result add_remove(const Options& options) {
    return options.library == "gaia" ? add_remove_of<Health>(options) : add_remove_of<SparseHealth>(options);
}

Result get(const Options& options) {
    World world{options, options.scaled(1'000'000)};
    world.create_bodies();
    permute(world.entities, shuffled(world.size(), options.seed));
    std::uint64_t total = 0;
    const double ns = time_best(repeats::get, [&] {
        std::int64_t pass = 0;
        for (const Entity entity : world.entities) {
            const Position& p = world.gaia.acc(entity).get<Position>(world.position);
            pass += std::int64_t(p.x + p.y + p.z);
        }
        total += pass;
    });
    return {ns / world.size(), total};
}

// ---- Trees ----

Result tree_build(const Options& options) {
    World world{options, options.scaled(1'000'000)};
    return {time_once([&] { world.create_tree(); }) / world.size(), world.tree_checksum()};
}

Result tree_iterate(const Options& options) {
    World world{options, options.scaled(1'000'000)};
    world.create_tree();
    return {world.time_moving(repeats::iterate), world.tree_checksum()};
}

Result tree_transform(const Options& options) {
    World world{options, options.scaled(1'000'000)};
    world.create_tree();
    Transform transform{world};
    return {time_best(repeats::tree_transform, [&] { transform(1); }) / world.size(), world.tree_checksum()};
}

Result tree_reparent(const Options& options) {
    World world{options, options.scaled(1'000'000)};
    const std::vector<Edge> moves = leaf_moves(options, world.size());
    world.create_tree();
    Transform transform{world};
    transform(0);
    const double ns = time_once([&] {
        for (const auto& [leaf, parent] : moves) world.gaia.parent(world.entities[leaf], world.entities[parent]);
        transform(1);
    });
    return {ns / double(moves.size()), world.tree_checksum()};
}

Result tree_delete(const Options& options) {
    World world{options, options.scaled(1'000'000)};
    world.create_tree();
    const double ns = time_once([&] {
        world.gaia.del(world.entities[0]);
        world.gaia.update();
    });
    return {ns / world.size(), world.dead_checksum()};
}

// ---- Other relationships ----

Result retarget(const Options& options) {
    constexpr Id rounds = 10;
    const Id targets = options.scaled(10'000);
    const Id followers = options.scaled(100'000);
    Random random{options.seed};
    const std::vector<Id> initial = draws(followers, targets, random);
    const std::vector<Id> changes = draws(rounds * followers, targets, random);
    World world{options, targets + followers};
    std::vector<Entity>& all = world.entities;
    const Entity follows = world.relation(true);
    for (Id i = 0; i < targets; ++i) all[i] = world.gaia.add();
    for (Id i = 0; i < followers; ++i) {
        all[targets + i] = world.body(i, true);
        world.gaia.add(all[targets + i], ecs::Pair(follows, all[initial[i]]));
    }
    const double ns = time_once([&] {
        for (Id i = 0; i < changes.size(); ++i)
            world.gaia.add(all[targets + i % followers], ecs::Pair(follows, all[changes[i]]));
    });
    Checksum sum;
    for (Id i = targets; i < world.size(); ++i) sum.add(i, world.number(world.gaia.target(all[i], follows)));
    for (Id i = 0; i < targets; ++i)
        world.gaia.sources(follows, all[i], [&](Entity source) { sum.add(i, world.number(source)); });
    return {ns / double(changes.size()), sum.value()};
}

ecs::QueryTermOptions on(Entity variable) { return ecs::QueryTermOptions{}.src(variable); }

Result join(const Options& options) {
    const FleetWorld world{options, 0};
    const Entity faction = ecs::Var0, planet = ecs::Var1, ruler = ecs::Var2;
    ecs::Query query = world.gaia.query();
    query.all(world.ship).all(ecs::Pair(world.faction, faction)).all(ecs::Pair(world.docked_to, planet));
    query.all(world.planet, on(planet)).all(ecs::Pair(world.ruled_by, ruler), on(planet));
    query.all(ecs::Pair(world.allied_with, faction), on(ruler));
    return world.time_ships(query, repeats::join, world.size());
}

Result join_selective(const Options& options) {
    const FleetWorld world{options, Fleet::capitals};
    ecs::Query query = world.gaia.query();
    query.all(world.ship).all(ecs::Pair(world.docked_to, ecs::Var0)).all(world.capital, on(ecs::Var0));
    return world.time_ships(query, repeats::join_selective, 1);
}

}  // namespace

// Under DontFragment, gaia's joins find nothing. Its default storage takes a chunk of memory for each set of pairs,
// which for the trees and the graph comes to about 4 GB or more.
int main(int argc, char** argv) {
    // clang-format off
    return driver::run(argc, argv, {"gaia", "gaia-nofrag"}, {
        {{"add_remove", add_remove}, {"retarget", retarget}},
        driver::only_for("gaia", {
            {"iterate", iterate}, {"iterate_hot", iterate_hot}, {"iterate_tags", iterate_tags},
            {"create", create}, {"destroy", destroy}, {"get", get},
            {"join", join}, {"join_selective", join_selective}}),
        driver::only_for("gaia-nofrag", {
            {"tree_build", tree_build}, {"tree_iterate", tree_iterate}, {"tree_transform", tree_transform},
            {"tree_reparent", tree_reparent}, {"tree_delete", tree_delete}}),
        everyday_workloads(),
    });
    // clang-format on
}
