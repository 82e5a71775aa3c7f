// Single values and entities as JSON.
#include "fixtures.hpp"

using namespace kith;
using namespace saved;

TEST_CASE("any bytes become a valid JSON string") {
    CHECK(json_string("a\"\\\n\x01é") == R"("a\"\\\n\u0001é")");
    CHECK(json_string("\xFF\xED\xA0\x80") == "\"\uFFFD\uFFFD\uFFFD\uFFFD\"");
}

TEST_CASE("a letter that needs an escape gets one at any place in a string") {
    const std::pair<std::string, std::string> escapes[] = {
        {"\"", "\\\""}, {"\\", "\\\\"}, {"\x1F", "\\u001f"}, {"\x80", "\uFFFD"}, {"\x7F", "\x7F"}};
    for (const auto& [letter, escaped] : escapes) {
        for (std::size_t before = 0; before < 18; ++before) {
            for (std::size_t after = 0; after < 10; ++after) {
                const auto padded = [&](std::string text) { return text.insert(0, before, ' ').append(after, '!'); };
                REQUIRE(json_string(padded(letter)) == '"' + padded(escaped) + '"');
            }
        }
    }
}

TEST_CASE("text of many megabytes is written whole") {
    World world;
    std::vector<std::string> words;
    std::string expected;
    for (char letter = 'a'; letter < 'h'; ++letter) {
        const std::string plain(letter == 'e' ? 2'500'000 : 700'000, letter);
        words.push_back(letter == 'c' ? plain + '\n' : plain);
        expected.append(expected.empty() ? "[\"" : ",\"").append(plain).append(letter == 'c' ? "\\n\"" : "\"");
    }
    CHECK((value_to_json(world, *world.type(world.component<std::vector<std::string>>()), &words) == expected + ']'));
}

TEST_CASE("setting from JSON adds the id and writes only the given fields") {
    World world;
    const Entity health = world.component<Health>("Health");
    const Entity ann = world.entity("Ann");
    REQUIRE(set_json(world, ann, health, R"({"max": 5})"));
    REQUIRE(set_json(world, ann, health, R"({"value": 1})"));
    CHECK(value_of(world, "Ann", "Health") == R"({"value":1,"max":5})");
    REQUIRE(set_json(world, ann, {world.component<Aim>(), ann}, R"({"at": "Health"})"));
    CHECK(world.get<Aim>(ann, ann)->at == health);
}

TEST_CASE("a refused set changes nothing") {
    World world;
    const Entity health = world.component<Health>("Health");
    const Entity ann = world.entity("Ann").set(Health{1, 2});
    const Entity tag = world.entity("Tag");
    const std::string before = save(world);
    CHECK_MENTIONS(set_json(world, ann, health, R"({"value": 9, "max": "x"})").error().message, "Health.max");
    CHECK_MENTIONS(set_json(world, tag, health, R"({"valu": 9})").error().message, R"(did you mean "value")");
    CHECK_MENTIONS(set_json(world, ann, tag, R"({"x": 1})").error().message, "no data");
    CHECK(set_json(world, ann, health, "{").error().code == ErrorCode::syntax);
    CHECK(set_json(world, {}, health, "{}").error().code == ErrorCode::dead_entity);
    CHECK(save(world) == before);
}

TEST_CASE("an entity is shown whole, with null for what has no reflection") {
    struct Unreflected {
        int hidden = 0;
    };
    World world;
    world.component<Unreflected>("U").add(Transient);
    const Entity earth = world.entity("Sol.Earth").add<Ship>().set(Unreflected{}).relate<Likes>(world.entity("Sol"));
    CHECK(*entity_to_json(world, earth) ==
          R"({"path":"Sol.Earth","name":"Earth","id":)" + std::to_string(world.label(earth)) +
              R"(,"parent":"Sol","tags":["saved.Ship"],"pairs":{"saved.Likes":["Sol"]},"components":{"U":null}})");
    CHECK_FALSE(entity_to_json(world, {}));
}

TEST_CASE("a type is shown as a file defines it") {
    World world;
    const auto shown = [&](Entity type) { return type_to_json(world, *world.type(type)); };
    CHECK(shown(world.component<Aim>()) == R"({"fields":[{"name":"at","type":"entity"}]})");
    CHECK(shown(world.component<Stance>()) == R"({"constants":{"Passive":0,"Wary":200},"underlying":"u8"})");
    CHECK(shown(world.component<std::string_view>()) == "null");
}
