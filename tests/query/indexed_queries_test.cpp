// Two worlds get the same edits, and only one has indexes. Every query must give the same rows in the same order.
#include <doctest/doctest.h>

#include <cmath>
#include <optional>
#include <random>

#include "kith/query/query.hpp"
#include "kith/query/spatial_index.hpp"
#include "kith/query/value_index.hpp"
#include "kith/relations/snapshot.hpp"
#include "reference/scenario.hpp"

namespace indexed_queries_test {

using namespace kith;

struct Unit {
    int code = 0;
    float heat = 0;
    std::string label;
    std::optional<int> rank;
    Entity friend_of;
};
KITH_REFLECT(Unit, code, heat, label, rank, friend_of);

struct Place {
    float x = 0, y = 0;
};
KITH_REFLECT(Place, x, y);

struct Load {
    int tons = 0;
};
KITH_REFLECT(Load, tons);

namespace {

constexpr std::array texts{
    "Unit.code == 7",
    "Unit.code == @n",
    "Unit.code > @n, Unit.code <= @n + 4, Red",
    "@n * 2 > Unit.code, Unit.code > @n * 2 - 3",
    "Unit.code == @n, Red",
    "Unit.code == @n |> count",
    "Unit.heat == @n",
    "Unit.code($u) == @n",
    "Unit.heat < 0.3, !Red",
    "Unit.label == \"7\"",
    "Unit.label >= \"97\"",
    "Unit.rank == @n",
    "Unit.rank == null, Unit.code < 3",
    "Unit.friend_of == $me",
    "Boss($b), Unit.friend_of == $b",
    "Boss($b), Unit.code == Unit.code($b)",
    "Boss($b), Unit.friend_of == Unit.friend_of($b)",
    "(Serves, Crown), Unit.code == @n",
    "(Serves, _), Unit.code < 4",
    "(Serves, $_lord), Unit.code < 4",
    "Boss, !{ Unit.code($other) == Unit.code + 1 }",
    "Unit.code == 3 || Unit.code == 90",
    "Load.tons($this, $good) == @n",
    "Load.tons($this, Ore) > 97",
    "Load.tons($this, Ore) > 90, Load.tons($this, Crown) < 30",
    "distance(Place, Place($me)) < 9",
    "Red, @n / 8 >= distance(Place($me), Place)",
    "Boss($b), distance(Place($near), Place($b)) <= 6",
    "Boss, Red($other), distance(Place, Place($other)) < Unit.heat",
    "Place.x > @n, Place.x < @n + 3",
    "Place.x >= 40, Place.x <= 55, Place.y == @n",
    "Unit |> sort Unit.code |> limit 3",
    "Red |> sort Unit.heat desc, Unit.code |> offset 1 |> limit 2",
    "Unit($u) |> sort Unit.label($u) |> limit 4",
    "Boss |> sort Unit.rank |> limit 5",
    "Load($this, $good) |> sort Load.tons($this, $good) desc |> limit 2",
    "Red, Place($me) |> sort distance(Place, Place($me)) |> limit 3",
    "Place($p), Place($me) |> sort distance(Place($me), Place($p)) |> limit 6",
};

class Game {
public:
    Game(unsigned seed, Id storage, bool has_indexes) : random_{seed}, is_shared_{storage == Id{Shared}} {
        world.component<Unit>("Unit").add(storage);
        world.component<Place>("Place").add(storage);
        world.component<Load>("Load").add(is_shared_ ? Partition : storage);
        for (const char* name : {"Red", "Boss", "Serves", "Crown", "Ore"}) world.entity(name);
        for (std::size_t i = 0; i < units_.size(); ++i) respawn(i);
        if (has_indexes) add_indexes();
        for (const char* text : texts) queries.push_back(world.check(world.query<>(text)));
        world.check(start_.take(world));
        units_at_start_ = units_;
    }

    void edit() {
        const std::size_t chosen = below(units_.size());
        const Entity unit = units_[chosen];
        switch (below(24)) {
            case 0: world.destroy(unit); return respawn(chosen);
            case 1: return world.add(unit, Disabled);
            case 2: return world.remove<Unit>(unit);
            case 3: return world.remove(unit, {IsA, Any});
            case 4:
                if (world.has(world.id<Place>(), CanToggle) && world.owns<Place>(unit))
                    world.toggle<Place>(unit, false);
                return;
            case 5:
                if (!is_shared_)
                    world.check(world.query<Unit>("Red")).each([](Unit& value) {
                        value.code = (value.code + 1) % 100;
                    });
                return;
            case 6: return world.set(units_[below(bases)], place());
            case 7: return world.set(units_[below(bases)], value());
            default: world.ref(unit).set(place()).set(value());
        }
    }

    void go_back() {
        world.check(start_.restore(world));
        units_ = units_at_start_;
    }

    // Lookups of their own keep the indexes so current that queries find them worth using.
    void refresh_indexes() const {
        for (const ValueIndex& index : by_value_) (void)index.size();
        if (by_place_) (void)by_place_->size();
    }

    std::vector<Entity> answer(Query<>& query) {
        const Entity me = units_[below(units_.size())];
        if (!query.parameters().empty()) query.set_parameter("n", below(100));
        if (std::ranges::count(query.variables(), "me") != 0) query.bind("me", me);
        std::vector<Entity> found{query.first(), Entity{static_cast<std::uint32_t>(query.count())}};
        query.each([&](Row row) {
            for (std::size_t i = 0; i < query.variables().size(); ++i) found.push_back(row.var(i));
        });
        return found;
    }

    World world;
    std::vector<Query<>> queries;

private:
    static constexpr std::size_t bases = 4;

    std::size_t below(std::size_t bound) { return random_() % bound; }
    int number() { return static_cast<int>(below(100)); }
    Place place() { return {static_cast<float>(number()), below(30) == 0 ? NAN : static_cast<float>(number())}; }
    Unit value() {
        return {number(), below(30) == 0 ? NAN : static_cast<float>(number()) / 10, std::to_string(number()),
                below(3) == 0 ? std::nullopt : std::optional{number()}, units_[below(units_.size())]};
    }

    void respawn(std::size_t i) {
        const EntityRef unit = world.spawn();
        units_[i] = unit;
        if (i < bases) {
            unit.add(Prefab).set(value()).set(place()).set(world.lookup("Ore"), Load{98});
            return;
        }
        if (below(8) == 0) unit.add({IsA, units_[below(bases)]});
        if (below(6) != 0) unit.set(value()).set(place());
        if (below(2) == 0) unit.add(world.lookup("Red"));
        if (below(20) == 0) unit.add(world.lookup("Boss"));
        if (below(2) == 0) unit.add({world.lookup("Serves"), world.lookup("Crown")});
        for (const char* good : {"Ore", "Crown"}) {
            if (below(2) == 0) unit.set(world.lookup(good), Load{number()});
        }
    }

    void add_indexes() {
        for (const char* field : {"Unit.code", "Unit.heat", "Unit.label", "Unit.rank", "Unit.friend_of", "Load.tons"})
            by_value_.emplace_back(world, field);
        by_place_.emplace(world, "Place");
    }

    std::mt19937 random_;
    bool is_shared_;
    std::vector<Entity> units_ = std::vector<Entity>(160);
    std::vector<Entity> units_at_start_;
    std::vector<ValueIndex> by_value_;
    std::optional<SpatialIndex> by_place_;
    Snapshot start_;
};

// The rows that the steps of a plan give in all.
std::uint64_t effort_of(const Query<>& query) {
    std::uint64_t rows = 0;
    for (const PlanStep& step : query.explain().steps) rows += step.actual_rows;
    return rows;
}

}  // namespace

TEST_CASE("an index changes no query's rows, nor their order, in any kind of storage") {
    const std::array<Id, 5> storages{Tracked, Sparse, CanToggle, Shared, {OnInstantiate, Inherit}};
    for (const unsigned seed : reference::seeds(storages.size())) {
        CAPTURE(seed);
        Game plain{seed, storages[seed % storages.size()], false};
        Game indexed{seed, storages[seed % storages.size()], true};
        for (int round = 0; round < 10; ++round) {
            for (Game* game : {&plain, &indexed}) {
                for (int edit = 0; edit < 8; ++edit) game->edit();
                if (round == 6) game->go_back();
                if (round % 4 != 3) game->refresh_indexes();
            }
            for (std::size_t i = 0; i < texts.size(); ++i) {
                INFO(std::string{texts[i]}, " in round ", round);
                REQUIRE((indexed.answer(indexed.queries[i]) == plain.answer(plain.queries[i])));
            }
        }
    }
}

TEST_CASE("a query that has an index lists few entities, and explain names the index") {
    for (const Id storage : {Id{Tracked}, Id{Sparse}, Id{OnInstantiate, Inherit}}) {
        Game plain{1, storage, false};
        Game indexed{1, storage, true};
        for (const char* text : {"Unit.code == 3 + 4", "Unit.label >= \"97\"", "Load.tons($this, $good) == 5",
                                 "Boss($b), distance(Place, Place($b)) < 5", "Place.x > 2 * 49"}) {
            INFO(std::string{text});
            const Query<> with = indexed.world.check(indexed.world.query<>(text));
            CHECK(3 * effort_of(with) < effort_of(plain.world.check(plain.world.query<>(text))));
            CHECK(with.explain().text().find("through the index on '") != std::string::npos);
        }
    }
}

TEST_CASE("a sort with a limit reads only the start of an index") {
    World world;
    world.component<Unit>("Unit");
    world.component<Place>("Place");
    for (int i = 0; i < 2000; ++i) world.spawn(Unit{i}, Place{static_cast<float>(i), 0});
    world.entity("Home").set(Place{70, 1});
    const ValueIndex by_code{world, &Unit::code};
    const SpatialIndex by_place{world, "Place"};
    const auto codes = [&](const char* text) {
        std::vector<int> found;
        const Query<const Unit> query = world.check(world.query<const Unit>(text));
        CHECK(query.try_each({.steps = 500}, [&](const Unit& unit) { found.push_back(unit.code); }));
        return found;
    };
    CHECK(codes("Unit |> sort Unit.code desc |> limit 2") == std::vector{1999, 1998});
    CHECK(codes("Unit, Unit.code % 10 == 5 |> sort Unit.code |> limit 2") == std::vector{5, 15});
    CHECK(codes("Unit |> sort distance(Place, Place(Home)) |> limit 3") == std::vector{70, 69, 71});
}

TEST_CASE("a join of a few rows with many, and a query for one key, cost what they find") {
    World world;
    world.component<Unit>("Unit");
    world.component<Load>("Load");
    for (int i = 0; i < 3000; ++i) world.spawn(Unit{i});
    for (int i = 0; i < 20; ++i) world.spawn(Load{i * 7});
    const ValueIndex by_code{world, &Unit::code};
    CHECK(*world.query<>("Unit.code == Load.tons($order)")->try_count({.steps = 500}) == 20);

    Query<Unit> with_code = world.check(world.query<Unit>("Unit.code == @code"));
    with_code.set_parameter("code", 1234);
    CHECK(with_code.try_each({.steps = 5}, [](Unit& unit) { unit.code = -1; }));
    CHECK((with_code.empty() && by_code.count(-1) == 1));
}

TEST_CASE("a query inside a loop that writes an indexed field sees each write, and outlives the index") {
    World world;
    world.component<Unit>("Unit");
    world.spawn_many(50, Unit{});
    std::optional<ValueIndex> by_code{std::in_place, world, &Unit::code};
    const Query<> raised = world.check(world.query<>("Unit.code == 1"));
    std::size_t visited = 0;
    world.query<Unit>().each([&](Unit& unit) {
        unit.code = 1;
        CHECK(raised.count() == ++visited);
    });
    by_code.reset();
    CHECK(raised.count() == 50);
}

TEST_CASE("a variable takes its candidates from a list, in its order") {
    World world;
    world.component<Unit>("Unit");
    std::vector<Entity> units;
    units.reserve(600);
    for (int i = 0; i < 600; ++i) units.push_back(world.spawn(Unit{i}));
    Query<const Unit> even = world.check(world.query<const Unit>("Unit.code % 2 == 0"));
    const auto codes = [&] {
        std::vector<int> found;
        even.each([&](const Unit& unit) { found.push_back(unit.code); });
        return found;
    };
    even.bind_each("this", std::array{units[8], units[3], Entity{}, units[2], units[8], units[4], units[6]});
    world.destroy(units[4]);
    world.add(units[6], Disabled);
    CHECK(codes() == std::vector{8, 2});
    CHECK((even.matches(units[2]) && !even.matches(units[10])));
    even.bind_each("this", units);
    CHECK(even.count() == 298);
    even.bind_each("this", {});
    CHECK(even.empty());
    even.bind("this", units[10]);
    CHECK(codes() == std::vector{10});
    even.unbind("this");
    CHECK(even.count() == 298);

    Query<> friends = world.check(world.query<>("Unit.code($a) + 1 == Unit.code($b) |> sort Unit.code($b)"));
    friends.bind_each("a", std::array{units[20], units[10]});
    std::vector<Entity> found;
    friends.each([&](Row row) { found.push_back(row.var("b")); });
    CHECK((found == std::vector{units[11], units[21]}));
    CHECK(friends.try_bind_each("b", units).error().message.starts_with("only one variable"));
}

}  // namespace indexed_queries_test
