// The workloads on relations other than the hierarchy.
#include <string_view>

#include "kith/workloads.hpp"

namespace bench {
namespace {

struct Network : Scene {
    std::vector<Edge> edges;
    kith::EntityRef link = world.entity("Link");

    explicit Network(const Options& options) : Scene{options.scaled(100'000)}, edges{graph_edges(options)} {
        for (Id i = 0; i < size(); ++i) entities[i] = world.spawn(position_of(i));
    }

    void build() {
        for (const auto& [source, target] : edges) world.relate(entities[source], link, entities[target]);
    }

    [[nodiscard]] std::uint64_t checksum() const {
        Checksum sum;
        for (Id i = 0; i < size(); ++i) {
            for (const Entity target : world.targets(entities[i], link)) sum.add(i, number(target));
        }
        return sum.value();
    }
};

constexpr std::string_view join_text =
    "Ship, (Faction,$f), (DockedTo,$p), Planet($p), RuledBy($p,$r), AlliedWith($r,$f)";

void build_fleet(kith::World& world, const Options& options, Id capitals) {
    const Fleet fleet{options};
    const Entity ship = world.entity("Ship");
    const Entity planet = world.entity("Planet");
    const Entity capital = world.entity("Capital");
    const Entity faction = world.entity("Faction").add(kith::Exclusive);
    const Entity docked_to = world.entity("DockedTo").add(kith::Exclusive);
    const Entity ruled_by = world.entity("RuledBy").add(kith::Exclusive);
    const Entity allied_with = world.entity("AlliedWith");

    const std::vector<Entity> factions = world.spawn_many(Fleet::factions);
    for (Id f = 0; f < Fleet::factions; ++f) {
        for (const Id ally : fleet.allies[f]) world.relate(factions[f], allied_with, factions[ally]);
    }
    const std::vector<Entity> planets = world.spawn_many(fleet.ruled_by.size());
    for (Id p = 0; p < planets.size(); ++p)
        world.ref(planets[p]).add(planet).relate(ruled_by, factions[fleet.ruled_by[p]]);
    for (Id p = 0; p < capitals; ++p) world.add(planets[p], capital);
    for (Id i = 0; i < fleet.docked_to.size(); ++i) {
        world.spawn()
            .add(ship)
            .relate(faction, factions[fleet.faction[i]])
            .relate(docked_to, planets[fleet.docked_to[i]]);
    }
}

// The checksum is the count.
Result time_count(kith::World& world, std::string_view text, int passes, std::size_t operations) {
    const auto query = *world.query(text);
    std::uint64_t found = 0;
    const double ns = time_best(passes, [&] { found = query.count(); });
    return {ns / static_cast<double>(operations), found};
}

}  // namespace

Result retarget(const Options& options) {
    constexpr Id rounds = 10;
    const Id targets = options.scaled(10'000);
    const Id followers = options.scaled(100'000);
    Random random{options.seed};
    const std::vector<Id> initial = draws(followers, targets, random);
    const std::vector<Id> changes = draws(rounds * followers, targets, random);
    Scene scene{targets + followers};
    kith::World& world = scene.world;
    std::vector<Entity>& all = scene.entities;
    const Entity follows = world.entity("Follows").add(kith::Exclusive);
    for (Id i = 0; i < targets; ++i) all[i] = world.spawn();
    for (Id i = 0; i < followers; ++i) {
        all[targets + i] = world.spawn(position_of(i), velocity_of(i), Global{}).relate(follows, all[initial[i]]);
    }
    const double ns = time_once([&] {
        for (Id round = 0; round < rounds; ++round) {
            for (Id i = 0; i < followers; ++i)
                world.relate(all[targets + i], follows, all[changes[round * followers + i]]);
        }
    });
    Checksum sum;
    for (Id i = targets; i < scene.size(); ++i) sum.add(i, scene.number(world.target(all[i], follows)));
    for (Id i = 0; i < targets; ++i) {
        for (const Entity source : world.sources(all[i], follows)) sum.add(i, scene.number(source));
    }
    return {ns / static_cast<double>(changes.size()), sum.value()};
}

Result faction_gather(const Options& options) {
    Scene scene{options.scaled(1'000'000)};
    kith::World& world = scene.world;
    const auto faction = world.entity("Faction").add(kith::Exclusive);
    if (options.library == "kith-partition") faction.add(kith::Partition);
    const std::vector<Entity> factions = world.spawn_many(gather_factions);
    world.set_name(factions[0], "Red");
    for (Id i = 0; i < scene.size(); ++i) {
        scene.entities[i] = world.spawn(position_of(i), velocity_of(i)).relate(faction, factions[i % gather_factions]);
    }
    const auto red = *world.query<Position, const Velocity>("(Faction, Red)");
    const double ns = time_best(repeats::iterate, [&] { red.each(move_body); });
    return {ns / static_cast<double>(red.count()), scene.body_checksum()};
}

Result graph_build(const Options& options) {
    Network network{options};
    const double ns = time_once([&] { network.build(); });
    return {ns / static_cast<double>(network.edges.size()), network.checksum()};
}

Result graph_delete(const Options& options) {
    Network network{options};
    network.build();
    std::vector<Id> doomed = shuffled(network.size(), options.seed);
    doomed.resize(options.scaled(10'000));
    const double ns = time_once([&] {
        for (const Id node : doomed) network.world.destroy(network.entities[node]);
    });
    return {ns / static_cast<double>(doomed.size()), network.checksum()};
}

Result graph_triangles(const Options& options) {
    Network network{options};
    network.build();
    return time_count(network.world, "Link($a,$b), Link($b,$c), Link($a,$c)", repeats::graph_query,
                      network.edges.size());
}

Result graph_reach(const Options& options) {
    constexpr Id starts = 20;
    Network network{options};
    network.link.add(kith::Transitive);
    network.build();
    auto reach = *network.world.query("Link($start, $x)");
    std::uint64_t found = 0;
    const double ns = time_best(repeats::graph_query, [&] {
        found = 0;
        for (Id start = network.size() - starts; start < network.size(); ++start) {
            reach.bind("start", network.entities[start]);
            found += reach.count();
        }
    });
    return {ns / starts, found};
}

Result join(const Options& options) {
    kith::World world;
    build_fleet(world, options, 0);
    return time_count(world, join_text, repeats::join, options.scaled(200'000));
}

Result join_selective(const Options& options) {
    kith::World world;
    build_fleet(world, options, Fleet::capitals);
    return time_count(world, "Ship, (DockedTo,$p), Capital($p)", repeats::join_selective, 1);
}

Result compile(const Options& options) {
    kith::World world;
    build_fleet(world, options, 0);
    const double ns = time_best(repeats::compile, [&] { world.check(world.query(join_text)); });
    return {ns, world.query(join_text)->count()};
}

// A query is planned on its first run, which `compile` leaves out.
Result compile_first_row(const Options& options) {
    kith::World world;
    build_fleet(world, options, 0);
    std::uint64_t found = 0;
    const double ns = time_best(repeats::compile, [&] { found += world.query(join_text)->empty() ? 0 : 1; });
    return {ns, found};
}

}  // namespace bench
