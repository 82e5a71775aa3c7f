// World files, deltas and replication messages of format version 1, which every later release must read. Those files
// are never edited or written again. Each is compared whole with a save of the world that it must give, which is in the
// folder `expected` beside it.
#include <doctest/doctest.h>

#include <bit>
#include <fstream>
#include <kith/changes/delta.hpp>
#include <kith/changes/replica.hpp>
#include <sstream>

#include "stored_game.hpp"

namespace stored {

using namespace kith;

const std::string worlds = KITH_SOURCE_DIR "/tests/serialization/data/";
const std::string changes = KITH_SOURCE_DIR "/tests/changes/data/";

std::string contents_of(const std::string& path) {
    const std::ifstream file{path, std::ios::binary};
    REQUIRE_MESSAGE(file.is_open(), path);
    std::ostringstream bytes;
    bytes << file.rdbuf();
    return bytes.str();
}

template <class T>
T required(const Result<T>& result) {
    if (!result) FAIL(result.error().text());
    if constexpr (!std::is_void_v<T>) return *result;
}

std::string saved(const World& world) {
    required(world.validate());
    return required(to_json(world));
}

template <class Entities>
std::string paths(const World& world, const Entities& entities) {
    std::string text;
    for (const Entity entity : entities) text += (text.empty() ? "" : " ") + world.path(entity);
    return text;
}

// A load does not keep handles in a world that has destroyed an entity.
void play(World& world) { world.spawn().destroy(); }

TEST_CASE("each stored world opens whole in a program that knows none of its types") {
    const std::pair<std::string, std::string> files[] = {{"version1.json", "expected/version1.json"},
                                                         {"version1.kith", "expected/version1.kith.json"},
                                                         {"instances.json", "expected/instances.json"},
                                                         {"game.json", "game.json"},
                                                         {"game.kith", "game.json"}};
    for (const auto& file : files) {
        for (const bool is_fresh : {true, false}) {
            INFO(file.first, ", fresh: ", is_fresh);
            World world;
            if (!is_fresh) play(world);
            CHECK(required(load_file(world, worlds + file.first)).dropped.empty());
            CHECK(saved(world) == contents_of(worlds + file.second));
        }
    }
}

TEST_CASE("the stored game opens whole into its C++ types") {
    for (const std::string file : {"game.json", "game.kith"}) {
        for (const bool is_fresh : {true, false}) {
            INFO(file, ", fresh: ", is_fresh);
            World world;
            set_up(world);
            if (!is_fresh) play(world);
            const LoadReport report = required(load_file(world, worlds + file));
            CHECK((report.version == 2 && report.dropped.empty() && report.guessed.empty()));
            CHECK(saved(world) == contents_of(worlds + "game.json"));

            const EntityRef ajax = world.ref(world.lookup("Fleet.Ajax"));
            CHECK((*ajax.get<Numbers>() == first_numbers && *ajax.get<Hold>() == first_hold(world)));
            CHECK(ajax.get<Beacon>()->hidden == Place{3, 4});
            CHECK(world.get<Chain>(world.lookup("Relic"))->next->next->next == nullptr);
            CHECK(world.get<Armor>(world.lookup("Fleet.Comet"))->plates == 5);
        }
    }
}

TEST_CASE("the stored binary game keeps what JSON does not: handles, orders, bits and the free list") {
    World world;
    set_up(world);
    REQUIRE(required(load_file(world, worlds + "game.kith")).exact);

    const Entity drone{522, 0};
    CHECK((world.lookup("Fleet.Ajax") == Entity{518, 0} && world.lookup("#1000522") == drone));
    CHECK(paths(world, world.targets<Follows>(drone)) == "Fleet.Dart Fleet.Ajax Fleet.Comet");
    std::vector<Entity> rows;
    world.query<const Armor>().each([&](Entity entity, const Armor&) { rows.push_back(entity); });
    CHECK(paths(world, rows) == "Buoys.C Buoys.A Buoys.B Buoys.D Fleet.Comet");

    const Entity relic = world.lookup("Relic");
    CHECK(std::bit_cast<std::uint32_t>(world.get<Shield>(relic)->power) == 0x7FC01234U);
    CHECK(world.get<Hold>(relic)->owner == Entity{535, 0});

    for (const std::uint32_t slot : {516U, 536U, 534U, 535U, 540U}) CHECK(world.spawn() == Entity{slot, 1});
}

// Applies each stored form of a delta to a world file, and then takes it back.
void check_delta(const std::string& name, const std::string& before, const std::string& after,
                 void (*prepare)(World&)) {
    for (const Delta& delta : {required(Delta::from_json(contents_of(changes + name + ".delta.json"))),
                               required(Delta::from_bytes(contents_of(changes + name + ".delta")))}) {
        World world;
        delta.reserve_labels(world);
        prepare(world);
        required(load_file(world, worlds + before));
        const std::string at_first = saved(world);
        required(delta.apply(world));
        CHECK(saved(world) == contents_of(changes + after));
        required(delta.inverted().apply(world));
        CHECK(saved(world) == at_first);
    }
}

TEST_CASE("each stored delta gives its new world and its old one, with or without the C++ types") {
    check_delta("version1", "version1.json", "version1.patched.json", [](World&) {});
    for (const std::string file : {"game.json", "game.kith"}) {
        INFO(file);
        check_delta("game", file, "expected/game.patched.json", play);
        check_delta("game", file, "expected/game.patched.json", set_up);
    }
}

// They are a full state, the edits of the stored delta, a message without changes, and a full state after a restart.
TEST_CASE("the stored messages of a publisher bring a replica to each state") {
    World world;
    set_up(world);
    Replica replica{world, schema_in(world)};
    for (const int number : {1, 2, 3, 4}) {
        INFO(number);
        required(replica.apply(contents_of(changes + "game." + std::to_string(number) + ".message")));
        const std::string expected = number == 1 ? "expected/replica.json" : "expected/replica.patched.json";
        CHECK(saved(world) == contents_of(changes + expected));
    }
}

}  // namespace stored
