// Large and deep worlds. KITH_TEST_SCALE=50 gives the full sizes: 100,000 bases, and a million levels.
#include <memory>

#include "kith/kith.hpp"
#include "kith/relations/graph.hpp"
#include "reference/scenario.hpp"
#include "relations/support.hpp"

namespace scale_test {

using namespace kith;

namespace {

const std::size_t many = std::size_t{2'000} * reference::test_scale();
const std::size_t very_many = 10 * many;

}  // namespace

TEST_CASE_FIXTURE(WorldFixture, "an observer of a dead entity lasts while a snapshot can bring that back") {
    const Entity unit = world.spawn(Health{});
    const auto calls = std::make_shared<int>(0);
    world.observe<Health>(Trigger::set, [calls](const Event&) { ++*calls; }, {.entity = unit});
    Snapshot undo;
    world.check(undo.take(world));
    world.destroy(unit);
    world.check(shrink_to_fit(world));
    world.check(undo.restore(world));
    world.set(unit, Health{1});
    CHECK(*calls == 1);

    undo = {};
    world.destroy(unit);
    world.check(shrink_to_fit(world));
    CHECK(calls.use_count() == 1);
}

TEST_CASE_FIXTURE(WorldFixture, "an instance of a deep line of bases gets what any of them has, as they change") {
    const Entities line = world.spawn_many(many, Position{});
    const Entity liked = world.spawn();
    world.relate<Likes>(line[0], liked);
    for (std::size_t i = 1; i < line.size(); ++i) world.relate(line[i], IsA, line[i - 1]);
    const auto instance = [&] { return world.spawn().is_a(line.back()); };
    CHECK(instance().owns<Likes>(liked));
    CHECK_FALSE(instance().owns<Health>());

    world.set(line[5], Health{5});
    CHECK(instance().get<Health>()->value == 5);
    world.set(line[many / 2], Health{7});
    CHECK(instance().get<Health>()->value == 7);
    world.component<Cargo>().add(Sparse);
    instance();
    world.set(line[3], Cargo{3});
    CHECK(instance().get<Cargo>()->tons == 3);
    world.destroy(line[4]);
    CHECK_FALSE(instance().owns<Cargo>());
}

TEST_CASE("a deep chain is built, queried, saved, loaded and deleted") {
    World world;
    const Entities chain = world.spawn_many(very_many);
    world.set_name(chain.front(), "Root");
    world.set(chain.front(), Health{});
    for (std::size_t i = 1; i < chain.size(); ++i) world.ref(chain[i]).child_of(chain[i - 1]).set_name("next");
    CHECK(refusal(world.try_relate(chain.front(), ChildOf, chain.back())) == ErrorCode::cycle);
    CHECK(ancestors(world, chain.back()).size() == chain.size() - 1);
    CHECK(Graph{world, ChildOf}.strongly_connected_components().size() == chain.size());
    CHECK(world.query<>("Health(cascade)")->count() == chain.size() - 1);

    World loaded;
    REQUIRE(from_json(loaded, *to_json(world)));
    CHECK(descendants(loaded, loaded.lookup("Root")).size() == chain.size() - 1);

    std::size_t deaths = 0;
    world.observe(Trigger::remove, {ChildOf, Any}, [&](const Event&) { ++deaths; });
    world.destroy(chain.front());
    CHECK(deaths == chain.size() - 1);
    CHECK_FALSE(world.alive(chain.back()));
}

TEST_CASE_FIXTURE(WorldFixture, "a deep tree is built from its leaf up, cloned and instantiated") {
    const Entities chain = world.spawn_many(many);
    for (std::size_t i = 1; i < chain.size(); ++i) world.relate(chain[i - 1], ChildOf, chain[i]);
    const Entity root = world.ref(chain.back()).add(Prefab);
    CHECK(descendants(world, *clone(world, root)).size() == chain.size() - 1);
    CHECK(descendants(world, world.spawn().is_a(root)).size() == chain.size() - 1);
}

}  // namespace scale_test
