// What flecs writes is recognised by its shape, and loads like a world file.
#include "fixtures.hpp"

using namespace kith;
using namespace saved;

namespace flecs_import_test {
namespace {

std::string results(const std::string& records) { return R"({"results":[)" + records + "]}"; }

std::string layout_of(const World& world, std::string_view type) {
    std::string text;
    for (const Field& field : world.type(world.lookup(type))->fields()) {
        const Entity named = field.type->entity();
        text += field.name + ':' + (named ? world.path(named) : std::string{kind_name(field.type->kind())}) + ' ';
    }
    return text;
}

// A file in which the component T has each of these values, and nothing states its layout.
std::string with_values(const std::vector<std::string>& values) {
    std::string records = R"x({"name":"Boar", "id":9}, {"name":"#10", "id":10},
        {"name":"Mood", "components":{"flecs.meta.enum":{"underlying_type":"flecs.meta.i32"}}},
        {"parent":"Mood", "name":"Calm", "components":{"(flecs.core.constant,flecs.meta.i32)":0}},
        {"name":"Gear", "components":{"flecs.meta.bitmask":null}},
        {"parent":"Gear", "name":"A", "components":{"(flecs.core.constant,flecs.meta.u32)":1}},
        {"parent":"Gear", "name":"B", "components":{"(flecs.core.constant,flecs.meta.u32)":2}})x";
    for (std::size_t i = 0; i < values.size(); ++i) {
        records += R"(, {"name":"e)" + std::to_string(i) + R"(", "components":{"T":{"v":)" + values[i] + "}}}";
    }
    return results(records);
}

}  // namespace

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

TEST_CASE("the same world from flecs 4.0.5 and 4.1.6 has the same values") {
    for (const char* file : {"flecs_4_0_5.json", "flecs_4_1_6.json"}) {
        World world;
        load(world, data_file(file));
        CHECK(value_of(world, "Archer", "Aim") ==
              R"({"at":"Wood.old\\.oak","arrows":3,"reach":[10000,-20000],"mood":"Wary","mark":7,"note":"a\u0001b"})");
        CHECK(value_of(world, "Boar", "Aim") ==
              R"({"at":null,"arrows":0,"reach":[1.5,0],"mood":"Calm","mark":0,"note":""})");
        CHECK(value_of(world, "Archer", "flecs.components.Heat") == R"({"degrees":36.5})");
        const Entity duo = world.child({}, "Duo<int, float>");
        CHECK(world.get_raw(world.lookup("Archer"), {duo, world.lookup("Boar")}) != nullptr);
        CHECK(world.has(world.lookup("Archer"), {world.lookup("Eats"), world.lookup("Aim")}));
        CHECK(world.query<>("(Aim.at, $x)")->count() == 1);
    }
}

TEST_CASE("a layout that the children of a struct state is not guessed") {
    World world;
    const LoadReport report = load(world, data_file("flecs_4_0_5.json"));
    CHECK(layout_of(world, "Aim") == "at:entity arrows:i32 reach:array mood:Mood mark:i8 note:string ");
    CHECK(report.guessed == std::vector<std::string>{"the layout of flecs.components.Heat: {degrees: f64}"});
}

TEST_CASE("a field's type is guessed from all its values, and the guess is reported") {
    const std::vector<std::pair<std::vector<std::string>, std::string>> cases{
        {{"1", "2"}, "f64"},
        {{"1.5", R"("1e4")"}, "f64"},
        {{"1.5", "10000"}, "f64"},
        {{R"("NaN")", R"("-.1e5")"}, "f64"},
        {{"3", "20000"}, "i64"},
        {{"-1", R"("4294967296")"}, "i64"},
        {{R"("18446744073709551615")"}, "u64"},
        {{R"("Boar")", R"("#10")", R"("#0")"}, "entity"},
        {{R"("#0")", R"("game.Hero")"}, "entity"},
        {{R"("Boar")", R"("nobody")"}, "string"},
        {{R"("7")", R"("1e4")"}, "string"},
        {{R"("Calm")"}, "Mood"},
        {{R"("B|A")", "0"}, "Gear"},
        {{R"("x")", "0"}, "i8"},
        {{R"("#0")", R"(["Boar","#10"])"}, "[entity]"},
        {{"true", "null"}, "bool"}};
    for (const auto& [values, type] : cases) {
        World world;
        CHECK(load(world, with_values(values)).guessed ==
              std::vector<std::string>{"the layout of T: {v: " + type + '}'});
    }
}

TEST_CASE("nothing is guessed about a type that the world has") {
    World world;
    REQUIRE(world.define("T", {{{"v", Primitive::u8}}}));
    CHECK(load(world, with_values({"3"})).guessed.empty());
}

TEST_CASE("a stated struct keeps its other fields when one has a module's type") {
    World world;
    load(world, results(R"({"name":"Tank", "components":{"flecs.meta.struct":null}},
        {"parent":"Tank", "name":"at", "components":{"flecs.meta.member":{"type":"sim.Vec", "count":1, "offset":4}}},
        {"parent":"Tank", "name":"n", "components":{"flecs.meta.member":{"type":"flecs.meta.u8", "count":1, "offset":0}}},
        {"name":"a", "components":{"Tank":{"n":1, "at":{"x":2}}}})"));
    CHECK(layout_of(world, "Tank") == "n:u8 at:sim.Vec ");
    CHECK(layout_of(world, "sim.Vec") == "x:f64 ");
}

TEST_CASE("flecs may list a relation twice, and write text raw") {
    World world;
    const LoadReport report =
        load(world, results(R"({"name":"a", "pairs":{"R":"x", "S":"x", "R":["y"]}}, {"name":"q"t"}, )"
                            "{\"name\":\"caf\xE9\\v\"}"));
    CHECK(paths(world, world.targets(world.lookup("a"), world.lookup("R"))) == "x y");
    CHECK(world.child({}, "q\"t"));
    CHECK(world.child({}, "café\v"));
    CHECK(report.guessed == std::vector<std::string>{"that text which is not UTF-8 is Latin-1"});
}

TEST_CASE("a file from flecs 3 is refused by name") {
    World world;
    CHECK_MENTIONS(refusal(world, results(R"({"ids":[["Position"]], "entities":["a"], "values":[[{"x":1}]]})")).message,
                   "flecs 3");
    CHECK_MENTIONS(refusal(world, R"({"ids":[["Ship"]], "results":[]})").message, "flecs 3");
}

}  // namespace flecs_import_test
