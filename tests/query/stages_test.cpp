// Columns, groups and the stages that stream.
#include <map>
#include <random>

#include "query/fleet.hpp"

namespace stages_test {

using namespace kith;

TEST_CASE_FIXTURE(Fleet, "only columns remain after select, distinct and aggregates") {
    CHECK(rows("(Cargo, $g) |> count as n by $g |> select name($g) as good, n * 2 |> sort good") ==
          Lines{"good=Ice, n * 2=2", "good=Ore, n * 2=4"});
    CHECK(rows("Ship |> count by $this |> select Health.value, result |> max result") == Lines{"max result=1"});
    CHECK(ask("(Cargo, $g) |> distinct $this") == Lines{"this=Bell", "this=Comet"});
    CHECK(says(refusal("Ship, (Cargo, $g) |> select $g |> sort Health.value"), "$this is gone"));
    CHECK(says(refusal("Ship |> select Health.value as total |> where totl > 1"), "did you mean 'total'"));
    CHECK(says(refusal("Ship |> select $this, 1 as this"), "listed twice"));
    CHECK(says(refusal("Ship |> where Planet"), "takes comparisons"));
    CHECK(says(refusal("Ship |> sum distinct Health.value"), "only 'count'"));
    CHECK(!world.query<Health>("Ship |> select $this"));
    CHECK(ask("(Cargo, $count) |> count by $count") == Lines{"count=Ice result=1", "count=Ore result=2"});
}

TEST_CASE_FIXTURE(Fleet, "aggregates leave nulls out, and a null key is a group") {
    CHECK(
        ask("Ship |> count, count Orders.stance, min name($this), max Orders.stance by Orders.armed") ==
        Lines{"Orders.armed=null, count=2, count Orders.stance=0, min name($this)=Bell, max Orders.stance=null",
              "Orders.armed=true, count=1, count Orders.stance=1, min name($this)=Ajax, max Orders.stance=Aggressive"});
    CHECK(rows("Planet |> count, sum Health.value, avg Health.value") ==
          Lines{"count=3, sum Health.value=0, avg Health.value=null"});
    // 15 and 15.0 are one value.
    CHECK(rows("Ship |> count distinct coalesce(Health.value * Cargo.tons($this, Ice) / 5 - 65, 15) as n") ==
          Lines{"n=1"});
}

struct Narrow {
    std::int8_t small;
    std::uint32_t large;
};
KITH_REFLECT(Narrow, small, large);

struct Packed {
    std::int32_t value;
};
KITH_REFLECT(Packed, value);

TEST_CASE("narrow integers add up past their own width, in whole columns and in parts of them") {
    World world;
    world.component<Packed>().add(CanToggle);
    const std::vector<Entity> all = world.spawn_many(3000, Narrow{-100, 4'000'000'000U}, Packed{-2'000'000'000});
    const auto result = [&](std::string_view text) {
        std::int64_t sum = 0;
        world.check(world.query<>(text)).each([&](Row row) { sum = row.result().signed_integer; });
        return sum;
    };
    CHECK(result("stages_test.Narrow |> sum stages_test.Narrow.small") == -300'000);
    CHECK(result("stages_test.Narrow |> sum stages_test.Narrow.large") == 12'000'000'000'000);
    CHECK(result("stages_test.Narrow |> offset 1500 |> sum stages_test.Narrow.small") == -150'000);
    CHECK(result("stages_test.Narrow |> sum stages_test.Packed.value") == -6'000'000'000'000);
    world.toggle<Packed>(all[7], false);
    CHECK(result("stages_test.Narrow |> sum stages_test.Packed.value") == -5'998'000'000'000);
}

TEST_CASE_FIXTURE(Fleet, "a cell's string outlives a write to the field it came from") {
    Lines notes;
    world.query<>("Orders |> select Orders.note")->each([&](Row row) {
        world.get_mut<Orders>((*this)["Ajax"])->note.assign(14, 'x');
        notes.emplace_back(row.cell(0).string);
    });
    CHECK(notes == Lines{"Guard the iron"});
}

TEST_CASE_FIXTURE(Fleet, "explain gives the rows of each stage") {
    const Explanation plan = world.query<>("Health |> where Health.value > 20 |> count")->explain();
    REQUIRE(plan.steps.size() == 3);
    CHECK(plan.steps[1].description == "where Health.value > 20");
    CHECK(plan.steps[1].actual_rows == 2);
    CHECK(plan.rows == 1);
}

struct Crowd : Sandbox {
    // Several batches in each of three tables, with many ties.
    Crowd() {
        std::mt19937 random{7};
        for (int i = 0; i < 3500; ++i) {
            const EntityRef unit = world.spawn().add((*this)["Unit"]);
            if (i % 7 != 0) unit.set(Health{static_cast<int>(random() % 200) - 100});
            if (i % 5 != 0) unit.set(Position{static_cast<float>(random() % 50) / 4, 0});
        }
    }
};

TEST_CASE_FIXTURE(Crowd, "the first rows of a sort are the same with a limit as without") {
    for (const std::string keys : {"Health.value", "Health.value desc", "Position.x desc",
                                   "Position.x, Health.value desc", "Health.value % 3, $this desc"}) {
        const Lines all = rows("Unit |> sort " + keys);
        CHECK_MESSAGE(
            rows("Unit |> sort " + keys + " |> offset 3 |> limit 40") == Lines(all.begin() + 3, all.begin() + 43),
            keys);
    }
}

TEST_CASE_FIXTURE(Crowd, "groups add up over many batches, and again in a second run") {
    const Query<> query = *world.query<>("Unit |> count as n, sum Health.value as total by floor(Position.x) as band");
    for (int run = 0; run < 2; ++run) {
        std::map<int, std::pair<std::uint64_t, std::int64_t>> expected;
        for (const Entity unit : world.owners((*this)["Unit"])) {
            const Position* at = world.get<Position>(unit);
            auto& [count, total] = expected[at ? static_cast<int>(at->x) : -1];
            ++count;
            total += world.has<Health>(unit) ? world.get<Health>(unit)->value : 0;
        }
        decltype(expected) found;
        query.each([&](Row row) {
            const QueryCell band = row.cell("band");
            found[band.is_null() ? -1 : static_cast<int>(band.real)] = {row.cell("n").unsigned_integer,
                                                                        row.cell("total").signed_integer};
        });
        CHECK(found == expected);
        world.query<Health>().each([](Health& health) { health.value *= 3; });
    }
}

TEST_CASE_FIXTURE(Crowd, "stages follow an ordering, and typed fields follow stages") {
    Query<Health> query = *world.query<Health>("Unit |> limit 2 by Health.value % 2 |> where Health.value != 0");
    query.order_by<Health>([](const Health& a, const Health& b) { return a.value > b.value; });
    std::vector<int> values;
    query.each([&](Health& health) { values.push_back(health.value); });
    CHECK(values == std::vector{99, 99, 98, 98, -1, -1});
}

TEST_CASE_FIXTURE(Crowd, "a budget stops a stage, which then gives no rows") {
    std::size_t visited = 0;
    const Result<> outcome =
        world.query<>("Unit |> count by Health.value")->try_each({.steps = 2000}, [&](Row) { ++visited; });
    CHECK(!outcome);
    CHECK(visited == 0);
}

}  // namespace stages_test
