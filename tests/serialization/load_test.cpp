// A load merges wholly or not at all.
#include "fixtures.hpp"

using namespace kith;
using namespace saved;

TEST_CASE("the kept file of version 1 loads, and survives a save") {
    World original;
    CHECK(load(original, data_file("version1.json")).version == 3);
    World world;
    CHECK(load(world, save(original)).version == 3);
    CHECK(save(world) == save(original));

    CHECK(value_of(world, "Bob", "Scalars") ==
          R"({"b":true,"i8":-128,"i16":-32768,"i32":-2147483648,"i64":-9223372036854775808,"u8":255,"u16":65535,)"
          R"("u32":4294967295,"u64":18446744073709551615,"f32":0.1,"f64":["NaN","Infinity","-Infinity",-0.0],)"
          R"("text":"\"é\"\n\u0000","who":["Ann",null]})");
    CHECK(value_of(world, "Bob", "Nested") ==
          R"({"grid":[[1,2],[3,4]],"home":{"x":1,"y":0},"foe":[null],)"
          R"("ranks":{"Ann":"Admiral"},"debts":[["Ann",5]],"gear":["Radar","Warp",64]})");
    CHECK(value_of(world, "Bob", "Tree") == R"({"kids":[{"kids":[{"kids":[]}]}]})");
    CHECK(value_of(world, "Bob", "Route") == R"([{"x":1,"y":2}])");
    CHECK(paths(world, world.children(world.lookup("Rank"))) == "Rank.Admiral");
    CHECK(value_of(world, "Clock", "Clock") == "1.5");
    CHECK(paths(world, world.children(world.lookup("Menu"))) == "Menu.Save #7 Menu.Open");
    CHECK(world.target(world.lookup("Bob"), world.lookup("Married")) == world.lookup("#12"));
    CHECK(world.has(world.lookup("#7.python3\\.11"), Disabled));
    CHECK(world.has(world.lookup("#7.python3\\.11"), world.lookup("Disabled")));

    const Entity ship = world.lookup("#4000000000");
    CHECK(value_of(world, "#4000000000", "Armor") == "5");
    CHECK(value_of(world, "#4000000000", "Mesh") == R"("hull.obj")");
    CHECK(value_of(world, "#4000000000", "Shield") == "0.5");
    CHECK_FALSE(world.enabled(ship, world.lookup("Shield")));
    CHECK_FALSE(world.has(ship, world.lookup("Selected")));
    CHECK(world.children(ship).empty());

    const Entity lingering = world.lookup("#13");
    CHECK(world.has(lingering, Destroyed));
    world.remove(lingering, world.lookup("Handle"));
    CHECK_FALSE(world.alive(lingering));
}

TEST_CASE("a file cut at any byte, or wrong in its last record, changes nothing and fires no observer") {
    World source;
    source.entity("Sol.Earth").set(Position{1, 2}).relate<Likes>(source.spawn(Health{7}));
    const std::string text = save(source);
    int events = 0;
    World world;
    world.entity("Sol.Earth").set(Position{3, 4});
    for (const Trigger trigger : {Trigger::add, Trigger::set, Trigger::remove}) {
        world.observe(trigger, Any, [&](const Event&) { ++events; });
    }
    for (std::size_t length = 0; length <= text.rfind('}'); ++length) refusal(world, text.substr(0, length));
    refusal(world, text.substr(0, text.rfind(']')) + R"(, {"id": 1, "components": {"saved.Position": {"x": "?"}}}]})");
    CHECK(events == 0);
}

TEST_CASE("an observer hears of a loaded value once, when the whole file is in") {
    World world;
    std::vector<int> seen;
    world.component<Health>("Health");
    world.observe<Health>(Trigger::set, [&](const Event& event, const Health& health) {
        seen.push_back(health.value);
        CHECK(event.world.lookup("last"));
    });
    load(world, file_of(R"({"name": "a", "components": {"Health": {"value": 7}}}, {"name": "last"})"));
    CHECK(seen == std::vector{7});
}

TEST_CASE("merging twice gives two self-contained copies of what is unnamed, and touches no bystander") {
    World world;
    world.component<Aim>("Aim");
    const EntityRef bystander = world.spawn(Aim{});
    const std::string id = std::to_string(world.label(bystander));
    const std::string text =
        file_of(R"({"name": "Fleet"}, {"id": 5, "parent": "Fleet"}, {"name": "Gun", "parent": "#5"},
        {"id": )" +
                id + R"(, "components": {"Aim": {"at": "#5.Gun"}}})");
    const LoadReport first = load(world, text);
    const LoadReport second = load(world, text);
    CHECK(first.created == 4);
    CHECK(second.created == 3);
    CHECK(second.updated == 1);
    CHECK(first.entity(5) == world.lookup("#5"));
    CHECK(first.entity(5) != second.entity(5));
    for (const LoadReport& report : {first, second}) {
        CHECK(world.get<Aim>(report.entities[3])->at == world.child(report.entity(5), "Gun"));
    }
    CHECK_FALSE(bystander.get<Aim>()->at);
}

TEST_CASE("a merge updates named entities, and keeps what the file does not mention") {
    World world;
    world.component<Health>("Health").add(CanToggle);
    const EntityRef ann = world.entity("Ann").set(Health{1, 2}).add<Ship>().toggle<Health>(false);
    load(world, file_of(R"({"name": "Ann", "components": {"Health": {"value": 5}}})"));
    CHECK(value_of(world, "Ann", "Health") == R"({"value":5,"max":100})");
    CHECK(world.enabled<Health>(ann));
    CHECK(ann.has<Ship>());
}

TEST_CASE("a prefab instance keeps its override, and its deleted child stays deleted") {
    World world;
    const EntityRef frigate = world.prefab("Frigate").set(Health{50});
    world.prefab("Frigate.Gun");
    world.prefab("Frigate.Dish");
    world.entity("Red").is_a(frigate).set(Health{9});
    world.destroy(world.lookup("Red.Gun"));
    World copy;
    load(copy, save(world));
    CHECK(paths(copy, copy.children(copy.lookup("Red"))) == "Red.Dish");
    CHECK(value_of(copy, "Red", "saved.Health") == R"({"value":9,"max":100})");
}

TEST_CASE("a merged exclusive pair replaces the old one, at both ends if it is symmetric") {
    std::string losers;
    World world;
    load(world, file_of(R"x({"name": "Married", "tags": ["Exclusive", "Symmetric"], "alias": "i32"},
        {"name": "A", "components": {"(Married,B)": 1990}}, {"name": "B"},
        {"name": "C", "pairs": {"Married": "D"}}, {"name": "D"})x"));
    const Entity married = world.lookup("Married");
    CHECK(*static_cast<const int*>(world.get_raw(world.lookup("B"), {married, world.lookup("A")})) == 1990);
    world.observe(Trigger::remove, {married, Any},
                  [&](const Event& event) { losers += event.world.path(event.entity); });
    load(world, file_of(R"({"name": "A", "pairs": {"Married": "C"}})"));
    CHECK(paths(world, world.targets(world.lookup("C"), married)) == "A");
    CHECK(world.owners({married, Any}).size() == 2);
    CHECK(losers == "ABCD");
}

TEST_CASE("a merge is judged together with the pairs that the world keeps") {
    World world;
    load(world, file_of(R"({"name": "In", "tags": ["Acyclic", "Exclusive"]}, {"name": "a", "pairs": {"In": "b"}},
        {"name": "b"}, {"name": "c"})"));
    CHECK(refusal(world, file_of(R"({"name": "b", "pairs": {"In": "a"}})")).code == ErrorCode::cycle);
    CHECK_MENTIONS(refusal(world, file_of(R"({"name": "In", "tags": "Transitive"})")).message, "in use");
    CHECK_MENTIONS(refusal(world, file_of(R"({"name": "In", "fields": []})")).message, "in use");
    load(world, file_of(R"({"name": "b", "pairs": {"In": "a"}}, {"name": "a", "pairs": {"In": "c"}})"));
    CHECK(paths(world, world.targets(world.lookup("a"), world.lookup("In"))) == "c");
}

TEST_CASE("a merged order moves only the sources that it lists") {
    World world;
    for (const char* path : {"Menu.a", "Menu.b", "Menu.c"}) world.entity(path);
    load(world, file_of(R"({"name": "Menu", "order": {"ChildOf": ["Menu.c", "Menu.a"]}})"));
    CHECK(paths(world, world.children(world.lookup("Menu"))) == "Menu.c Menu.b Menu.a");
    CHECK(world.has(world.lookup("Menu"), Ordered));
}

TEST_CASE("an entity with many tags goes straight to its table") {
    std::string records;
    std::string tags = R"("Prefab")";
    for (int i = 0; i < 500; ++i) {
        records += R"({"id": )" + std::to_string(i) + "},";
        tags += R"(,"#)" + std::to_string(i) + '"';
    }
    World world;
    load(world, file_of(records + R"({"name": "all", "tags": [)" + tags + "]}"));
    CHECK(world.ids(world.lookup("all")).size() == 501);
    CHECK(world.stats().tables < 50);
}

TEST_CASE("a load inside an observer is refused") {
    World world;
    std::optional<ErrorCode> code;
    world.observe<Ship>(Trigger::add, [&](const Event&) { code = from_json(world, file_of("")).error().code; });
    world.spawn(Ship{});
    CHECK(code == ErrorCode::locked);
}

TEST_CASE("a constant whose child was deleted or moved stays so") {
    World world;
    load(world, file_of(R"({"name": "E", "constants": ["A", "B", "C"]})"));
    world.destroy(world.lookup("E.A"));
    world.relate(world.lookup("E.B"), ChildOf, world.entity("Elsewhere"));
    World loaded;
    load(loaded, save(world));
    CHECK(paths(loaded, loaded.children(loaded.lookup("E"))) == "E.C");
    CHECK(save(loaded) == save(world));
    CHECK_MENTIONS(refusal(world, file_of(R"({"name": "F", "constants": ["A"], "childless": "Z"})")).message,
                   "constants");
}

TEST_CASE("an order that lists some sources of a new target puts those first") {
    World world;
    load(world, file_of(R"({"name": "M", "order": {"ChildOf": ["M.c", "M.b"]}}, {"name": "a", "parent": "M"},
                           {"name": "b", "parent": "M"}, {"name": "c", "parent": "M"})"));
    CHECK(paths(world, world.children(world.lookup("M"))) == "M.c M.b M.a");
}

TEST_CASE("a reference to nothing comes with what it may have meant") {
    const auto message = [](const std::string& record) {
        World world;
        world.entity("Sol.Earth");
        return refusal(world, file_of(R"({"name": "Ship"}, {"name": "a.b"}, )" + record)).message;
    };
    CHECK_MENTIONS(message(R"({"id": 1, "tags": ["Shp"]})"), "did you mean 'Ship'");
    CHECK_MENTIONS(message(R"({"id": 1, "tags": ["exclusive"]})"), "did you mean 'Exclusive'");
    CHECK_MENTIONS(message(R"({"id": 1, "parent": "Earth"})"), "did you mean 'Sol.Earth'");
    CHECK_MENTIONS(message(R"({"id": 1, "parent": "a.b"})"), "whole text as its name");
    CHECK_MENTIONS(message(R"({"name": "T", "fields": [{"name": "x", "type": "float"}]})"), "did you mean 'f32'");
    CHECK_MENTIONS(message(R"({"name": "T", "fields": [{"name": "x", "type": "String"}]})"), "did you mean 'string'");
}

TEST_CASE("the label of a slot's last generation survives a load, and names no later entity") {
    World old;
    Entity last = old.spawn();
    for (; last.generation + 1 != detail::reserved_generation; last = old.spawn()) old.destroy(last);
    World world;
    load(world, save(old));
    const Entity loaded = world.lookup(old.path(last));
    REQUIRE(loaded);
    CHECK(loaded.index != last.index);
    CHECK(save(world) == save(old));
}
