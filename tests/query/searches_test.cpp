// Searches that change their method once they have cost enough must not change their answers.
#include <doctest/doctest.h>

#include <algorithm>
#include <random>

#include "query/fleet.hpp"
#include "reference/scenario.hpp"

namespace searches_test {

using namespace kith;

namespace {

// A random graph of `Link`, with cycles for odd seeds.
struct Network : Sandbox {
    explicit Network(unsigned seed) : random{seed} {
        for (std::size_t i = 1; i < all.size(); ++i) {
            for (std::size_t more = random() % (2 + seed % 3); more > 0; --more) {
                const bool backward = seed % 2 == 0 || random() % 8 != 0;
                world.relate(all[i], link,
                             all[backward ? i - 1 - random() % std::min<std::size_t>(i, 9) : random() % all.size()]);
            }
        }
    }

    std::mt19937 random;
    Entity link = world.entity("Link").add(Transitive);
    Entities all = world.spawn_many(150, Position{});
};

}  // namespace

TEST_CASE("up finds the same holder for all rows at once as for each alone") {
    for (const unsigned seed : reference::seeds(12)) {
        CAPTURE(seed);
        Network net{seed};
        for (int i = 0; i < 4; ++i) net.world.set(net.all[net.random() % 60], Health{});
        auto alone = *net.world.query<>("Position, ?Health(up Link)");
        net.world.query<>("Position, ?Health(up Link)")->each([&](Row row) {
            alone.bind("this", row.entity());
            REQUIRE(alone.first([&](Row one) { REQUIRE(one.field(1).source == row.field(1).source); }));
        });
    }
}

TEST_CASE("tests of many paths agree with a search for each") {
    for (const unsigned seed : reference::seeds(12)) {
        CAPTURE(seed);
        Network net{seed};
        const Entity asks = net.world.entity("Asks");
        auto search = *net.world.query<>("Link($from, $to)");
        std::size_t missing = 0;
        for (const Entity entity : net.all) {
            Entities reached;
            search.bind("from", entity);
            search.each([&](Row row) { reached.push_back(row.var("to")); });
            net.world.relate(entity, asks, entity);
            for (int i = 0; i < 6; ++i) net.world.relate(entity, asks, net.all[net.random() % net.all.size()]);
            for (const Entity target : net.world.targets(entity, asks))
                missing += std::ranges::count(reached, target) == 0 ? 1 : 0;
        }
        CHECK(net.world.query<>("(Asks, $x), !(Link, $x)")->count() == missing);
    }
}

TEST_CASE_FIXTURE(Sandbox, "sorting by a variable orders paths bytewise, whatever the names") {
    std::mt19937 random{1};
    const std::array names{"a", "a-b", "a.b", "a b", "ab", "#1", "kith", "ChildOf", "a\\", "b"};
    Entities all;
    for (int i = 0; i < 400; ++i) {
        const Entity entity = random() % 4 == 0 ? world.spawn() : world.spawn(Position{});
        if (i != 0 && random() % 10 != 0) world.relate(entity, ChildOf, all[random() % all.size()]);
        if (random() % 8 != 0) static_cast<void>(world.try_set_name(entity, names[random() % names.size()]));
        all.push_back(entity);
    }
    Lines paths;
    world.query<>("Position || $this == kith.ChildOf |> sort $this")->each([&](Entity entity) {
        paths.push_back(world.path(entity));
    });
    CHECK(paths.size() > 250);
    CHECK(std::ranges::is_sorted(paths));
}

}  // namespace searches_test
