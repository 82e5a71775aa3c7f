// Files, lookups and queries that spell a C++ type as another compiler, or version 0.1, did.
#include <doctest/doctest.h>

#include <cstdint>
#include <kith/kith.hpp>

namespace spelt {

inline namespace v2 {
struct Body {
    int mass = 0;
};
KITH_REFLECT(Body, mass);
enum class Mood { Calm, Cross };
KITH_REFLECT(Mood, Calm, Cross);
}  // namespace v2

inline namespace stable {
struct Hull {};
}  // namespace stable

namespace v3 {
struct Save {};
}  // namespace v3
namespace v4 {
struct Save {};
}  // namespace v4

template <class T>
struct Stat {};

}  // namespace spelt

namespace type_spellings_test {

using namespace kith;
using spelt::Stat;

// A file with a record for each name below `spelt`, and an entity `E` that has them all as tags.
std::string file_with(std::initializer_list<std::pair<std::string, std::string>> types) {
    std::string records = R"({"name":"spelt"},{"name":"v2","parent":"spelt"},{"name":"stable","parent":"spelt"})";
    std::string tags;
    for (const auto& [parent, name] : types) {
        records.append(R"(,{"name":")").append(name).append(R"(","parent":")").append(parent).append("\"}");
        tags.append(tags.empty() ? "\"" : ",\"").append(parent).append(".").append(name).append("\"");
    }
    return R"({"kith":1,"entities":[)" + records + R"(,{"name":"E","tags":[)" + tags + "]}]}";
}

TEST_CASE("a file finds its types whichever compiler wrote it") {
    for (const std::string& file :
         {file_with({{"spelt.v2", "Body"}, {"spelt.stable", "Hull"}, {"spelt", "Stat<unsigned long>"}}),
          file_with({{"spelt", "Body"}, {"spelt", "Hull"}, {"spelt", "Stat<unsigned long long>"}}),
          file_with({{"spelt", "Body"}, {"spelt", "Hull"}, {"spelt", "Stat<u64>"}})}) {
        World world;
        world.component<spelt::Body>();
        world.component<spelt::Hull>();
        world.component<Stat<std::uint32_t>>();
        world.component<Stat<std::uint64_t>>();
        REQUIRE(from_json(world, file));
        const EntityRef e = world.entity("E");
        CHECK(e.has<spelt::Body>());
        CHECK(e.has<spelt::Hull>());
        CHECK(e.has<Stat<std::uint64_t>>());
        CHECK_FALSE(e.has<Stat<std::uint32_t>>());
    }
}

TEST_CASE("values, constants and renames follow a type to its present path") {
    World world;
    const Entity body = world.component<spelt::Body>().entity();
    const Entity mood = world.component<spelt::Mood>().entity();
    const char* file = R"({"kith":1,"entities":[{"name":"spelt"},{"name":"v2","parent":"spelt"},
        {"name":"Body","parent":"spelt.v2","fields":[{"name":"kg","type":"i32"}]},{"name":"Old"},{"name":"Likes"},
        {"name":"E","tags":["Old"],"components":{"spelt.v2.Body":{"kg":4}},"pairs":{"Likes":["spelt.v2.Mood.Cross"]}}]})";
    const Entity stat = world.component<Stat<int>>().entity();
    LoadOptions options;
    options.renames = {{"Old", "spelt.Stat<int>"}};
    options.field_renames = {{"spelt.v2.Body", "kg", "mass"}};
    CHECK(world.check(from_json(world, file, options)).guessed.empty());
    const EntityRef e = world.entity("E");
    CHECK(world.path(body) == "spelt.Body");
    CHECK(world.get<spelt::Body>(e)->mass == 4);
    CHECK(e.has(stat));
    CHECK(e.has({world.lookup("Likes"), world.child(mood, "Cross")}));
}

TEST_CASE("a type takes one record of a file, and a guess is reported") {
    World world;
    world.component<Stat<std::int32_t>>();
    const auto both = from_json(world, file_with({{"spelt", "Stat<int>"}, {"spelt", "Stat<long>"}}));
    REQUIRE(both);
    CHECK(both->guessed.empty());
    CHECK(world.lookup("spelt.Stat<long>") != world.component<Stat<std::int32_t>>().entity());

    World other;
    other.component<Stat<std::int32_t>>();
    CHECK(other.check(from_json(other, file_with({{"spelt", "Stat<long>"}}))).guessed.size() == 1);
    CHECK(other.entity("E").has<Stat<std::int32_t>>());
}

TEST_CASE("an entity that merely has a type's name is not taken for it") {
    World world;
    const Entity hull = world.component<spelt::Hull>().entity();
    const char* file = R"({"kith":1,"entities":[{"name":"Hull"},{"name":"Ship","parent":"spelt"},
        {"name":"Hull","parent":"spelt.Ship"}]})";
    CHECK(world.check(from_json(world, file)).guessed.empty());
    CHECK(world.lookup("Hull") != hull);
    CHECK(world.lookup("spelt.Ship.Hull") != hull);
}

TEST_CASE("a type that is registered after a load takes over its old spelling") {
    World world;
    REQUIRE(from_json(world, file_with({{"spelt", "Stat<long long>"}, {"spelt", "Stat<short>"}})));
    const Entity wide = world.component<Stat<std::int64_t>>().entity();
    CHECK(world.entity("E").has(wide));
    CHECK(world.entity("E").has(world.component<Stat<short>>().entity()));
    CHECK(world.lookup("spelt.Stat<i64>") == wide);
}

TEST_CASE("lookups and queries take the old spelling") {
    World world;
    const Entity stat = world.component<Stat<int>>().entity();
    world.entity("E").set(spelt::Body{4}).add(stat);
    CHECK(world.path(stat) == "spelt.Stat<i32>");
    CHECK(world.lookup("spelt.Stat<int>") == stat);
    CHECK(world.child(world.lookup("spelt"), "Stat<int>") == stat);
    CHECK(world.entity("spelt.Stat<int>") == stat);
    CHECK(world.parent(world.entity("spelt.Stat<int>.Note")) == stat);
    CHECK_FALSE(world.lookup("spelt.Stat<long>"));
    CHECK(world.check(world.query("spelt.v2.Body.mass == 4, spelt.`Stat<int>`")).count() == 1);

    world.component<Stat<int>>("Gold");
    CHECK_FALSE(world.lookup("spelt.Stat<int>"));
}

TEST_CASE("types that would share a default path keep their own, in either order") {
    World first;
    const Entity old_save = first.component<spelt::v3::Save>().entity();
    const std::string lone = first.check(to_json(first));
    first.component<spelt::v4::Save>();
    first.component<Stat<long>>();
    first.component<Stat<int>>();
    first.component<Stat<long long>>();
    World second;
    second.component<Stat<long long>>();
    second.component<Stat<int>>();
    second.component<Stat<long>>();
    second.component<spelt::v4::Save>();
    second.component<spelt::v3::Save>();
    CHECK(first.path(old_save) == "spelt.v3.Save");
    CHECK(first.check(to_json(first)) == second.check(to_json(second)));
    CHECK(first.validate());

    const auto unsure = from_json(second, lone);
    REQUIRE_FALSE(unsure);
    CHECK(unsure.error().message.find("could be the C++ type") != std::string::npos);
    LoadOptions options;
    options.renames = {{"spelt.Save", "spelt.v3.Save"}};
    CHECK(from_json(second, lone, options));
}

}  // namespace type_spellings_test
