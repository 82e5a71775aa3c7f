// The workloads on flecs, each in the fastest form found.
//
//     --library flecs          the default storage: ChildOf, and pairs that make tables
//     --library flecs-nofrag   Parent hierarchies, and DontFragment on relations, tags and Health
#include "flecs_game.hpp"
#include "flecs_world.hpp"

namespace {

using namespace flecs_peer;

// ---- Entities and components ----

double time_moving(const World& world, int passes) {
    const auto query = world.ecs.query_builder<Position, const Velocity>().cached().build();
    return time_best(passes, [&] { query.each(move_body); }) / world.size();
}

Result iterate(const Options& options) {
    World world{options, options.scaled(1'000'000)};
    world.create_bodies();
    return {time_moving(world, repeats::iterate), world.checksum()};
}

Result iterate_hot(const Options& options) {
    World world{options, options.scaled(10'000)};
    world.create_bodies();
    return {time_moving(world, repeats::iterate_hot), world.checksum()};
}

Result iterate_tags(const Options& options) {
    World world{options, options.scaled(1'000'000)};
    if (world.nofrag) each_tag(all_tags, [&]<class T>(T) { world.ecs.component<T>().add(flecs::DontFragment); });
    world.create_bodies();
    for (Id i = 0; i < world.size(); ++i) each_tag(i, [&]<class T>(T) { world.at(i).add<T>(); });
    return {time_moving(world, repeats::iterate), world.checksum()};
}

Result create(const Options& options) {
    World world{options, options.scaled(1'000'000)};
    return {time_once([&] { world.create_bodies(); }) / world.size(), world.checksum()};
}

Result destroy(const Options& options) {
    World world{options, options.scaled(1'000'000)};
    const std::vector<Id> order = shuffled(world.size(), options.seed);
    world.create_bodies();
    permute(world.entities, order);
    const double ns = time_once([&] {
        for (const Entity entity : world.entities) ecs_delete(world.raw, entity);
    });
    return {ns / world.size(), world.dead_checksum(order)};
}

Result add_remove(const Options& options) {
    const Id count = options.scaled(100'000);
    World world{options, count};
    const Entity health = world.ecs.component<Health>();
    if (world.nofrag) ecs_add_id(world.raw, health, EcsDontFragment);
    world.create_bodies();
    for (Id i = 0; i < count; ++i) world.at(i).set(Global{});
    Checksum sum;
    const auto add = [&] {
        for (Id i = 0; i < count; ++i) {
            *static_cast<Health*>(ecs_ensure_id(world.raw, world.entities[i], health, sizeof(Health))) = health_of(i);
        }
    };
    const auto remove = [&] {
        for (const Entity entity : world.entities) ecs_remove_id(world.raw, entity, health);
    };
    const auto check = [&] {
        for (Id i = 0; i < count; ++i) {
            const auto* found = static_cast<const Health*>(ecs_get_id(world.raw, world.entities[i], health));
            sum.add(i, found ? found->value : 0);
        }
    };
    return {time_add_remove(add, remove, check) / (2.0 * count), world.checksum(sum)};
}

Result get(const Options& options) {
    World world{options, options.scaled(1'000'000)};
    world.create_bodies();
    permute(world.entities, shuffled(world.size(), options.seed));
    std::uint64_t total = 0;
    const double ns = time_best(repeats::get, [&, raw = world.raw, position = world.position] {
        std::int64_t pass = 0;
        for (const Entity entity : world.entities) {
            const Position& p = *static_cast<const Position*>(ecs_get_id(raw, entity, position));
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
    return {time_moving(world, repeats::iterate), world.tree_checksum()};
}

Result tree_transform(const Options& options) {
    World world{options, options.scaled(1'000'000)};
    world.create_tree();
    const Transform transform{world};
    return {time_best(repeats::tree_transform, [&] { transform(1); }) / world.size(), world.tree_checksum()};
}

Result tree_reparent(const Options& options) {
    World world{options, options.scaled(1'000'000)};
    const std::vector<Edge> moves = leaf_moves(options, world.size());
    world.create_tree();
    const Transform transform{world};
    transform(0);
    const double ns = time_once([&] {
        for (const auto& [leaf, parent] : moves) world.set_parent(world.entities[leaf], world.entities[parent]);
        transform(1);
    });
    return {ns / double(moves.size()), world.tree_checksum()};
}

Result tree_delete(const Options& options) {
    World world{options, options.scaled(1'000'000)};
    world.create_tree();
    return {time_once([&] { world.at(0).destruct(); }) / world.size(), world.dead_checksum()};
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
    const Entity follows = world.relation("Follows").add(flecs::Exclusive);
    for (Id i = 0; i < targets; ++i) world.entities[i] = world.ecs.entity();
    for (Id i = 0; i < followers; ++i) {
        const flecs::entity follower = world.ecs.entity().set(position_of(i)).set(velocity_of(i)).set(Global{});
        world.entities[targets + i] = follower.add(follows, world.entities[initial[i]]);
    }
    const double ns = time_once([&] {
        for (Id round = 0; round < rounds; ++round) {
            for (Id i = 0; i < followers; ++i) {
                world.at(targets + i).add(follows, world.entities[changes[round * followers + i]]);
            }
        }
    });
    Checksum sum;
    for (Id i = targets; i < world.size(); ++i) sum.add(i, world.number(world.at(i).target(follows)));
    for (Id target = 0; target < targets; ++target) {
        const auto sources = world.ecs.query_builder().with(follows, world.entities[target]).build();
        sources.each([&](flecs::entity source) { sum.add(target, world.number(source)); });
    }
    return {ns / double(changes.size()), sum.value()};
}

Result faction_gather(const Options& options) {
    World world{options, options.scaled(1'000'000)};
    const Entity faction = world.relation("Faction").add(flecs::Exclusive);
    std::vector<Entity> factions(gather_factions);
    for (Entity& each : factions) each = world.ecs.entity();
    world.create_bodies();
    for (Id i = 0; i < world.size(); ++i) world.at(i).add(faction, factions[i % gather_factions]);
    const auto query = world.ecs.query_builder<Position, const Velocity>().with(faction, factions[0]).cached().build();
    const Id members = (world.size() + gather_factions - 1) / gather_factions;
    return {time_best(repeats::iterate, [&] { query.each(move_body); }) / members, world.checksum()};
}

Result graph_build(const Options& options) {
    Graph links{options};
    return {time_once([&] { links.build(); }) / double(links.edges.size()), links.edge_checksum()};
}

Result graph_delete(const Options& options) {
    Graph links{options};
    links.build_and_tidy();
    std::vector<Id> doomed = shuffled(links.size(), options.seed);
    doomed.resize(options.scaled(10'000));
    const double ns = time_once([&] {
        for (const Id node : doomed) links.at(node).destruct();
    });
    return {ns / double(doomed.size()), links.edge_checksum()};
}

// With $this for $a, flecs can work a table at a time.
Result graph_triangles(const Options& options) {
    const Graph links{options};
    links.build_and_tidy();
    const auto query = links.query("Link($this,$b), Link($b,$c), Link($this,$c)", flecs::QueryCacheNone);
    const int c = query.find_var("c");
    RowTally found{Id(links.entities[0])};
    const double ns = time_best(repeats::graph_query, [&] {
        query.each([&](flecs::iter& it, std::size_t) { found.add(Id(it.get_var(c).id())); });
    });
    return {ns / double(links.edges.size()), found.total()};
}

// A hand-written search: the transitive query crashes on this graph.
Result graph_reach(const Options& options) {
    constexpr Id starts = 20;
    const Graph links{options};
    links.build_and_tidy();
    RowTally found{Id(links.entities[0])};
    const double ns = time_best(repeats::graph_query, [&] {
        std::vector<Id> seen_from(Id(links.entities.back()) + 1, ~0U);
        for (Id start = links.size() - starts; start < links.size(); ++start) {
            std::vector<Entity> queue{links.entities[start]};
            for (std::size_t next = 0; next < queue.size(); ++next) {
                links.each_target(queue[next], [&](Entity target) {
                    if (std::exchange(seen_from[Id(target)], start) != start) queue.push_back(target);
                });
            }
            for (std::size_t i = 1; i < queue.size(); ++i) found.add(Id(queue[i]));
        }
    });
    return {ns / starts, found.total()};
}

constexpr const char* join_text = "Ship, (Faction,$f), (DockedTo,$p), Planet($p), RuledBy($p,$r), AlliedWith($r,$f)";

// Both joins are faster uncached.
Result time_ships(const FleetWorld& world, const char* text, int passes, Id operations) {
    const auto query = world.query(text, flecs::QueryCacheNone);
    RowTally found{world.first_ship};
    const double ns = time_best(passes, [&] { query.each([&](flecs::entity ship) { found.add(Id(ship.id())); }); });
    return {ns / operations, found.total()};
}

Result join(const Options& options) {
    return time_ships({options, 0}, join_text, repeats::join, options.scaled(200'000));
}

// flecs runs terms in the order given, so here they are put in the best one by hand.
Result join_selective(const Options& options) {
    return time_ships({options, Fleet::capitals}, "Capital($p), (DockedTo,$p), Ship", repeats::join_selective, 1);
}

Result compile(const Options& options) {
    const FleetWorld world{options, 0};
    std::uint64_t ships = 0;
    const double ns = time_best(repeats::compile, [&] {
        ecs_query_desc_t desc{};
        desc.expr = join_text;
        desc.cache_kind = EcsQueryCacheNone;
        ecs_query_t* query = ecs_query_init(world.raw, &desc);
        ecs_iter_t it = ecs_query_iter(world.raw, query);
        ships += Id(ecs_iter_first(&it)) >= world.first_ship ? 1 : 0;
        ecs_query_fini(query);
    });
    return {ns, ships};
}

// ---- JSON. The saved world is released before the load, so that the peak memory is that of one world ----

Result json_save(const Options& options) {
    const NamedTree tree{options, options.scaled(200'000)};
    char* json = nullptr;
    const double ns = time_best(repeats::json_save, [&] {
        ecs_os_free(json);
        json = tree.save();
    });
    tree.ecs.release();
    const NamedTree loaded{options, 0};
    loaded.ecs.from_json(json);
    return {ns / tree.size(), loaded.named_checksum()};
}

Result json_load(const Options& options) {
    const NamedTree tree{options, options.scaled(200'000)};
    const char* json = tree.save();
    tree.ecs.release();
    const NamedTree loaded{options, 0};
    return {time_once([&] { loaded.ecs.from_json(json); }) / tree.size(), loaded.named_checksum()};
}

}  // namespace

int main(int argc, char** argv) {
    // clang-format off
    return driver::run(argc, argv, {"flecs", "flecs-nofrag"}, {{
        {"iterate", iterate}, {"iterate_hot", iterate_hot}, {"iterate_tags", iterate_tags},
        {"create", create}, {"destroy", destroy}, {"add_remove", add_remove}, {"get", get},
        {"tree_build", tree_build}, {"tree_iterate", tree_iterate}, {"tree_transform", tree_transform},
        {"tree_reparent", tree_reparent}, {"tree_delete", tree_delete},
        {"retarget", retarget}, {"faction_gather", faction_gather},
        {"graph_build", graph_build}, {"graph_delete", graph_delete},
        {"graph_triangles", graph_triangles}, {"graph_reach", graph_reach},
        {"join", join}, {"join_selective", join_selective}, {"compile", compile},
        {"json_save", json_save}, {"json_load", json_load},
    }, everyday::all_workloads<Game>("flecs")});
    // clang-format on
}
