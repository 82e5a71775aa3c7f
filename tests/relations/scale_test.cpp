// Large and deep worlds. KITH_TEST_SCALE=50 gives the full sizes: 100,000 targets, and a million sources or levels.
#include <fstream>
#include <memory>
#include <random>

#include "kith/kith.hpp"
#include "kith/relations/graph.hpp"
#include "reference/scenario.hpp"
#include "relations/support.hpp"

#if defined(__GLIBC__)
#include <malloc.h>
#include <unistd.h>

// Defined by a sanitizer's run-time library, whose allocator replaces that of the C library.
extern "C" [[gnu::weak]] std::size_t
__sanitizer_get_current_allocated_bytes();  // NOLINT(readability-identifier-naming)
#endif

namespace scale_test {

using namespace kith;

namespace {

#if defined(__GLIBC__)
constexpr bool can_measure_memory = true;

// The heap in use, with the blocks that kith maps for itself.
std::ptrdiff_t bytes_in_use() {
    if (__sanitizer_get_current_allocated_bytes)
        return static_cast<std::ptrdiff_t>(__sanitizer_get_current_allocated_bytes());
    std::ptrdiff_t data_pages = 0;
    {
        std::ifstream sizes{"/proc/self/statm"};
        for (int field = 0; field < 6; ++field) sizes >> data_pages;
    }
    return data_pages * sysconf(_SC_PAGESIZE) - static_cast<std::ptrdiff_t>(mallinfo2().fordblks);
}
#else
constexpr bool can_measure_memory = false;
std::ptrdiff_t bytes_in_use() { return 0; }
#endif

const std::size_t many = std::size_t{2'000} * reference::test_scale();
const std::size_t very_many = 10 * many;

Entities in_random_order(Entities entities) {
    std::ranges::shuffle(entities, std::mt19937{static_cast<unsigned>(entities.size())});
    return entities;
}

// Makes and removes a pair for each of `count` entities, and checks what that costs in memory.
template <class Relate, class Unrelate>
void check_linear_memory(World& world, std::size_t count, Relate relate, Unrelate unrelate) {
    const Entities others = world.spawn_many(count);
    const Entities arriving = in_random_order(others), leaving = in_random_order(arriving);
    const std::ptrdiff_t before = bytes_in_use();
    for (const Entity other : arriving) relate(other);
    const std::ptrdiff_t with_pairs = bytes_in_use() - before;
    CHECK(world.stats().pairs == count);
    CHECK(with_pairs / static_cast<std::ptrdiff_t>(count) >= 16);
    CHECK(with_pairs / static_cast<std::ptrdiff_t>(count) < 160);
    for (const Entity other : leaving) unrelate(other);
    CHECK(world.stats().pairs == 0);
    CHECK(bytes_in_use() - before < with_pairs);
}

}  // namespace

TEST_CASE_FIXTURE(WorldFixture, "memory levels off as families come and go" * doctest::skip(!can_measure_memory)) {
    const Entity zone = world.entity("Zone").add(Exclusive).add(Partition);
    world.component<Label>().add(Shared);
    const Query<> children = *world.query<>("(ChildOf, *)");
    const auto churn = [&](std::size_t families) {
        for (std::size_t i = 0; i < families; ++i) {
            const EntityRef parent = world.spawn(Label{std::to_string(i)}).set_name(std::to_string(i));
            world.spawn(Health{}).child_of(parent).relate(zone, parent).add(parent);
            world.spawn().child_of(parent).set(parent, Cargo{});
            REQUIRE(children.count() == 2);
            parent.destroy();
        }
    };
    churn(500);
    const std::ptrdiff_t settled = bytes_in_use();
    churn(many);
    CHECK(bytes_in_use() - settled < 64 * 1024);
}

TEST_CASE_FIXTURE(WorldFixture, "one entity gains and loses many targets" * doctest::skip(!can_measure_memory)) {
    const EntityRef hub = world.spawn();
    check_linear_memory(
        world, many, [&](Entity target) { hub.set(target, Cargo{}); },
        [&](Entity target) { hub.unrelate<Cargo>(target); });
}

TEST_CASE_FIXTURE(WorldFixture, "one target gains and loses many sources" * doctest::skip(!can_measure_memory)) {
    const EntityRef hub = world.spawn();
    SUBCASE("in any order") {}
    SUBCASE("keeping their order") { hub.add(Ordered); }
    check_linear_memory(
        world, very_many, [&](Entity child) { world.relate(child, ChildOf, hub); },
        [&](Entity child) { world.destroy(child); });
}

TEST_CASE_FIXTURE(WorldFixture, "columns, names, sparse values and observers go with their entities" *
                                    doctest::skip(!can_measure_memory)) {
    struct Bulky {
        char bytes[512];
    };
    struct Loose : Bulky {};
    world.component<Loose>().add(Sparse);
    const std::ptrdiff_t before = bytes_in_use();
    const Entities all = world.spawn_many(very_many, Bulky{}, Loose{});
    for (const Entity entity : all) {
        world.set_name(entity, std::string(300, 'n') + std::to_string(entity.index));
        world.observe<Bulky>(Trigger::set, [padding = Bulky{}](const Event&) { CHECK(padding.bytes[0] == 0); },
                             {.entity = entity});
    }
    const std::ptrdiff_t peak = bytes_in_use() - before;
    for (std::size_t i = 0; i < all.size(); ++i) {
        if (i % (all.size() / 10) != 0) world.destroy(all[i]);
    }
    SUBCASE("within some thousands of edits") {
        for (int i = 0; i < 6000; ++i) world.spawn(Health{}).destroy();
    }
    SUBCASE("at once") { world.check(shrink_to_fit(world)); }
    CHECK(bytes_in_use() - before < peak / 10);
    CHECK(world.owners(world.id<Loose>()).size() == 10);
}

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
