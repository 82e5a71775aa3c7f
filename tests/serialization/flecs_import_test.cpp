// What flecs writes is recognised by its shape, and loads like a world file.
#include "fixtures.hpp"

using namespace kith;
using namespace saved;

TEST_CASE("a world from flecs keeps its names, types, values and order, through a save too") {
    World imported;
    CHECK(load(imported, data_file("flecs.json")).format == FileFormat::flecs);
    World world;
    load(world, save(imported));
    CHECK(value_of(world, "#510", "Log") ==
          R"({"stance":"Wary","gear":["Radar","Warp"],"kills":[3],"mark":120,)"
          R"("big":18446744073709551615,"far":[1.5e+30,"Infinity"],"foes":[null,"#510"]})");
    CHECK(world.name(world.target(world.lookup("#510"), world.lookup("sim.ParkedAt"))) == "a.b\\c");
    CHECK(paths(world, world.children(world.lookup("Queue"))) == "Queue.z Queue.a");
    CHECK(world.has(world.lookup("Stance"), Exclusive));
    CHECK(world.has(world.lookup("#510"), world.lookup("sim.Secret")));
}

TEST_CASE("the layout of a module's component is inferred from its values, unless the world has the type") {
    World world;
    SUBCASE("inferred") {
        load(world, data_file("flecs.json"));
        CHECK(value_of(world, "#510", "sim.Fuel") == R"({"litres":80,"brand":"7"})");
        CHECK(value_of(world, "Queue", "sim.Fuel") == R"({"litres":0.5,"brand":""})");
        CHECK(value_of(world, "#510", "Tank") == R"({"at":{"x":1}})");
    }
    SUBCASE("known") {
        REQUIRE(world.define("sim.Fuel", {{{"litres", Primitive::f32}}}));
        CHECK(load(world, data_file("flecs.json")).dropped.at(1) == "field Fuel.brand (2 times)");
        CHECK(value_of(world, "#510", "sim.Fuel") == R"({"litres":80})");
    }
}

TEST_CASE("an import reports what it had to drop") {
    World world;
    CHECK(load(world, data_file("flecs.json")).dropped ==
          std::vector<std::string>{"a system, observer or query", "the pair (flecs.doc.Description,flecs.core.Name)",
                                   "the pseudo-id toggle|Ship", "the unreflected value of sim.Secret"});
    CHECK_FALSE(world.lookup("Move"));
}
