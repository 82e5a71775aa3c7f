// What a query or its world keeps from one run to the next changes no answer.
#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <optional>
#include <random>
#include <thread>

#include "query/fleet.hpp"

namespace repeated_runs_test {

using namespace kith;

namespace {

struct Reading {
    std::int8_t small;
    std::uint64_t large;
    float real;
};
KITH_REFLECT(Reading, small, large, real);

template <class... T>
Entities visited(const Query<T...>& query) {
    Entities found;
    query.each([&](Entity entity, auto&&... /*values*/) { found.push_back(entity); });
    return found;
}

}  // namespace

TEST_CASE_FIXTURE(Sandbox,
                  "a query that is made again and again sees each edit, and nothing of an earlier one's settings") {
    const Entity first = world.spawn(Health{1});
    CHECK(visited(world.query<Health>()) == Entities{first});
    const Entity second = world.spawn(Health{2}, Position{});
    {
        auto limited = world.query<Health>();
        limited.limit(1);
        CHECK(visited(limited).size() == 1);
    }
    CHECK(visited(world.query<Health>()).size() == 2);
    std::size_t inner = 0;
    world.query<Health>().each([&](Health&) { inner += visited(world.query<Health>()).size(); });
    CHECK(inner == 4);

    world.destroy(first);
    world.spawn_many(100, Health{3}, Position{});
    CHECK(visited(world.query<Health>()).front() == second);
    for (const Entity entity : visited(world.query<Health>())) world.destroy(entity);
    CHECK(visited(world.query<Health>()).empty());
    world.component<Health>().add(Shared);
    CHECK_THROWS_AS(static_cast<void>(world.query<Health>()), Error);
}

TEST_CASE("a query without text may be made on several threads at once, and destroyed after its world") {
    std::optional<Query<const Health>> late;
    World world;
    world.spawn_many(10, Health{1});
    late = world.query<const Health>();
    std::array<std::size_t, 3> rows{};
    {
        std::vector<std::thread> threads;
        threads.reserve(rows.size());
        for (std::size_t& count : rows) {
            threads.emplace_back([&] {
                for (int i = 0; i < 200; ++i) count += visited(world.query<const Health>()).size();
            });
        }
        for (std::thread& thread : threads) thread.join();
    }
    CHECK(rows == std::array<std::size_t, 3>{2000, 2000, 2000});
}

TEST_CASE_FIXTURE(Sandbox, "a plain loop follows a singleton as it comes, moves and goes") {
    world.component<Health>().add(Singleton);
    world.spawn_many(3, Position{});
    const auto query = world.query<const Position, const Health>();
    const auto sum = [&] {
        int total = 0;
        query.each([&](const Position&, const Health& health) { total += health.value; });
        return total;
    };
    CHECK(sum() == 0);
    world.set_singleton(Health{2});
    CHECK(sum() == 6);
    world.add(world.id<Health>(), world.spawn());
    world.set_singleton(Health{3});
    CHECK(sum() == 9);
    world.remove<Health>(world.id<Health>());
    CHECK(query.count() + sum() == 0);
}

TEST_CASE_FIXTURE(Sandbox, "the values of a partitioned pair are a column, whose writes change filters see") {
    const Entity ore = world.entity("Ore");
    world.component<Health>().add(Partition);
    for (const Entity entity : world.spawn_many(100, Position{})) {
        world.set(entity, ore, Health{1});
        world.set(entity, world.entity("Ice"), Health{2});
    }
    const auto changed = *world.query<>("changed|(Health, *)");
    CHECK(visited(changed).size() == 200);
    std::vector<std::size_t> chunks;
    world.query<Health>("(Health, Ore)")->each_chunk([&](Chunk, std::span<Health> values) {
        chunks.push_back(values.size());
    });
    CHECK(chunks == std::vector<std::size_t>{100});
    CHECK(changed.count() == 100);
}

TEST_CASE_FIXTURE(Sandbox, "explain says that Partition would pay for few bases, and not for many parents") {
    world.component<Health>().relate(OnInstantiate, Inherit);
    const Entity base = world.prefab("Base").set(Health{1});
    for (const Entity entity : world.spawn_many(1200, Position{})) world.ref(entity).is_a(base).child_of(world.spawn());
    const auto query = *world.query<const Position, const Health>("(ChildOf, $parent)");
    REQUIRE(query.explain().hints.size() == 1);
    CHECK(query.explain().hints[0].find("'IsA'") != std::string::npos);
    world.add(IsA, Partition);
    CHECK(query.explain().hints.empty());
    for (int run = 0; run < 3; ++run) {
        int total = 0;
        query.each([&](const Position&, const Health& health) { total += health.value; });
        CHECK(total == 1200);
    }
}

TEST_CASE_FIXTURE(Sandbox, "a plain loop marks its writes once a change filter starts to watch") {
    world.spawn_many(3, Health{});
    const auto writer = world.query<Health>();
    visited(writer);
    const auto changed = *world.query<>("changed|Health");
    visited(changed);
    CHECK(changed.empty());
    visited(writer);
    CHECK(changed.count() == 3);
}

TEST_CASE_FIXTURE(Sandbox,
                  "a sort whose keys are as they were compares each row once, and any other is as a fresh one") {
    std::mt19937 random{1};
    const auto key = [&] { return Health{static_cast<int>(random() % 40)}; };
    Entities all;
    for (int i = 0; i < 300; ++i) all.push_back(world.spawn(key()));
    std::size_t comparisons = 0;
    auto compared = world.query<const Health>();
    compared.order_by<Health>([&](const Health& a, const Health& b) {
        ++comparisons;
        return a.value < b.value;
    });
    const auto sorted = *world.query<const Health>("Health |> sort Health.value");
    for (int frame = 0; frame < 30; ++frame) {
        for (int edits = frame * frame % 50; edits > 0; --edits) {
            Entity& entity = all[random() % all.size()];
            if (!world.alive(entity)) entity = world.spawn();
            world.set(entity, key());
            if (random() % 4 == 0) world.destroy(entity);
        }
        Entities expected = visited(world.query<const Health>());
        std::ranges::stable_sort(expected, {}, [&](Entity entity) { return world.get<Health>(entity)->value; });
        REQUIRE(visited(sorted) == expected);
        REQUIRE(visited(compared) == expected);
        comparisons = 0;
        REQUIRE(visited(compared) == expected);
        REQUIRE(comparisons == expected.size() - 1);
    }
}

TEST_CASE_FIXTURE(Sandbox, "a value filter gives the same rows one by one, in chunks and as a count, at any bounds") {
    world.component<Reading>("Reading");
    std::mt19937 random{2};
    const std::array reals{0.1F, -0.0F, 1e30F, std::nanf(""), std::numeric_limits<float>::infinity(), -3.5F};
    for (int i = 0; i < 1500; ++i) {
        const auto small = static_cast<std::int8_t>(i / 200 % 2 == 0 ? random() : 127);
        world.spawn(
            Reading{small, random() % 2 == 0 ? ~std::uint64_t{0} : random() % 9, reals[random() % reals.size()]});
    }
    const auto check = [&](const std::string& text, auto holds) {
        CAPTURE(text);
        Entities expected, chunked;
        world.query<const Reading>().each([&](Entity entity, const Reading& reading) {
            if (holds(reading)) expected.push_back(entity);
        });
        const auto query = *world.query<const Reading>("Reading." + text);
        query.each_chunk([&](Chunk chunk, auto) {
            for (std::size_t i = 0; i < chunk.size(); ++i) chunked.push_back(chunk[i].entity());
        });
        query.each([&](Row row, const Reading& reading) { REQUIRE(world.get<Reading>(row.entity()) == &reading); });
        CHECK((visited(query) == expected));
        CHECK((chunked == expected));
        CHECK(query.count() == expected.size());
    };
    check("small > 20", [](const Reading& r) { return r.small > 20; });
    check("small <= -2.5", [](const Reading& r) { return r.small <= -3; });
    check("small != 127", [](const Reading& r) { return r.small != 127; });
    check("small < 1000", [](const Reading&) { return true; });
    check("small > 127", [](const Reading&) { return false; });
    check("small == 0.5", [](const Reading&) { return false; });
    check("large > 4", [](const Reading& r) { return r.large > 4; });
    check("large < -1", [](const Reading&) { return false; });
    check("real == 0.1", [](const Reading& r) { return r.real == 0.1F; });
    check("real < 0.1", [](const Reading& r) { return r.real < 0.1F; });
    check("real >= 0", [](const Reading& r) { return r.real >= 0; });
    check("real > 1e30", [](const Reading& r) { return r.real > 1e30F; });
    check("real != 0", [](const Reading& r) { return r.real != 0; });
}

}  // namespace repeated_runs_test
