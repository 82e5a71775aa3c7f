// The aggregates `min` and `max`, and the terms `and|` and `or|`, which take their ids from an entity.
#include <limits>

#include "query/fleet.hpp"

namespace extremes_and_lists_test {

using namespace kith;

struct Reading {
    std::int64_t low = 0;
    std::uint64_t high = 0;
    double real = 0;
};
KITH_REFLECT(Reading, low, high, real);

namespace {

QueryNumber result_of(World& world, std::string_view text) {
    const Query<> query = world.check(world.query<>(text));
    REQUIRE(query.count() == 1);
    QueryNumber result;
    query.each([&](Row row) { result = row.result(); });
    return result;
}

struct Lists : Sandbox {
    Lists() {
        for (const char* name : {"Kit", "Both", "OnlyRed"}) world.entity(name).add(world.entity("Red"));
        for (const char* name : {"Kit", "Both", "OnlyBig"}) world.entity(name).add(world.entity("Big"));
        for (const char* name : {"Both", "OnlyRed", "OnlyBig", "Neither"}) world.entity(name).add<Ship>();
    }
};

}  // namespace

TEST_CASE_FIXTURE(Fleet, "min and max give a row for each group, and leave out missing keys") {
    CHECK(rows("Ship |> min Health.value") == Lines{"result=15"});
    CHECK(rows("Ship |> max Health.value") == Lines{"result=80"});
    CHECK(ask("(Cargo, $good) |> min Cargo.tons($this, $good) by $good") ==
          Lines{"good=Ice result=5", "good=Ore result=10"});
    CHECK(ask("(Cargo, $good) |> max Cargo.tons($this, $good) by $good") ==
          Lines{"good=Ice result=5", "good=Ore result=40"});
    world.spawn(Ship{});
    CHECK(rows("Ship |> min Health.value") == Lines{"result=15"});
    CHECK(result_of(world, "Planet |> min Health.value").kind == QueryNumber::Kind::null);
    CHECK(result_of(world, "Ship, Planet |> max Health.value").kind == QueryNumber::Kind::null);
}

TEST_CASE_FIXTURE(Sandbox, "min and max keep 64-bit integers exact, and do not start from zero") {
    constexpr std::int64_t lowest = std::numeric_limits<std::int64_t>::min();
    constexpr std::uint64_t highest = std::numeric_limits<std::uint64_t>::max();
    world.component<Reading>("Reading");
    world.spawn(Reading{lowest + 1, highest, -0.5});
    world.spawn(Reading{lowest, highest - 1, -2.5});
    CHECK(result_of(world, "Reading |> min Reading.low").signed_integer == lowest);
    CHECK(result_of(world, "Reading |> max Reading.low").signed_integer == lowest + 1);
    CHECK(result_of(world, "Reading |> min Reading.high").unsigned_integer == highest - 1);
    CHECK(result_of(world, "Reading |> max Reading.high").unsigned_integer == highest);
    CHECK(result_of(world, "Reading |> min Reading.real").real == -2.5);
    CHECK(result_of(world, "Reading |> max Reading.real").real == -0.5);
}

TEST_CASE_FIXTURE(Lists, "and| asks for all of an entity's ids, or| for any and not| for none") {
    CHECK(ask("Ship, and|Kit") == Lines{"this=Both"});
    CHECK(ask("Ship, or|Kit") == Lines{"this=Both", "this=OnlyBig", "this=OnlyRed"});
    CHECK(ask("Ship, not|Kit") == Lines{"this=Neither"});
    CHECK(ask("and|Kit") == Lines{"this=Both", "this=Kit"});
}

TEST_CASE_FIXTURE(Lists, "and| and or| take pairs too, but no id that an instance would not get") {
    world.entity("Kit").add(Prefab).child_of(world.entity("Shelf")).relate<Likes>(world.entity("Tea"));
    world.entity("Neither").relate<Likes>(world.entity("Tea"));
    CHECK(ask("and|Shelf.Kit").empty());
    CHECK(ask("or|Shelf.Kit") == Lines{"this=Both", "this=Neither", "this=OnlyBig", "this=OnlyRed"});
    world.entity("Both").relate<Likes>(world.entity("Tea"));
    CHECK(ask("and|Shelf.Kit") == Lines{"this=Both"});
}

TEST_CASE_FIXTURE(Lists, "and| and or| apply to any source, and follow edits of the rows") {
    world.entity("Pilot").relate<Likes>(world.entity("Both")).relate<Likes>(world.entity("OnlyRed"));
    CHECK(ask("Likes(Pilot, $x), and|Kit($x)") == Lines{"x=Both"});
    CHECK(ask("Likes(Pilot, $x), or|Kit($x)") == Lines{"x=Both", "x=OnlyRed"});

    const Query<> all = world.check(world.query<>("Ship, and|Kit")), any = world.check(world.query<>("Ship, or|Kit"));
    CHECK(all.count() == 1);
    CHECK(any.count() == 3);
    world.entity("OnlyRed").add(world.entity("Big"));
    world.remove(world.entity("OnlyBig"), world.entity("Big"));
    CHECK(all.count() == 2);
    CHECK(any.count() == 2);
}

}  // namespace extremes_and_lists_test
