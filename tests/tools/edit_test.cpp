// Edits written as text.
#include "kith/console/edit.hpp"

#include "kith/kith.hpp"
#include "run_kith.hpp"

using namespace kith;

TEST_CASE("an edit's paths take backticks and backslashes") {
    World world;
    for (const char* command :
         {"new `a.b`.`two (words)`", R"(new `#7`.x\`y)", "new 宇宙船", R"(add a\.b ( 宇宙船 ,\#7.`x\`y`))"}) {
        CHECK_MESSAGE(apply_edit(world, command), command);
    }
    const Entity dotted = world.child({}, "a.b");
    CHECK(world.child(dotted, "two (words)"));
    CHECK(world.has(dotted, {world.child({}, "宇宙船"), world.child(world.child({}, "#7"), "x`y")}));
}

TEST_CASE("an edit reaches an unnamed entity by its label") {
    World world;
    const Entity unnamed = world.spawn();
    CHECK(apply_edit(world, "new " + world.path(unnamed) + ".hull"));
    CHECK(world.child(unnamed, "hull"));
}

TEST_CASE("a refused edit points at its fault and changes nothing") {
    World world;
    REQUIRE(load_json(world, test::fleet));
    const std::string before = *to_json(world);
    const std::pair<const char*, std::size_t> columns[] = {
        {"move Sol", 1},
        {"rename Sol", 11},
        {"rename Sol a.b", 12},
        {"rename Sol `Red", 12},
        {"rename Sol Red One", 16},
        {"new", 4},
        {"new Red One", 9},
        {"new `Red", 5},
        {"new a..b", 5},
        {"delete Sol extra", 12},
        {"add Sol", 8},
        {"add Sol Planet Moon", 16},
        {"add Sol (Route Sol)", 16},
        {"add Sol (Route, Sol", 20},
        {"add Sol (Route, *)", 9},
        {"remove Sol (Route, Nobody)", 20},
        {"set Sol Position", 17},
        {R"(set Sol Health {"value": 1, "max": "many"})", 16},
    };
    for (const auto& [command, column] : columns) {
        const auto outcome = apply_edit(world, command);
        REQUIRE_MESSAGE(!outcome, std::string{command});
        CHECK_MESSAGE(outcome.error().position.column == column, outcome.error().text());
    }
    CHECK(*to_json(world) == before);
}

TEST_CASE("an edit says whether names, traits or subtypes may have changed") {
    World world;
    REQUIRE(load_json(world, test::fleet));
    CHECK(*apply_edit(world, "add Sol Planet") == EditScope::data);
    CHECK(*apply_edit(world, "remove Sol.Earth (Route, *)") == EditScope::data);
    CHECK(*apply_edit(world, "add Sol (ChildOf, Fleet)") == EditScope::schema);
}
