// Reloading files that have the key "instance".
#include <random>

#include "changes/scratch_file.hpp"
#include "reference/scenario.hpp"

namespace reload_instances_test {

using namespace changes_support;

namespace {

const std::string types =
    "{'name': 'Hp', 'fields': [{'name': 'now', 'type': 'i32'}, {'name': 'max', 'type': 'i32'}], 'tags': ['CanToggle']},"
    "{'name': 'Fast'}, {'name': 'Aims', 'tags': ['Exclusive']},";

std::string hp(int now, int max) {
    return "'components': {'Hp': {'now': " + std::to_string(now) + ", 'max': " + std::to_string(max) + "}}";
}

std::string part(const std::string& name, const std::string& parent, const std::string& more = "") {
    return "{'name': '" + name + "', 'parent': '" + parent + "', 'tags': ['Prefab']" + more + "},";
}

std::string hp_of(const World& world, std::string_view path) {
    const void* value = world.get_raw(world.lookup(path), world.lookup("Hp"));
    return value ? value_to_json(world, *world.type(world.lookup("Hp")), value) : "none";
}

// Each draw is a file of prefabs and instances. Overrides never equal a prefab's values, or they would follow them.
class Drafts {
public:
    explicit Drafts(unsigned seed) : random_{seed} {
        for (unsigned& choice : choices_) choice = next();
    }

    void edit() {
        for (unsigned edits = 1 + next() % 4; edits != 0; --edits) choices_[next() % choices_.size()] = next();
    }

    std::string records() {
        used_ = 0;
        std::string text = types + "{'name': 'Tank', 'tags': ['Prefab'" + pick({"", ", 'Fast'"}) + "], ";
        text += pick({hp(1, 2), hp(1, 3), hp(4, 3)}) + ", 'pairs': {'Aims': ['Tank.Gun']}},";
        text += part("Gun", "Tank", pick({", " + hp(5, 5), ", " + hp(5, 6)}));
        text += pick({"", part("Radar", "Tank", ", " + hp(7, 7))});
        text += "{'name': 'Heavy', 'instance': 'Tank', 'tags': ['Prefab']" + pick({"", ", " + hp(20, 21)}) + "},";
        text += "{'name': 'Car', 'tags': ['Prefab'], " + hp(8, 8) + "}," + part("Gun", "Car") + part("Door", "Car");
        for (const std::string name : {"A", "B"}) text += instance(name);
        return text + "{'name': 'End'}";
    }

private:
    unsigned next() { return static_cast<unsigned>(random_() % 5040); }
    std::string pick(const std::vector<std::string>& options) { return options[choices_.at(used_++) % options.size()]; }

    std::string instance(const std::string& name) {
        const std::string base = pick({"Tank", "Tank", "Heavy", "Car", ""});
        const std::string own = pick({"", ", " + hp(30, 31), ", " + hp(32, 31), ", 'tags': ['Hp']", ", 'off': ['Hp']",
                                      ", 'without': ['Hp']", ", 'pairs': {'Aims': ['End']}"});
        const std::string gun = pick({"}, ", ", 'without_parts': ['Gun']},",
                                      "}, {'name': 'Gun', 'parent': '" + name + "', " + hp(40, 41) + "},",
                                      "}, {'name': 'Flag', 'parent': '" + name + "'},"});
        return base.empty() ? "" : "{'name': '" + name + "', 'instance': '" + base + "'" + own + gun;
    }

    std::mt19937 random_;
    std::array<unsigned, 11> choices_{};
    std::size_t used_ = 0;
};

}  // namespace

TEST_CASE("a level follows the prefabs of another file, and keeps its overrides and the game's") {
    World world;
    Level prefabs{world, types + "{'name': 'Tank', 'tags': ['Prefab'], " + hp(1, 1) + '}'};
    const std::string a = "{'name': 'A', 'instance': 'Tank', " + hp(5, 1) + '}';
    Level level{world, a + ", {'name': 'B', 'instance': 'Tank'}"};
    REQUIRE(set_json(world, world.lookup("B"), world.lookup("Hp"), R"({"max": 9})"));
    prefabs.change_to(types + part("Gun", "Tank") + "{'name': 'Tank', 'tags': ['Prefab'], " + hp(2, 2) + '}');
    CHECK(hp_of(world, "A") == R"({"now":5,"max":2})");
    CHECK(hp_of(world, "B") == R"({"now":2,"max":9})");

    bool was_whole = false;
    const ObserverId observer = world.observe(Trigger::add, {IsA, Any}, [&](const Event& event) {
        was_whole = world.child(event.entity, "Gun") && !world.lookup("B");
    });
    level.change_to(a + ", {'name': 'C', 'instance': 'Tank'}");
    world.unobserve(observer);
    CHECK(was_whole);

    const std::string before = saved(world);
    CHECK(mentions(level.try_change_to(a + ", {'name': 'D', 'pairs': {'Aims': ['A.Nose']}}"), "no part"));
    CHECK(saved(world) == before);
    REQUIRE(level.handle.unload());
    REQUIRE(prefabs.handle.unload());
    CHECK(world.stats().entities == 0);
}

TEST_CASE("a new override stays though it equals what the prefab had, and a path may name a part that is new") {
    World world;
    const auto tank = [](int now) { return types + "{'name': 'Tank', 'tags': ['Prefab'], " + hp(now, 0) + "},"; };
    Level level{world, tank(1) + "{'name': 'A', 'instance': 'Tank'}"};
    level.change_to(tank(2) + part("Gun", "Tank", ", " + hp(3, 3)) + "{'name': 'A', 'instance': 'Tank', " + hp(1, 0) +
                    ", 'pairs': {'Aims': ['A.Gun']}}");
    CHECK(hp_of(world, "A") == R"({"now":1,"max":0})");
    CHECK(hp_of(world, "A.Gun") == R"({"now":3,"max":3})");
}

TEST_CASE("what a record says of an instance holds when its prefab changes in the same save") {
    const std::string tank = types + "{'name': 'Tank', 'tags': ['Prefab']},";
    const std::string armed =
        types + "{'name': 'Tank', 'tags': ['Prefab', 'Fast']}," + part("Gun", "Tank", ", " + hp(1, 1));
    const std::string instance = "{'name': 'A', 'instance': 'Tank'";
    const std::string bare = instance + ", 'without': ['Fast'], 'without_parts': ['Gun']}";
    const std::vector<std::pair<std::string, std::string>> saves{
        {armed + instance + '}',
         tank + instance + ", 'tags': ['Fast']}, {'name': 'Gun', 'parent': 'A', " + hp(2, 2) + '}'},
        {tank + bare, armed + bare},
        {armed + "{'name': 'A', 'pairs': {'IsA': ['Tank']}}", armed + instance + '}'}};
    for (const auto& [first, second] : saves) {
        World world;
        Level level{world, first};
        level.change_to(second);
        World fresh;
        unwrapped(load_file(fresh, level.path));
        CHECK(lines_of(unwrapped(diff(world, fresh))) == "");
    }

    World world;
    const std::string aiming = instance + "}, {'name': 'B', 'pairs': {'Aims': ['A.Gun']}}";
    Level level{world, armed + aiming};
    CHECK(mentions(level.try_change_to(tank + aiming), "no longer a part"));
    CHECK(world.lookup("A.Gun"));
}

TEST_CASE("the parts of a variant are prefabs, and those of an instance are not, whichever a record was before") {
    const std::string prefabs = types + "{'name': 'Tank', 'tags': ['Prefab']}," + part("Gun", "Tank") +
                                part("Sight", "Tank.Gun") + "{'name': 'Car', 'tags': ['Prefab']}," + part("Gun", "Car");
    const std::string variant = "{'name': 'A', 'instance': 'Tank', 'tags': ['Prefab']}";
    const std::string bare_gun = "{'name': 'Gun', 'parent': 'A', " + hp(2, 2) + "},";
    const std::vector<std::string> drafts{variant, part("Gun", "A", ", " + hp(2, 2)) + variant, bare_gun + variant,
                                          "{'name': 'A', 'instance': 'Tank'}",
                                          bare_gun + "{'name': 'A', 'instance': 'Car'}"};
    for (const std::string& first : drafts) {
        for (const std::string& second : drafts) {
            CAPTURE(first);
            CAPTURE(second);
            World world;
            Level level{world, prefabs + first};
            level.change_to(prefabs + second);
            World fresh;
            unwrapped(load_file(fresh, level.path));
            CHECK(lines_of(unwrapped(diff(world, fresh))) == "");
        }
    }
}

TEST_CASE("a variant's child becomes a prefab if the base gains a part of its name, and stops when the base goes") {
    const std::string tank = types + "{'name': 'Tank', 'tags': ['Prefab']}, {'name': 'Gun', 'parent': 'A'},";
    const std::string variant = "{'name': 'A', 'instance': 'Tank', 'tags': ['Prefab']}";
    World world;
    Level level{world, tank + variant};
    CHECK(!world.has(world.lookup("A.Gun"), Prefab));
    level.change_to(tank + part("Gun", "Tank") + variant);
    CHECK(world.has(world.lookup("A.Gun"), Prefab));
    level.change_to(tank + part("Gun", "Tank") + "{'name': 'A', 'tags': ['Prefab']}");
    CHECK(!world.has(world.lookup("A.Gun"), Prefab));
}

TEST_CASE("the record of a part holds when its instance's prefab becomes the variant of a variant") {
    const auto file = [](const std::string& base) {
        return types + "{'name': 'Tank', 'tags': ['Prefab']}," + part("Gun", "Tank", ", " + hp(1, 1)) +
               "{'name': 'Heavy', 'instance': 'Tank', 'tags': ['Prefab']}, {'name': 'Boss', 'instance': '" + base +
               "', 'tags': ['Prefab']}, {'name': 'A', 'instance': 'Boss'}, {'name': 'Gun', 'parent': 'A', " + hp(9, 9) +
               '}';
    };
    World world;
    Level level{world, file("Tank")};
    level.change_to(file("Heavy"));
    CHECK(hp_of(world, "A.Gun") == R"({"now":9,"max":9})");
}

TEST_CASE("a level takes up a part or a prefab that comes back to another file") {
    World world;
    const std::string tank = types + "{'name': 'Tank', 'tags': ['Prefab']}";
    const std::string armed = part("Gun", "Tank", ", " + hp(1, 1)) + tank;
    Level prefabs{world, armed};
    Level level{world, "{'name': 'A', 'instance': 'Tank'}, {'name': 'Gun', 'parent': 'A', " + hp(9, 9) + '}'};
    for (const std::string& cut : {tank, types + "{'name': 'End'}"}) {
        prefabs.change_to(cut);
        prefabs.change_to(armed);
        REQUIRE(level.handle.reload());
        CHECK(hp_of(world, "A.Gun") == R"({"now":9,"max":9})");
        CHECK(world.has(world.lookup("A"), {IsA, world.lookup("Tank")}));
    }
}

TEST_CASE("a new record of an unnamed part changes the copy that the instance has") {
    World world;
    const std::string file = types + "{'name': 'Tank', 'tags': ['Prefab']}, {'id': 7000, 'parent': 'Tank', " +
                             hp(1, 1) + ", 'tags': ['Prefab']}, {'name': 'A', 'instance': 'Tank'}";
    Level level{world, file};
    const std::string before = saved(world);
    const std::string wheel = world.path(*world.children(world.lookup("A")).begin());
    level.change_to(file + ", {'id': 7001, 'parent': 'A', 'part': 7000, " + hp(2, 1) + '}');
    CHECK(world.children(world.lookup("A")).size() == 1);
    CHECK(hp_of(world, wheel) == R"({"now":2,"max":1})");
    level.change_to(file);
    CHECK(saved(world) == before);
}

TEST_CASE("a reload of prefabs, variants and instances gives what a fresh load does") {
    for (const unsigned seed : reference::seeds(3)) {
        CAPTURE(seed);
        Drafts drafts{seed};
        World world;
        std::string earlier = drafts.records();
        Level level{world, earlier};
        for (int round = 0; round < 40; ++round) {
            drafts.edit();
            const std::string records = drafts.records();
            CAPTURE(earlier);
            CAPTURE(records);
            level.change_to(records);
            World fresh;
            unwrapped(load_file(fresh, level.path));
            REQUIRE(lines_of(unwrapped(diff(world, fresh))) == "");
            earlier = records;
        }
    }
}

}  // namespace reload_instances_test
