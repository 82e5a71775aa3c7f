// The workloads on relations other than the hierarchy.
#include <string_view>

#include "kith/ships.hpp"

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

// `each_row(visit)` calls `visit(entity)` for each row. kith's slots are not consecutive, as `RowTally` would need, so
// the timed passes add up slots. An untimed one finds the entities' numbers, and any difference in slots spoils the
// checksum.
template <class EachRow>
Result time_rows(const Scene& scene, int passes, std::size_t operations, EachRow each_row) {
    RowTally timed_slots, slots, numbers;
    const double ns = time_best(passes, [&] { each_row([&](Entity found) { timed_slots.add(found.index); }); });
    each_row([&](Entity found) {
        slots.add(found.index);
        numbers.add(scene.number(found));
    });
    const std::uint64_t difference = timed_slots.total() - passes * slots.total();
    return {ns / static_cast<double>(operations), passes * numbers.total() + difference};
}

std::size_t place_of(const kith::Query<>& query, std::string_view variable) {
    return std::ranges::find(query.variables(), variable) - query.variables().begin();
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
    const auto triangles = *network.world.query("Link($a,$b), Link($b,$c), Link($a,$c)");
    const std::size_t c = place_of(triangles, "c");
    return time_rows(network, repeats::graph_query, network.edges.size(),
                     [&](auto visit) { triangles.each([&](kith::Row row) { visit(row.var(c)); }); });
}

Result graph_reach(const Options& options) {
    constexpr Id starts = 20;
    Network network{options};
    network.link.add(kith::Transitive);
    network.build();
    auto reach = *network.world.query("Link($start, $x)");
    const std::size_t x = place_of(reach, "x");
    return time_rows(network, repeats::graph_query, starts, [&](auto visit) {
        for (Id start = network.size() - starts; start < network.size(); ++start) {
            reach.bind("start", network.entities[start]);
            reach.each([&](kith::Row row) { visit(row.var(x)); });
        }
    });
}

// Each pass has a new query, as a kept one would only replay its rows.
Result join(const Options& options) {
    Ships ships{options, 0};
    return time_rows(ships, repeats::join, ships.size(),
                     [&](auto visit) { ships.world.query(join_text)->each(visit); });
}

Result join_selective(const Options& options) {
    Ships ships{options, Fleet::capitals};
    const auto query = *ships.world.query("Ship, (DockedTo,$p), Capital($p)");
    return time_rows(ships, repeats::join_selective, 1, [&](auto visit) { query.each(visit); });
}

// Libraries find different first rows, so the checksum counts those that are ships, which were made last.
Result compile(const Options& options) {
    Ships ships{options, 0};
    std::uint64_t found = 0;
    const double ns = time_best(repeats::compile, [&] {
        found += ships.world.query(join_text)->first().index >= ships.entities[0].index ? 1 : 0;
    });
    return {ns, found};
}

}  // namespace bench
