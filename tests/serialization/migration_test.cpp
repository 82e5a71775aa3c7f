// Types may change between a save and a load.
#include "fixtures.hpp"

namespace migration_test {

using namespace kith;
using namespace saved;

namespace {

// A file in which "a" has a value of an older type.
std::string old_file(const std::string& type, const std::string& fields, const std::string& value) {
    return R"({"kith": 1, "version": 1, "entities": [{"name": ")" + type + R"(", "fields": [)" + fields +
           R"(]}, {"name": "a", "components": {")" + type + R"(": )" + value + "}}]}";
}

std::string field(const std::string& name, const std::string& type) {
    return R"({"name": ")" + name + R"(", "type": ")" + type + "\"}";
}

}  // namespace

TEST_CASE("fields match by name, a new one takes its default, and a dropped one is reported") {
    World world;
    world.component<Health>("Health");
    const LoadReport report = load(world, old_file("Health", field("shield", "f32") + ',' + field("value", "f64"),
                                                   R"({"shield": 1, "value": 7})"));
    CHECK(value_of(world, "a", "Health") == R"({"value":7,"max":100})");
    CHECK(report.dropped == std::vector<std::string>{"field Health.shield"});
}

TEST_CASE("a field dropped from a struct inside a list is reported once, with a count") {
    World world;
    world.component<Position>("Position");
    const LoadReport report = load(world, file_of(R"({"name": "Position", "fields": [)" + field("z", "f32") + R"(]},
        {"name": "Path", "alias": {"type": "Position", "list": true}, "components": {"Path": [{"z": 1}, {"z": 2}]}})"));
    CHECK(report.dropped == std::vector<std::string>{"field Path[].z (2 times)"});
}

TEST_CASE("a number that no longer fits is an error") {
    World world;
    world.component<Health>("Health");
    CHECK_MENTIONS(refusal(world, old_file("Health", field("value", "i64"), R"({"value": 3000000000})")).message,
                   "Health.value: 3000000000 does not fit i32");
}

TEST_CASE("declared renames carry components, fields and constants over") {
    World world;
    world.component<Health>("game.Health");
    world.component<Stance>("Stance");
    const LoadOptions options{.renames = {{"Hp", "game.Health"}},
                              .field_renames = {{"game.Health", "points", "value"}, {"Stance", "Shy", "Wary"}}};
    CHECK(load(world, old_file("Hp", field("points", "i32"), R"({"points": 7})"), options).dropped.empty());
    CHECK(value_of(world, "a", "game.Health") == R"({"value":7,"max":100})");
    CHECK_FALSE(world.lookup("Hp"));

    load(world, file_of(R"({"name": "Stance", "constants": ["Shy"]},
        {"name": "b", "components": {"Stance": "Shy"}, "pairs": {"Stance": "Stance.Shy"}})"),
         options);
    CHECK(*world.get<Stance>(world.lookup("b")) == Stance::Wary);
    CHECK(world.target<Stance>(world.lookup("b")) == world.constant(Stance::Wary));
    CHECK_MENTIONS(refusal(world, file_of(""), {.field_renames = {{"game.Health", "a", "typo"}}}).message, "typo");
}

TEST_CASE("an unknown component is kept for the next save") {
    World world;
    load(world, old_file("Mod", field("level", "u8"), R"({"level": 3})"));
    CHECK_MENTIONS(save(world), R"("components":{"Mod":{"level":3}})");
}

TEST_CASE("a component that has become a tag loses its value, and one that was a tag takes its default") {
    World world;
    world.component<Ship>("Ship");
    world.component<Health>("Health");
    CHECK(load(world, old_file("Ship", field("crew", "u8"), R"({"crew": 3})")).dropped.size() == 1);
    load(world, file_of(R"({"name": "Health"}, {"name": "a", "tags": "Health"})"));
    CHECK(world.has<Ship>(world.lookup("a")));
    CHECK(world.get<Health>(world.lookup("a"))->value == 100);
}

TEST_CASE("a migration runs on older files only") {
    const auto options = [](std::uint32_t version) {
        return LoadOptions{.version = version, .migrate = [](Migration& old) {
                               auto* health = old.value<Health>();
                               if (!health || old.version() >= 2) return;
                               const double fraction = old.take<double>("value").value_or(1);
                               if (fraction > 1) old.refuse("more than full health");
                               health->value = static_cast<int>(fraction * 100);
                           }};
    };
    const std::string fields = field("value", "f32") + ',' + field("max", "i32");
    const std::string text = old_file("Health", fields, R"({"value": 0.25, "max": 80})");
    World world;
    world.component<Health>("Health");
    CHECK_MENTIONS(refusal(world, text, options(0)).message, "version 1");
    CHECK_MENTIONS(refusal(world, text, options(1)).message, "whole number");
    CHECK_MENTIONS(refusal(world, old_file("Health", fields, R"({"value": 2})"), options(2)).message, "full health");
    CHECK_MENTIONS(refusal(world, old_file("Health", fields, R"({"value": []})"), options(2)).message, "Health.value");
    load(world, text, options(2));
    CHECK(value_of(world, "a", "Health") == R"({"value":25,"max":80})");
    CHECK(load(world, save(world), options(2)).version == 2);
    CHECK(value_of(world, "a", "Health") == R"({"value":25,"max":80})");
}

TEST_CASE("a program that has changed a type's traits can keep its own") {
    World old;
    old.component<saved::Health>().add(Sparse);
    old.entity("Wasp").set(saved::Health{7});
    World world;
    const Entity health = world.component<saved::Health>().add(CanToggle);
    CHECK(refusal(world, save(old)).code == ErrorCode::constraint);
    const LoadReport report = load(world, save(old), {.keep_traits = true});
    REQUIRE(report.dropped.size() == 1);
    CHECK_MENTIONS(report.dropped[0], "Sparse");
    CHECK_FALSE(world.has(health, Sparse));
    CHECK(world.get<saved::Health>(world.lookup("Wasp"))->value == 7);
}

TEST_CASE("what was switched off is on for a program that no longer toggles it") {
    World old;
    old.component<saved::Health>().add(CanToggle);
    old.entity("Wasp").add<saved::Health>().toggle<saved::Health>(false);
    World world;
    world.component<saved::Health>();
    CHECK(load(world, save(old), {.keep_traits = true}).dropped.size() == 1);
    CHECK(world.enabled<saved::Health>(world.lookup("Wasp")));
}

}  // namespace migration_test
