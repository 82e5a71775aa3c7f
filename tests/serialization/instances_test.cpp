// The key "instance": loading it, and the save option that writes it.
#include <doctest/doctest.h>

#include <algorithm>
#include <random>

#include "kith/kith.hpp"
#include "kith/relations/prefabs.hpp"
#include "kith/serialization/save_snapshot.hpp"

namespace instances_test {

using namespace kith;
using Records = std::vector<std::string>;

const Records tanks{
    R"({"name": "Health", "fields": [{"name": "value", "type": "i32"}, {"name": "max", "type": "i32"}]})",
    R"({"name": "Aim", "fields": [{"name": "at", "type": "entity"}]})",
    R"({"name": "Shield", "tags": ["CanToggle"]})",
    R"({"name": "Wheel"})",
    R"({"name": "FiresFrom", "tags": ["Exclusive"]})",
    R"({"name": "Gun", "tags": ["Prefab"], "components": {"Health": {"value": 5, "max": 5}}})",
    R"({"name": "Barrel", "parent": "Gun", "tags": ["Prefab"]})",
    R"({"name": "Tank", "tags": ["Prefab", "Shield", "Ordered"], "pairs": {"FiresFrom": "Tank.Turret"},
        "components": {"Health": {"value": 100, "max": 100}, "Aim": {"at": "Tank.Turret.Barrel"}},
        "order": {"ChildOf": ["Tank.Turret", "#1", "Tank.Flag"]}})",
    R"({"name": "Turret", "parent": "Tank", "tags": ["Prefab"], "instance": "Gun"})",
    R"({"name": "Flag", "parent": "Tank", "tags": ["Prefab"]})",
    R"({"id": 1, "parent": "Tank", "tags": ["Prefab", "Wheel"], "components": {"Health": {"value": 1, "max": 1}}})",
    R"({"name": "Heavy", "tags": ["Prefab"], "instance": "Tank", "components": {"Health": {"value": 250, "max": 250}}})",
    R"({"name": "Barrel", "parent": "Heavy.Turret", "tags": ["Wheel"]})"};

std::string file_of(const Records& records) {
    std::string text;
    for (const std::string& record : records) text += (text.empty() ? "" : ",\n") + record;
    return R"({"kith": 1, "entities": [)" + text + "]}";
}

struct Level {
    Level() {
        world.set_error_handler([](const Error& error) { throw error; });
        load(tanks);
    }
    ~Level() { CHECK(world.validate()); }

    LoadReport load(const Records& records) { return world.check(from_json(world, file_of(records))); }
    EntityRef at(std::string_view path) { return world.ref(world.lookup(path)); }
    std::string value(std::string_view path, std::string_view component) {
        return value_to_json(world, *world.type(at(component)), world.get_raw(at(path), at(component)));
    }
    // The error of a load, which must have changed nothing and been heard by nobody.
    std::string refusal(const Records& records, const LoadOptions& options = {}) {
        const std::string before = *to_json(world);
        int heard = 0;
        std::vector<ObserverId> observers;
        for (const Trigger trigger : {Trigger::add, Trigger::set, Trigger::remove}) {
            for (const Id id : {Id{Any}, Id{Any, Any}})
                observers.push_back(world.observe(trigger, id, [&](const Event&) { ++heard; }));
        }
        const Result<LoadReport> report = from_json(world, file_of(records), options);
        for (const ObserverId observer : observers) world.unobserve(observer);
        CHECK(heard == 0);
        CHECK(*to_json(world) == before);
        return report ? "accepted" : std::to_string(report.error().position.line) + ": " + report.error().message;
    }
    // The save with the key, which must load as the plain one does.
    std::string save_with_instances() {
        const std::string text = world.check(to_json(world, {.instances = true}));
        World loaded;
        CHECK(loaded.check(from_json(loaded, text)).dropped.empty());
        CHECK(*to_json(loaded) == *to_json(world));
        CHECK(*to_json(loaded, {.instances = true}) == text);
        Snapshot snapshot;
        world.check(snapshot.take(world));
        CHECK(*to_json(snapshot, {.instances = true}) == text);
        return text;
    }

    World world;
};

bool has(const std::string& text, std::string_view part) { return text.find(part) != std::string::npos; }

TEST_CASE_FIXTURE(Level, "a record with the key instance gets what is_a gives, and then its own ids") {
    load(
        {R"({"name": "mine", "instance": "Heavy", "tags": ["Health"], "off": ["Shield"]})",
         R"({"name": "Turret", "parent": "mine", "components": {"Health": {"value": 2}}})",
         R"({"name": "Cargo", "parent": "mine"})", R"({"name": "plain", "pairs": {"IsA": "Tank"}})",
         R"({"id": 9, "instance": "Tank", "pairs": {"FiresFrom": "mine.Flag"}, "components": {"Aim": {"at": "#9.Flag"}}})"});
    CHECK(value("mine", "Health") == R"({"value":250,"max":250})");
    CHECK(value("mine.Turret", "Health") == R"({"value":2,"max":0})");
    CHECK(value("mine", "Aim") == R"({"at":"mine.Turret.Barrel"})");
    CHECK(value("#9", "Aim") == R"({"at":"#9.Flag"})");
    CHECK(at("mine").target(at("FiresFrom")) == at("mine.Turret").entity());
    CHECK(at("#9").target(at("FiresFrom")) == at("mine.Flag").entity());
    CHECK_FALSE(at("mine").enabled(at("Shield")));
    CHECK(at("mine.Turret.Barrel").owns(at("Wheel")));
    CHECK(at("Heavy.Turret.Barrel").owns(Prefab));
    CHECK_FALSE(at("mine.Turret").owns(Prefab));
    std::string children;
    for (const Entity child : at("mine").children()) children.append(world.name(child)).append(";");
    CHECK(children == "Turret;;Flag;Cargo;");
    CHECK(at("plain").children().empty());
    CHECK_FALSE(has(*to_json(world), "instance"));
}

TEST_CASE("the records of instances, variants and their parts come in any order") {
    Records records = tanks;
    records.emplace_back(R"({"name": "mine", "instance": "Heavy", "without_parts": [1]})");
    records.emplace_back(R"({"name": "spare", "instance": "Heavy.Turret"})");
    std::mt19937 random{1};
    for (int round = 0; round < 20; ++round) {
        for (std::size_t i = records.size(); i > 1; --i) std::swap(records[i - 1], records[random() % i]);
        World world;
        world.check(from_json(world, file_of(records)));
        CHECK(world.children(world.lookup("mine")).size() == 3);
        for (const char* path : {"mine.Turret.Barrel", "spare.Barrel"})
            CHECK(world.owns(world.lookup(path), world.lookup("Wheel")));
        CHECK(overrides_of(world, world.lookup("mine")).empty());
    }
}

TEST_CASE_FIXTURE(Level, "observers hear once of each id of a loaded instance, and not of what it is without") {
    std::vector<std::string> heard;
    const auto note = [&](const Event& event) { heard.push_back(world.path(event.entity)); };
    const ObserverId of_sets = world.observe(Trigger::set, at("Health"), note);
    const ObserverId of_removals = world.observe(Trigger::remove, at("Health"), note);
    load({R"({"name": "a", "instance": "Gun", "components": {"Health": {"value": 1}}})",
          R"({"name": "b", "instance": "Gun", "without": "Health"})",
          R"({"name": "c", "instance": "Gun", "tags": "Health"})"});
    CHECK(heard == Records{"a", "c"});
    world.unobserve(of_sets);
    world.unobserve(of_removals);
}

TEST_CASE_FIXTURE(Level, "a part to leave out that the prefab does not have is reported") {
    const LoadReport report = load({R"({"name": "a", "instance": "Tank", "without_parts": ["Turet", "Flag", 1, 2]})"});
    REQUIRE(report.dropped.size() == 2);
    CHECK(has(report.dropped[0] + report.dropped[1], R"("Turet" of "without_parts")"));
    CHECK(at("a").children().size() == 1);
}

TEST_CASE_FIXTURE(Level, "a second load does not instantiate again") {
    const Records level{R"({"name": "mine", "instance": "Tank"})"};
    load(level);
    at("mine.Flag").destroy();
    load(level);
    CHECK(at("mine").children().size() == 2);
}

TEST_CASE_FIXTURE(Level, "an instance that cannot be made refuses the whole load") {
    CHECK(has(refusal({R"({"name": "a", "instance": "Tnak"})"}), R"(unknown entity "Tnak")"));
    CHECK(has(refusal({R"({"name": "a", "instance": ["Tank"]})"}), "a path"));
    CHECK(has(refusal({R"({"name": "a", "instance": "b"})", R"({"name": "b", "instance": "a"})"}), "cycle"));
    CHECK(has(refusal({R"({"name": "Escort", "parent": "Tank.Flag", "instance": "Tank"})"}), "inside itself"));
    CHECK(has(refusal({R"({"name": "A", "tags": "Prefab"})", R"({"name": "B", "tags": "Prefab"})",
                       R"({"name": "x", "parent": "A", "instance": "B"})",
                       R"({"name": "y", "parent": "B", "instance": "A"})"}),
              "inside itself"));
    CHECK(has(refusal({R"({"id": 7, "instance": "Tank"})", R"({"name": "Barrel", "parent": "#7.Turet"})"}),
              R"(2: entity "#7.Turet.Barrel": unknown entity "Turet")"));
    CHECK(has(refusal({R"({"name": "a", "instance": "Tank", "components": {"Aim": {"at": "a.b.c"}}})"}), "no part"));
    CHECK(has(refusal({R"({"name": "a", "instance": "Gun", "off": "Shield"})"}), "is off"));
    CHECK(has(refusal({R"({"name": "a", "without": "Shield"})"}), R"("without" needs)"));
    CHECK(has(refusal({R"({"name": "a", "without_parts": "b"})"}), R"("without_parts" needs)"));
    CHECK(has(refusal({R"({"id": 5, "part": 1})"}), R"("part" needs)"));
    CHECK(has(refusal({R"x({"name": "a", "instance": "Gun", "without": "(IsA,Gun)"})x"}), "also gives it"));

    // The id of a refused file is still free.
    CHECK(world.path(load({R"({"id": 7})"}).entities[0]) == "#7");
}

TEST_CASE_FIXTURE(Level, "prefabs that double at each level are refused before they fill the memory") {
    Records records{R"({"name": "P0", "tags": "Prefab"})"};
    for (int level = 1; level < 60; ++level) {
        const std::string name = "P" + std::to_string(level);
        records.push_back(R"({"tags": "Prefab", "name": ")" + name + "\"}");
        const std::string rest = R"("parent": ")" + name + R"(", "instance": "P)" + std::to_string(level - 1) + "\"}";
        records.push_back(R"({"name": "a", )" + rest);
        records.push_back(R"({"name": "b", )" + rest);
    }
    CHECK(has(refusal(records, {.max_value_bytes = 100'000}), "max_value_bytes"));
}

TEST_CASE_FIXTURE(Level, "a save with instances has only what differs, and loads as the same world") {
    world.entity("new").is_a(at("Heavy"));
    const EntityRef used = world.entity("used").is_a(at("Heavy")).remove(at("Health")).toggle(at("Shield"), false);
    world.destroy(used.children().to_vector()[1]);
    at("used.Turret").destroy();
    const EntityRef sorted = world.entity("sorted").is_a(at("Tank")).unrelate(at("FiresFrom"));
    std::vector<Entity> order = sorted.children().to_vector();
    std::ranges::reverse(order);
    world.set_order(sorted, ChildOf, order);
    world.entity("sorted.Turret.Barrel.Smoke").relate(at("FiresFrom"), at("new.Flag"));
    world.entity("both").is_a(at("Tank")).is_a(at("Gun"));

    const std::string text = save_with_instances();
    CHECK(has(text, R"({"name":"new","instance":"Heavy"})"));
    CHECK_FALSE(has(text, R"("parent":"new.)"));
    CHECK(has(text, R"("instance":"Heavy","without":["Health"],"without_parts":[)"));
    CHECK(has(text, R"x("without":["(FiresFrom,sorted.Turret)"])x"));
    CHECK(has(text, R"("parent":"sorted","part":1})"));
    CHECK(has(text, R"("IsA":["Gun","Tank"])"));
}

TEST_CASE_FIXTURE(Level, "an instance that has been moved inside its prefab is saved in full") {
    world.entity("mine").is_a(at("Gun")).child_of(at("Gun"));
    CHECK_FALSE(has(save_with_instances(), "instance"));
}

TEST_CASE_FIXTURE(Level, "a level that is saved without its prefabs follows them") {
    const EntityRef mine = world.entity("Level.mine").is_a(at("Tank"));
    world.check(set_json(world, at("Level.mine.Turret"), at("Health"), R"({"value": 3})"));
    const std::string level = *to_json(world, {.only = subtree_of(world, at("Level")), .instances = true});
    CHECK_FALSE(has(level, "Shield"));
    mine.destroy();
    World without_prefabs;
    CHECK(has(from_json(without_prefabs, level).error().message, R"(unknown entity "Tank")"));

    world.check(set_json(world, at("Tank"), at("Health"), R"({"max": 120})"));
    world.prefab("Tank.Radar");
    at("Tank.Flag").destroy();
    at("#1").destroy();
    CHECK(world.check(from_json(world, level)).dropped.size() == 1);
    CHECK(value("Level.mine", "Health") == R"({"value":100,"max":120})");
    CHECK(value("Level.mine.Turret", "Health") == R"({"value":3,"max":5})");
    CHECK(at("Level.mine").children().to_vector() ==
          std::vector<Entity>{at("Level.mine.Turret"), at("Level.mine.Radar")});
}

}  // namespace instances_test
