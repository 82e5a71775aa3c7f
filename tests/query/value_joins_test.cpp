// Hash joins on values, and plans that follow samples of the values.
#include <doctest/doctest.h>

#include <cmath>
#include <optional>
#include <random>

#include "query/fleet.hpp"

namespace value_joins_test {

using namespace kith;

struct Town {
    std::string name;
    std::int32_t size = 0;
    double area = 0;
    std::optional<std::int32_t> rank;
    Entity twin;
};
KITH_REFLECT(Town, name, size, area, rank, twin);

namespace {

struct Atlas : Sandbox {
    /// `trait` decides how the towns are stored.
    explicit Atlas(std::size_t count, Entity trait = {}) {
        const EntityRef town = world.component<Town>("Town");
        if (trait == Inherit) {
            town.relate(OnInstantiate, Inherit);
        } else if (trait) {
            town.add(trait);
        }
        for (std::size_t i = 0; i < count; ++i) towns.push_back(world.entity("T" + std::to_string(i)));
        for (std::size_t i = 0; i < count; ++i) {
            world.relate(towns[i], road, towns[pick(count)]);
            if (i % 4 == 0) world.add(towns[i], port);
            if (trait == Inherit && i % 3 == 2) {
                world.relate(towns[i], IsA, towns[i - 1]);
                continue;
            }
            world.set(towns[i], random_town());
            if (trait == CanToggle && i % 5 == 0) world.toggle<Town>(towns[i], false);
        }
    }

    std::size_t pick(std::size_t count) { return random() % count; }
    Town random_town() {
        const auto number = [&] { return static_cast<std::int32_t>(pick(towns.size() / 2)); };
        Town town{"n" + std::to_string(number()), number(), number() / 2.0};
        if (pick(8) == 0) town.area = std::nan("");
        if (pick(2) == 0) town.rank = number();
        if (pick(4) != 0) town.twin = towns[pick(towns.size())];
        return town;
    }

    Query<> compile(const std::string& text) {
        Result<Query<>> query = world.query<>(text);
        REQUIRE_MESSAGE(query, text, (query ? "" : query.error().text()));
        return std::move(*query);
    }
    bool joins(const std::string& text) {
        return compile(text).explain().text().find("hash join") != std::string::npos;
    }
    std::string first_step(const Query<>& query) { return query.explain().steps[0].description; }

    // `<=` and `>=` together say what `==` does, and no hash table can help with them.
    void check_join(const std::string& before, const std::string& left, const std::string& right,
                    const std::string& after = "") {
        const std::string text = before + left + " == " + right + after;
        INFO(text);
        CHECK(joins(text));
        const Lines found = ask(text);
        CHECK_FALSE(found.empty());
        CHECK(found == ask(before + left + " <= " + right + ", " + left + " >= " + right + after));
        CHECK(compile(text).count() == found.size());
    }

    std::mt19937 random{1};
    Entity road = world.entity("Road");
    Entity port = world.entity("Port");
    Entities towns;
};

// Many roads lead from each town, and all towns but one have the size 1 and the name "common".
struct Lopsided : Atlas {
    Lopsided() : Atlas{400} {
        for (const Entity town : towns) {
            world.set(town, Town{"common", 1});
            for (int i = 0; i < 7; ++i) world.relate(town, road, towns[pick(towns.size())]);
        }
        world.set(towns[7], Town{"rare", 2});
    }

    const std::string roads = ", Road($a, $b), Road($b, $c), Road($c, $d), ";
};

}  // namespace

TEST_CASE("a hash join has the rows of a nested loop, whatever the storage") {
    for (const Entity trait : {Entity{}, Entity{Sparse}, Entity{CanToggle}, Entity{Inherit}}) {
        Atlas atlas{48, trait};
        atlas.check_join("", "Town.name($a)", "Town.name($b)");
        atlas.check_join("Port($a), ", "Town.size($a)", "Town.area($b)");
        atlas.check_join("", "Town.area($a)", "Town.area($b)", ", $a != $b");
        atlas.check_join("", "Town.rank($a)", "Town.rank($b)");
    }
}

TEST_CASE("a hash join takes any expression on each side, several keys, and any place in a query") {
    Atlas atlas{40};
    atlas.check_join("", "Town.size($a) * 2 + 1", "floor(Town.area($b) * 4) - 1");
    atlas.check_join("Road($a, $c), ", "Town.size($a) + Town.size($c)", "Town.size($b)");
    atlas.check_join("Road($a, $c), Road($b, $d), Port($d), ", "Town.size($a) % 4", "Town.size($b) % 4");
    atlas.check_join("Town.size($a) % 2 == Town.size($b) % 2, ", "Town.name($a)", "Town.name($b)");
    atlas.check_join("Town.name($b) == Town.name($c), ", "Town.size($a)", "Town.size($b)");
    atlas.check_join("Town($a), !{ Port($b), ", "Town.size($a)", "Town.size($b)", " }");
    atlas.check_join("Town($a), ?{ Port($b), ", "Town.size($a)", "Town.size($b)", " }");
    atlas.check_join("Road($a, $c), ", "Town.size($c)", "Town.size($b)", " |> count by $b");
    atlas.check_join("Port($a), Road($b, $c), ", "name($a)", "name($b)");
    const std::string rule = "let Like($a, $b) = Town.size($a) ";
    const std::string closure = "let Like($a, $c) = Like($a, $b), Road($b, $c); Port($x), Like($x, $y)";
    CHECK(atlas.ask(rule + "== Town.size($b); " + closure) ==
          atlas.ask(rule + "<= Town.size($b), Town.size($a) >= Town.size($b); " + closure));
}

TEST_CASE("fields that hold the same entity are joined by hash") {
    Atlas atlas{40};
    const std::string text = "Town.twin($a) == $t, Town.twin($b) == $t";
    CHECK(atlas.joins(text));
    std::size_t pairs = 0;
    for (const Entity a : atlas.towns) {
        const Entity twin = atlas.world.get<Town>(a)->twin;
        for (const Entity b : atlas.towns) pairs += twin && twin == atlas.world.get<Town>(b)->twin ? 1 : 0;
    }
    CHECK(atlas.ask(text).size() == pairs);
}

TEST_CASE("the values of pairs are joined by hash") {
    Atlas atlas{30};
    for (const Entity town : atlas.towns) {
        for (int i = 0; i < 2; ++i)
            atlas.world.set(town, atlas.towns[atlas.pick(30)], Cargo{static_cast<int>(atlas.pick(20))});
    }
    atlas.check_join("", "Cargo.tons($a, $b)", "Cargo.tons($c, $d)");
}

TEST_CASE("a hash join costs its rows, keeps to a budget, and sees values that were written since its last run") {
    Atlas atlas{2000};
    for (std::size_t i = 0; i < atlas.towns.size(); ++i)
        atlas.world.get_mut<Town>(atlas.towns[i])->size = static_cast<int>(i);
    const Query<> query = atlas.compile("Town.size($a) == Town.size($b)");
    CHECK(query.try_count({.steps = 30'000}));
    CHECK_FALSE(query.try_count({.steps = 3000}));
    CHECK(query.count() == 2000);
    atlas.world.get_mut<Town>(atlas.towns[1])->size = 0;
    CHECK(query.count() == 2002);
}

TEST_CASE_FIXTURE(Lopsided, "a plan starts from the rarer of two values, at either end") {
    CHECK(first_step(compile("Town.size($a) == 1" + roads + "Town.size($d) == 2")).starts_with("scan $d"));
    CHECK(first_step(compile("Town.size($a) == 2" + roads + "Town.size($d) == 1")).starts_with("scan $a"));
    CHECK(first_step(compile(R"(Town.name($a) == "common")" + roads + R"(Town.name($d) == "rare")"))
              .starts_with("scan $d"));
    CHECK(first_step(compile(R"(Town.name($a) == "rare")" + roads + R"(Town.name($d) == "common")"))
              .starts_with("scan $a"));
}

TEST_CASE_FIXTURE(Lopsided, "a kept plan follows its parameters") {
    Query<> query = compile("Town.size($a) == @from" + roads + "Town.size($d) == @to");
    for (const int from : {1, 2, 1}) {
        query.set_parameter("from", from);
        query.set_parameter("to", 3 - from);
        CHECK(query.try_each_row({.steps = 20'000}, [](Row) {}));
    }
}

TEST_CASE_FIXTURE(Lopsided, "after values are written through pointers, a kept query has the order of a fresh one") {
    const std::string text = "Town.size($a) == 1" + roads + "Town.size($d) == 2";
    const Query<> kept = compile(text);
    CHECK_FALSE(rows(kept).empty());
    for (const Entity town : towns) world.get_mut<Town>(town)->size = town == towns[7] ? 1 : 2;
    CHECK(rows(kept) == rows(text));
    CHECK(kept.try_each_row({.steps = 20'000}, [](Row) {}));
}

}  // namespace value_joins_test
