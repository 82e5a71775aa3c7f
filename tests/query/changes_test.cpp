// Change filters on what has no value of its own, or lies on another entity.
#include <doctest/doctest.h>

#include <map>
#include <random>
#include <set>

#include "query/fleet.hpp"
#include "reference/scenario.hpp"

namespace changes_test {

using namespace kith;

namespace {

std::set<Entity> run(const Query<>& query) {
    std::set<Entity> found;
    query.each([&](Entity entity) { found.insert(entity); });
    return found;
}

using Found = std::set<Entity>;

std::map<Entity, Entity> holders(const Query<>& query) {
    std::map<Entity, Entity> found;
    query.each([&](Row row) { found[row.entity()] = row.field(0).source; });
    return found;
}

}  // namespace

TEST_CASE_FIXTURE(Sandbox, "a value that is read from above changes with its holder") {
    world.component<Health>().add(Tracked);
    const Entity top = world.spawn(Health{1});
    const Entity other = world.spawn(Health{2});
    const Entity middle = world.spawn().child_of(top);
    const Entity leaf = world.spawn().child_of(middle);
    world.set_name(leaf, "leaf");
    const auto text = std::string{"changed|Health"};
    const auto up = *world.query<>(text + "(up)");
    const auto cascade = *world.query<>(text + "(cascade)");
    const auto fixed = *QueryBuilder{world}.with<Health>().on(leaf).up().changed().build();
    const auto expect = [&](const Found& rows) {
        CHECK(up.count() == rows.size());
        CHECK(run(up) == rows);
        CHECK(run(cascade) == rows);
        CHECK(run(fixed).size() == rows.count(leaf));
        CHECK(run(up).size() + run(cascade).size() + run(fixed).size() == 0);
    };
    expect({middle, leaf});
    world.relate(middle, ChildOf, other);
    expect({middle, leaf});
    const Entity late = world.spawn().child_of(top);
    expect({late});
    world.set(middle, Health{3});
    expect({leaf});
    world.remove<Health>(middle);
    expect({leaf});
    world.relate(other, ChildOf, top);
    expect({other});
    world.set(top, Health{4});
    expect({late, other});
}

TEST_CASE_FIXTURE(Sandbox, "an inherited value changes with the base, and when an override goes") {
    world.component<Health>().add(Tracked);
    const auto query = *world.query<>("changed|Health");
    world.component<Health>().relate(OnInstantiate, Inherit);
    const Entity light = world.prefab("Light").set(Health{1});
    const Entity heavy = world.prefab("Heavy").set(Health{9});
    const Entity tank = world.spawn().is_a(light);
    CHECK(run(query) == Found{tank});
    const Entity late = world.spawn().is_a(light);
    CHECK(run(query) == Found{late});
    world.remove(tank, {IsA, light});
    world.relate(tank, IsA, heavy);
    CHECK(run(query) == Found{tank});
    world.set(late, Health{5});
    CHECK(run(query) == Found{late});
    world.remove<Health>(late);
    CHECK(run(query) == Found{late});
    CHECK(run(query).empty());
}

TEST_CASE_FIXTURE(Sandbox, "pairs and sparse tags without a value count as changed when they are added") {
    const Entity hot = world.entity("Hot").add(Sparse);
    const Entity likes = world.entity("Likes");
    const Entity a = world.spawn(), b = world.spawn();
    const Entity child = world.spawn().child_of(a).add(hot).relate(likes, a);
    const auto moved = *world.query<>("added|(ChildOf, *), (Likes, _)");
    const auto heated = *world.query<>("changed|Hot");
    const auto liked = *world.query<>("added|(Likes, $x)");
    CHECK(run(moved).size() + run(heated).size() + run(liked).size() == 3);
    CHECK(run(moved).size() + run(heated).size() + run(liked).size() == 0);

    world.relate(child, ChildOf, b);
    world.add(a, hot);
    world.relate(child, likes, b);
    CHECK(run(moved) == Found{child});
    CHECK(run(heated) == Found{a});
    Entities targets;
    liked.each([&](Row row) { targets.push_back(row.var("x")); });
    CHECK(targets == Entities{b});

    world.remove(child, hot);
    world.add(child, hot);
    CHECK(run(heated) == Found{child});
    CHECK(run(moved).empty());
}

TEST_CASE_FIXTURE(Sandbox, "a change filter keeps tracking an id that a restore has brought back or made anew") {
    Snapshot before_the_type, before_the_delete;
    const Entity entity = world.spawn();
    const Entity tag = world.entity("Tag");
    REQUIRE(before_the_type.take(world));
    struct Late {
        int value;
    };
    world.component<Late>("Late");
    world.add(entity, tag);
    const auto tagged = *world.query<>("added|Tag");
    const auto late = *world.query<>("changed|Late");
    REQUIRE(before_the_delete.take(world));
    world.destroy(tag);
    REQUIRE(before_the_delete.restore(world));
    CHECK(run(tagged) == Found{entity});
    CHECK(run(tagged).empty());

    REQUIRE(before_the_type.restore(world));
    world.set(entity, Late{1});
    CHECK(run(late) == Found{entity});
    CHECK(run(late).empty());
    world.set(entity, Late{2});
    CHECK(run(late) == Found{entity});
}

TEST_CASE("a change filter gives every row whose holder is new, and none in a world at rest") {
    std::size_t new_holders = 0;
    for (const unsigned seed : reference::seeds(8)) {
        CAPTURE(seed);
        std::mt19937 random{seed};
        World world;
        const Entity lit = world.entity("Lit").add(seed % 2 == 0 ? Sparse : CanToggle);
        if (seed % 4 < 2) world.relate(lit, OnInstantiate, Inherit);
        const Entity needs = world.entity("Needs").add(Traversable);
        const Entities all = world.spawn_many(24);
        const std::string term = seed % 8 < 4 ? "Lit(up Needs)" : "Lit(self|up Needs)";
        const auto plain = *world.query<>(term);
        const auto changed = *world.query<>("changed|" + term);
        std::map<Entity, Entity> before;
        for (int step = 0; step < 400; ++step) {
            const std::size_t index = 1 + random() % (all.size() - 1);
            const Entity entity = all[index];
            const Id id = std::array<Id, 4>{lit, Id{needs, all[random() % index]}, Id{needs, all[index - 1]},
                                            Id{IsA, all[random() % index / 4]}}[random() % 4];
            if (!world.owns(entity, id)) {
                if (id != Id{lit} || random() % 3 == 0) world.add(entity, id);
            } else if (id == Id{lit} && seed % 2 == 1 && random() % 2 == 0) {
                world.toggle(entity, lit, !world.enabled(entity, lit));
            } else {
                world.remove(entity, id);
            }
            const std::map<Entity, Entity> after = holders(plain);
            const Found reported = run(changed);
            for (const auto& [source, holder] : after) {
                if (before[source] == holder) continue;
                ++new_holders;
                REQUIRE(reported.contains(source));
            }
            REQUIRE(changed.empty());
            before = after;
        }
    }
    CHECK(new_holders > 100);
}

}  // namespace changes_test
