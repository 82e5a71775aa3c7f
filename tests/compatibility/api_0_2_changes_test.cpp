// What version 0.2 added to files, and its deltas, undo, merges, reloads and replication. Every later version must
// compile and pass it unchanged.
#include <doctest/doctest.h>

#include <cstdint>
#include <cstdio>
#include <fstream>
#include <kith/changes/delta.hpp>
#include <kith/changes/history.hpp>
#include <kith/changes/loaded_file.hpp>
#include <kith/changes/merge.hpp>
#include <kith/changes/publisher.hpp>
#include <kith/changes/recorder.hpp>
#include <kith/changes/replica.hpp>
#include <kith/changes/replication_schema.hpp>
#include <kith/kith.hpp>
#include <kith/serialization/binary.hpp>
#include <kith/serialization/save_snapshot.hpp>
#include <string>
#include <utility>
#include <vector>

namespace v02_changes {

struct Position {
    float x = 0, y = 0;
};
KITH_REFLECT(Position, x, y);
struct Health {
    int value = 0, max = 0;
};
KITH_REFLECT(Health, value, max);
struct Follows {};

using namespace kith;
using Entities = std::vector<Entity>;
using Names = std::vector<std::string>;

struct Game {
    World world;
    Entity position = world.component<Position>("Position");
    Entity health = world.component<Health>("Health");
    Entity follows = world.component<Follows>("Follows").add(Exclusive);
};

// A game with one ship.
struct Played : Game {
    [[nodiscard]] int value() const { return wasp.get<Health>()->value; }

    EntityRef wasp = world.entity("Wasp").set(Health{80, 100});
};

TEST_CASE_FIXTURE(Played, "0.2: binary files and checksums") {
    const SavedBytes bytes = *to_binary(world, {.version = 3});
    CHECK((bytes.view() == std::string_view{bytes.data(), bytes.size()} && SavedBytes{}.size() == 0));
    Game peer;
    const LoadReport report = *from_bytes(peer.world, bytes, {.keep_traits = true});
    CHECK((report.format == FileFormat::binary && report.version == 3 && report.exact && report.kept_handles));
    CHECK((peer.world.get<Health>(wasp)->value == 80 && checksum(peer.world) == checksum(world)));

    Snapshot snapshot;
    CHECK((checksum(snapshot) == 0 && snapshot.take(world) && checksum(snapshot) == checksum(world)));
    CHECK((*to_json(snapshot) == *to_json(world) && to_binary(snapshot)->view() == to_binary(world)->view()));
    wasp.set(Health{1});
    CHECK(checksum(world) != checksum(snapshot));

    const auto holds = [](const char* path, FileFormat format, int saved_value) {
        Played loaded;
        const Result<LoadReport> read = load_file(loaded.world, path);
        return std::remove(path) == 0 && read && read->format == format && loaded.value() == saved_value;
    };
    CHECK((save_binary(world, "api_0_2.bin") && holds("api_0_2.bin", FileFormat::binary, 1)));
    CHECK((save_binary(snapshot, "api_0_2.bin") && holds("api_0_2.bin", FileFormat::binary, 80)));
    CHECK((save_file(world, "api_0_2.kith") && holds("api_0_2.kith", FileFormat::binary, 1)));
    CHECK((save_file(snapshot, "api_0_2.json") && holds("api_0_2.json", FileFormat::kith, 80)));
    CHECK((save_json(snapshot, "api_0_2.json") && holds("api_0_2.json", FileFormat::kith, 80)));
}

TEST_CASE_FIXTURE(Game, "0.2: instances and guesses in files") {
    const Entity boss = world.entity("Boss").is_a(world.prefab("Tank").set(Health{100, 100}));
    const std::string level = *to_json(world, {.only = Entities{boss}, .instances = true});
    Game later;
    later.world.prefab("Tank").set(Health{150, 150});
    const LoadReport report = *from_json(later.world, level);
    REQUIRE(report.instances == Entities{later.world.lookup("Boss")});
    CHECK((later.world.get<Health>(report.instances[0])->max == 150 && report.guessed.empty()));

    const char* from_flecs = R"({"results": [{"name": "Wasp", "id": 600, "components": {"Aim": {"angle": 1.5}}}]})";
    CHECK(!from_json(world, from_flecs)->guessed.empty());
}

TEST_CASE_FIXTURE(Played, "0.2: recorders and deltas") {
    Played copy;
    Recorder first{world};
    Recorder recorder{std::move(first)};
    wasp.get_mut<Health>()->value = 60;
    const Delta wound = *recorder.take();
    CHECK((!wound.empty() && wound.memory() > 0 && Delta{}.empty() && recorder.take()->empty()));
    const std::vector<Difference> lines = wound.differences();
    REQUIRE(lines.size() == 1);
    CHECK((lines[0].path == "Wasp" && lines[0].subject == "Health.value"));
    CHECK((lines[0].before == "80" && lines[0].after == "60"));

    CHECK((Delta::from_json(*wound.to_json())->apply(copy.world) && copy.value() == 60 && !wound.apply(copy.world)));
    CHECK((diff(world, copy.world)->empty() && wound.then(wound.inverted())->empty()));
    CHECK((Delta::from_bytes(*wound.inverted().to_binary())->apply(copy.world) && copy.value() == 80));
    CHECK(Delta::from_bytes(*wound.to_json())->differences().size() == 1);
    CHECK((!Delta::from_bytes("no delta") && !Delta::from_json("{}")));

    const std::string file = *to_json(world);
    recorder = *Recorder::make(world);
    world.spawn(Health{1, 1});
    const Delta birth = *recorder.take();
    World patched;
    birth.reserve_labels(patched);
    CHECK((from_json(patched, file) && birth.apply(patched) && *to_json(patched) == *to_json(world)));
}

TEST_CASE_FIXTURE(Played, "0.2: undo, redo and rollback") {
    History first{world};
    History history{std::move(first)};
    wasp.set(Health{1});
    CHECK(history.commit("wound"));
    wasp.destroy();
    CHECK((history.commit("sink") && history.memory() > 0));
    CHECK((history.undo_steps() == Names{"sink", "wound"} && history.undo_steps(1) == Names{"sink"}));
    CHECK((history.undo(2) && value() == 80 && !history.undo()));
    CHECK((history.redo_steps() == Names{"wound", "sink"} && history.redo_steps(1) == Names{"wound"}));
    CHECK((history.redo() && value() == 1 && history.redo(1) && !wasp.alive() && history.undo()));

    const Entity predicted = world.spawn();
    CHECK((history.commit() && history.rollback() && history.redo_steps().empty() && world.spawn() == predicted));

    history = *History::make(world, HistoryOptions{.max_bytes = 1U << 20U, .max_steps = 1});
    CHECK((history.commit("forgotten") && history.commit("kept") && history.undo_steps() == Names{"kept"}));
}

TEST_CASE_FIXTURE(Played, "0.2: undo beside a running game") {
    History history{world, {.max_steps = 8}};
    wasp.get_mut<Health>()->max = 120;
    CHECK((history.commit() && !history.paused() && history.pause() && history.paused()));
    wasp.get_mut<Health>()->value = 5;
    CHECK((history.check_undo() && history.undo() && value() == 5 && wasp.get<Health>()->max == 100));
    CHECK(history.check_redo());
    wasp.get_mut<Health>()->max = 7;
    CHECK((!history.check_redo() && history.resume() && !history.paused()));
}

TEST_CASE_FIXTURE(Played, "0.2: nothing starts to record inside a loop") {
    world.query<const Health>().each([&](const Health&) { CHECK((!Recorder::make(world) && !History::make(world))); });
}

TEST_CASE("0.2: a merge") {
    const Played base;
    Played ours;
    Played theirs;
    ours.wasp.set(Health{1, 100});
    theirs.wasp.set(Health{80, 2});
    const std::uint64_t taken = ours.world.label(ours.world.spawn(Position{1, 0}));
    REQUIRE(theirs.world.label(theirs.world.spawn(Position{2, 0})) == taken);

    const MergeReport report = *merge(ours.world, base.world, theirs.world);
    CHECK((report.merged() && ours.value() == 1 && ours.wasp.get<Health>()->max == 2));
    REQUIRE(report.renumbered.size() == 1);
    const Renumbering moved = report.renumbered[0];
    CHECK(moved.old_label == taken);
    CHECK(ours.world.get<Position>(ours.world.lookup("#" + std::to_string(moved.label)))->x == 2);
}

TEST_CASE("0.2: conflicts") {
    const auto conflict_with = [](void (*their_edit)(Played&)) {
        const Played base;
        Played ours;
        Played theirs;
        ours.wasp.set(Health{1, 100}).relate<Follows>(ours.world.entity("Ajax"));
        their_edit(theirs);
        const MergeReport report = *merge(ours.world, base.world, theirs.world);
        REQUIRE(!report.conflicts.empty());
        const Conflict& conflict = report.conflicts[0];
        CHECK((!report.merged() && !conflict.message.empty() && ours.value() == 1));
        return conflict.kind;
    };
    CHECK(conflict_with([](Played& game) { game.wasp.set(Health{2, 100}); }) == Conflict::Kind::value);
    CHECK(conflict_with([](Played& game) { game.wasp.destroy(); }) == Conflict::Kind::deleted);
    CHECK(conflict_with([](Played& game) { game.wasp.relate<Follows>(game.world.entity("Bell")); }) ==
          Conflict::Kind::trait);
}

TEST_CASE_FIXTURE(Game, "0.2: a file that is reloaded") {
    const char* path = "api_0_2_level.json";
    const auto write_level = [&](int max) {
        std::ofstream{path}
            << R"({"kith": 1, "entities": [{"name": "Boss", "components": {"Health": {"value": 9, "max": )" << max
            << "}}}]}";
    };
    CHECK(!LoadedFile::open(world, "api_0_2_missing.json"));
    write_level(10);
    LoadedFile first = *LoadedFile::open(world, path, {.keep_traits = true});
    LoadedFile level{std::move(first)};
    const EntityRef boss = world.ref(world.lookup("Boss"));
    CHECK((level.loaded() && level.path() == path && level.report().entities == Entities{boss} && !*level.poll()));

    boss.get_mut<Health>()->value = 4;
    write_level(200);
    CHECK((*level.poll() && boss.get<Health>()->value == 4 && boss.get<Health>()->max == 200));
    write_level(3000);
    CHECK((level.reload() && boss.get<Health>()->max == 3000));
    CHECK((level.save({.indent = true}) && level.unload() && !level.loaded() && !boss.alive()));

    level = *LoadedFile::open(world, path);
    CHECK((world.get<Health>(world.lookup("Boss"))->value == 4 && std::remove(path) == 0));
}

struct Peer : Game {
    Entity navy = world.entity("Navy");
    ReplicationSchema schema{.ids = {position, follows},
                             .quantized = {Quantized{.component = position, .field = "x", .step = 0.5}},
                             .common = {navy},
                             .names = true};
};

TEST_CASE("0.2: replication") {
    Peer server;
    Peer client;
    Peer modest;
    Publisher first_publisher{server.world, server.schema};
    Publisher publisher{std::move(first_publisher)};
    Replica first_replica{client.world, client.schema};
    Replica replica{std::move(first_replica)};
    const Entity ajax = server.world.entity("Ajax").set(Position{1.1F, 1.1F}).relate<Follows>(server.navy);
    const Entity bell = server.world.entity("Bell").set(Position{500, 0});

    const SubscriberId player = publisher.subscribe(*server.world.query("Position.x < @reach"));
    publisher.set_parameter(player, "reach", 100);
    REQUIRE(replica.apply(*publisher.next(player)));
    const EntityRef twin = client.world.ref(replica.local(ajax));
    CHECK((replica.entities() == Entities{twin} && replica.remote(twin) == ajax && !replica.local(bell)));
    CHECK((twin.name() == "Ajax" && twin.target<Follows>() == client.navy));
    CHECK((twin.get<Position>()->x == 1 && twin.get<Position>()->y == 1.1F));

    publisher.set_parameter(player, "reach", 1000);
    CHECK(publisher.next(player));  // and is lost
    CHECK(!replica.apply(*publisher.next(player)));
    publisher.restart(player);
    CHECK((replica.apply(*publisher.next(player)) && replica.local(ajax) == twin && replica.local(bell)));
    publisher.bind(player, "this", bell);
    CHECK((replica.apply(*publisher.next(player)) && !twin.alive()));
    CHECK((publisher.try_bind(player, "this", ajax) && publisher.try_set_parameter(player, "reach", 2)));
    CHECK((!publisher.try_bind(player, "that", bell) && !publisher.try_set_parameter(player, "reach", "far")));
    CHECK((replica.apply(*publisher.next(player)) && replica.local(ajax) && !replica.local(bell)));
    publisher.unsubscribe(player);
    CHECK(!publisher.try_subscribe(client.world.query<const Position>()));

    publisher = *Publisher::make(server.world, server.schema);
    const std::string all = *publisher.next(*publisher.try_subscribe(server.world.query<const Position>()));
    replica.expect_new_stream();
    CHECK((replica.apply(all) && replica.entities().size() == 2));

    for (const ReplicaLimits limits :
         {ReplicaLimits{.message_bytes = 1}, ReplicaLimits{.entities = 1}, ReplicaLimits{.state_bytes = 1}}) {
        replica = *Replica::make(modest.world, modest.schema, limits);
        CHECK((!replica.apply(all) && replica.entities().empty()));
    }
    replica = Replica{modest.world, modest.schema, ReplicaLimits{.entities = 2}};
    CHECK(replica.apply(all));
    modest.schema.ids.push_back(Sparse);
    CHECK((!Publisher::make(modest.world, modest.schema) && !Replica::make(modest.world, modest.schema)));
}

}  // namespace v02_changes
