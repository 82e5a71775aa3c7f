// Graph algorithms, on small examples and against all-pairs distances in random graphs.
#include "kith/relations/graph.hpp"

#include <cmath>
#include <random>

#include "relations/support.hpp"

namespace graph_test {

using namespace kith;

struct Road {
    double km = 0;
};
KITH_REFLECT(Road, km);

namespace {

struct Fixture : WorldFixture {
    // Each word is an edge between two entities with one-letter names.
    void connect(const Lines& edges) {
        for (const std::string& edge : edges) at(edge[0]).relate(road, at(edge[1]));
    }
    EntityRef at(char name) { return world.entity(std::string(1, name)); }
    std::string spell(const Entities& entities) {
        std::string names;
        for (const Entity entity : entities) names += world.name(entity);
        return names;
    }

    Entity road = world.component<Road>();
    Graph graph{world, road};
};

// The length of the shortest walk of one step or more between each two nodes.
using Distances = std::vector<std::vector<double>>;

Distances close_over(Distances distances) {
    for (std::size_t via = 0; via < distances.size(); ++via) {
        for (auto& from : distances) {
            for (std::size_t to = 0; to < from.size(); ++to) {
                from[to] = std::min(from[to], from[via] + distances[via][to]);
            }
        }
    }
    return distances;
}

std::size_t place_of(const std::vector<Entities>& sets, Entity entity) {
    return std::ranges::find_if(sets, [&](const Entities& set) { return std::ranges::count(set, entity); }) -
           sets.begin();
}

}  // namespace

TEST_CASE_FIXTURE(Fixture, "walks visit each entity once, and can skip or stop") {
    connect({"ab", "ac", "bd", "cd", "da"});
    std::string seen;
    Walk at_b = Walk::proceed;
    const auto visit = [&](Entity entity, std::size_t depth) {
        seen += std::string{world.name(entity)} + std::to_string(depth);
        CHECK(refusal(world.try_destroy(entity)) == ErrorCode::locked);
        return world.name(entity) == "b" ? at_b : Walk::proceed;
    };
    const auto both_walks = [&](Walk choice) {
        at_b = choice;
        seen.clear();
        graph.breadth_first(world.lookup("a"), visit);
        seen += " ";
        graph.depth_first(world.lookup("a"), visit);
        return seen;
    };
    CHECK(both_walks(Walk::proceed) == "a0b1c1d2 a0b1d2c1");
    CHECK(both_walks(Walk::skip) == "a0b1c1d2 a0b1c1d2");
    CHECK(both_walks(Walk::stop) == "a0b1 a0b1");
}

TEST_CASE_FIXTURE(Fixture, "on a ring an entity reaches itself, and a diamond yields its far end once") {
    connect({"ab", "bc", "ca", "wx", "wy", "xz", "yz"});
    CHECK(spell(graph.reachable(at('a'))) == "bca");
    CHECK(spell(ancestors(world, at('w'), road)) == "xyz");
    CHECK(spell(descendants(world, at('z'), road)) == "xyw");
}

TEST_CASE_FIXTURE(Fixture, "a dead entity or an unused relation gives empty answers") {
    const Entity dead = at('x');
    world.destroy(dead);
    CHECK(graph.reachable(at('a')).empty());
    CHECK(graph.topological_order()->empty());
    connect({"ab"});
    CHECK(graph.reachable(dead).empty());
    CHECK(graph.shortest_path(dead, at('b')).empty());
    CHECK_FALSE(graph.lowest_common_ancestor(dead, at('b')));
    CHECK(Graph{world, dead}.cycles().empty());
}

TEST_CASE_FIXTURE(Fixture, "a weight that is missing, negative or NaN is an error") {
    connect({"ab"});
    CHECK(refused_naming(graph.shortest_path(at('a'), at('b'), "miles"), "miles"));
    CHECK_FALSE(Graph{world, ChildOf}.shortest_path(at('a'), at('b'), "km"));
    for (const double km : {-1.0, std::nan("")})
        CHECK_FALSE(graph.shortest_path(at('a').set(at('b'), Road{km}), at('b'), "km"));
}

TEST_CASE_FIXTURE(Fixture, "a topological order fails on a cycle, and names it") {
    connect({"AB", "BQ", "QB", "ZZ"});
    CHECK(graph.cycles().size() == 2);
    at('Z').destroy();
    CHECK(refusal(graph.topological_order()) == ErrorCode::cycle);
    CHECK(refused_naming(graph.topological_order(), "Q"));
    at('Q').unrelate(road);
    CHECK(spell(*graph.topological_order()) == "ABQ");
    CHECK(spell(*Graph{world, road, Direction::down}.topological_order()) == "QBA");
}

TEST_CASE_FIXTURE(Fixture, "the lowest common ancestor is not always the nearest one") {
    connect({"ar", "ax", "xy", "by", "yr", "pq"});
    CHECK(graph.lowest_common_ancestor(at('a'), at('b')) == at('y'));
    CHECK(graph.lowest_common_ancestor(at('a'), at('x')) == at('x'));
    CHECK_FALSE(graph.lowest_common_ancestor(at('a'), at('p')));
}

TEST_CASE("paths, components and ancestors agree with all-pairs distances in random graphs") {
    constexpr std::size_t size = 9;
    for (unsigned seed = 0; seed < 60; ++seed) {
        CAPTURE(seed);
        std::mt19937 random{seed};
        World world;
        const Entities nodes = world.spawn_many(size);
        const Direction direction = seed % 2 == 0 ? Direction::up : Direction::down;
        Distances km(size, std::vector<double>(size, INFINITY)), hops = km;
        for (std::size_t edge = 0; edge < size + seed % 12; ++edge) {
            const std::size_t from = edge % size, to = random() % size;
            hops[from][to] = 1;
            const Road road{km[from][to] = static_cast<double>(random() % 9)};
            world.set(nodes[direction == Direction::up ? from : to], nodes[direction == Direction::up ? to : from],
                      road);
        }
        km = close_over(km), hops = close_over(hops);
        const auto reaches = [&](std::size_t from, std::size_t to) { return from == to || hops[from][to] != INFINITY; };

        const Graph graph{world, world.id<Road>(), direction};
        const auto components = graph.strongly_connected_components();
        const auto cycles = graph.cycles();
        for (std::size_t a = 0; a < size; ++a) {
            REQUIRE((place_of(cycles, nodes[a]) < cycles.size()) == (hops[a][a] != INFINITY));
            for (std::size_t b = 0; b < size; ++b) {
                const std::size_t steps = a == b ? 1 : reaches(a, b) ? static_cast<std::size_t>(hops[a][b]) + 1 : 0;
                REQUIRE(graph.shortest_path(nodes[a], nodes[b]).size() == steps);
                const WeightedPath path = *graph.shortest_path(nodes[a], nodes[b], "km");
                REQUIRE(path.entities.empty() == !reaches(a, b));
                if (a != b && reaches(a, b)) REQUIRE(path.length == km[a][b]);

                const std::size_t of_a = place_of(components, nodes[a]), of_b = place_of(components, nodes[b]);
                REQUIRE((of_a == of_b) == (reaches(a, b) && reaches(b, a)));
                if (reaches(a, b)) REQUIRE(of_a >= of_b);

                const Entity lowest = graph.lowest_common_ancestor(nodes[a], nodes[b]);
                const std::size_t found = std::ranges::find(nodes, lowest) - nodes.begin();
                if (lowest) REQUIRE((reaches(a, found) && reaches(b, found)));
                for (std::size_t other = 0; other < size; ++other) {
                    if (!reaches(a, other) || !reaches(b, other)) continue;
                    REQUIRE(lowest);
                    REQUIRE((!reaches(other, found) || reaches(found, other)));
                }
            }
        }
    }
}

TEST_CASE_FIXTURE(Fixture, "a roll-up multiplies along each path, and sums over the paths") {
    at('c').set(at('b'), Road{2}).set(at('w'), Road{4});
    at('w').set(at('b'), Road{3});
    at('x').set(at('y'), Road{1}).set(at('b'), Road{0.5});
    at('y').set(at('x'), Road{1});
    const auto totals = [&](const Graph& from, char start) {
        const std::vector<PathTotal> found = *from.roll_up(at(start), "km");
        std::string text;
        for (const auto [entity, total] : found)
            text += std::string{world.name(entity)} + std::to_string(static_cast<int>(total));
        return text;
    };
    CHECK(totals(graph, 'c') == "w4b14");
    CHECK(totals(graph, 'b').empty());
    CHECK(graph.roll_up(at('x'), "km").error().code == ErrorCode::cycle);
    CHECK(graph.roll_up(at('c'), "miles").error().code == ErrorCode::unknown_name);
    CHECK(graph.roll_up(Entity{}, "km")->empty());

    world.destroy(at('x'));
    CHECK(totals(Graph{world, road, Direction::down}, 'b') == "w3c14");
}

TEST_CASE_FIXTURE(Fixture, "a roll-up costs its pairs, however many paths they form") {
    const Entity top = world.spawn();
    Entity last = top;
    for (int diamond = 0; diamond < 100; ++diamond) {
        const Entity join = world.spawn();
        for (int sides = 0; sides < 2; ++sides) {
            const Entity side = world.spawn();
            world.set(last, side, Road{1});
            world.set(side, join, Road{1});
        }
        last = join;
    }
    const PathTotal end = graph.roll_up(top, "km")->back();
    CHECK(end.entity == last);
    CHECK(end.total == std::pow(2.0, 100));
}

}  // namespace graph_test
