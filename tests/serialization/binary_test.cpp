// Binary files: what they keep, and where they go.
#include <filesystem>
#include <random>
#include <thread>

#include "binary_fixtures.hpp"

namespace binary_test {

using namespace kith;
using namespace saved;

// Past the limits of a run-time type.
struct Terrain {
    std::array<std::uint8_t, 70'000> heights{};
};
KITH_REFLECT(Terrain, heights);

struct Pinned {
    Pinned() = default;
    Pinned(Pinned&&) = delete;
    std::string note;
};
KITH_REFLECT(Pinned, note);

struct Window {
    std::unique_ptr<int, void (*)(int*)> handle{nullptr, [](int*) {}};
};

// A world that a load merges into, as it has had an entity.
void use(World& world) { world.spawn().destroy(); }

TEST_CASE("every feature of JSON survives a binary file, loaded exactly or merged") {
    World original;
    load(original, data_file("version1.json"));
    const std::string file = binary(original);
    for (const bool fresh : {true, false}) {
        World copy;
        if (!fresh) use(copy);
        const LoadReport report = load(copy, file);
        CHECK((report.format == FileFormat::binary && report.version == 3));
        CHECK((report.exact == fresh && report.kept_handles == fresh));
        CHECK(report.created == report.entities.size());
        CHECK(report.entity(12) == copy.lookup("Ann"));
        CHECK(save(copy) == save(original));
        if (fresh) CHECK((binary(copy) == file && checksum(copy) == checksum(original)));
    }
}

// It is version1.json, loaded after Health was registered, with what the checks below look for.
TEST_CASE("the kept binary file of version 1 loads") {
    World world;
    world.component<Health>();
    const LoadReport report = load(world, data_file("version1.kith"));
    CHECK((report.kept_handles && report.version == 3));

    const Entity hold = world.lookup("Hold");
    CHECK(hold == Entity{553, 1});
    CHECK(world.get<Health>(hold)->max == 2);
    CHECK(*static_cast<const int*>(world.get_raw(hold, {world.lookup("Stowed"), world.lookup("Ore")})) == 7);
    CHECK(value_of(world, "Hold", "Tag") == R"("sparse")");
    CHECK(value_of(world, "Hold", "Holder") == R"({"old":{"x":1,"y":2}})");  // saved as an earlier type, with y first
    CHECK(world.spawn().entity() == Entity{558, 1});

    World from_text;
    load(from_text, data_file("version1.json"));
    for (const Entity entity : from_text.entities()) {
        const std::string path = from_text.path(entity);
        CHECK(save(world, {.only = std::vector{world.lookup(path)}}) == save(from_text, {.only = std::vector{entity}}));
    }
}

TEST_CASE("values come back bit for bit") {
    Sample sample{.real = -0.0, .single = std::bit_cast<float>(0x7FC01234U), .large = UINT64_MAX, .small = INT64_MIN};
    sample.words = {"\"é\"", ""};
    sample.bits = {true, false, true};
    sample.maybe.emplace();
    sample.moods = {{-1, Stance::Wary}, {300, Stance::Passive}};
    sample.more = {sample};
    World world;
    const Entity entity = world.spawn(sample, Terrain{{1, 2, 3}});
    world.add<Pinned>(entity);
    world.get_mut<Pinned>(entity)->note = "it cannot be moved";

    for (const bool fresh : {true, false}) {
        World copy;
        copy.component<Sample>();
        copy.component<Terrain>();
        copy.component<Pinned>();
        if (!fresh) use(copy);
        const LoadReport report = load(copy, binary(world));
        CHECK(report.kept_handles == fresh);
        const Entity loaded = report.entity(world.label(entity));
        CHECK(copy.type(copy.id<Sample>())->equal(copy.get<Sample>(loaded), &sample));
        CHECK(copy.get<Terrain>(loaded)->heights[2] == 3);
        CHECK(copy.get<Pinned>(loaded)->note == "it cannot be moved");
    }
}

TEST_CASE("a fresh world gets the handles, the free list and the order of rows and pairs") {
    World world;
    std::vector<Entity> made;
    made.reserve(300);
    for (int i = 0; i < 300; ++i) made.push_back(world.spawn(Health{i}));
    for (int i = 0; i < 100; ++i) world.relate<Likes>(made[i * 37 % 100], made[299]);
    for (int i = 0; i < 100; ++i) world.relate<Likes>(made[298], made[i * 13 % 100]);
    world.set(made[1], Aim{made[0]});
    for (int i = 0; i < 290; i += 7) world.destroy(made[i]);

    World copy;
    CHECK(load(copy, binary(world)).exact);
    const auto rows = [](World& of) {
        std::vector<Entity> visited;
        of.query<const Health>().each([&](Entity entity, const Health&) { visited.push_back(entity); });
        return visited;
    };
    CHECK((rows(copy) == rows(world)));
    const Entity likes = copy.component<Likes>();
    CHECK(likes == world.id<Likes>());
    CHECK((copy.sources(made[299], likes).to_vector() == world.sources(made[299], likes).to_vector()));
    CHECK((copy.targets(made[298], likes).to_vector() == world.targets(made[298], likes).to_vector()));
    copy.component<Aim>();
    CHECK(copy.get<Aim>(made[1])->at == made[0]);  // dead, as it was
    for (int i = 0; i < 50; ++i) REQUIRE(copy.spawn().entity() == world.spawn().entity());
    CHECK(copy.component<Position>().entity() == world.component<Position>().entity());
}

TEST_CASE("a world that has been set up is still fresh, and keeps what it has") {
    const auto set_up = [](World& world) {
        world.component<Health>().add(CanToggle);
        world.entity("DockedTo").add(Exclusive);
        world.set(world.component<Position>(), Position{1, 1});
    };
    World server;
    set_up(server);
    server.set(server.id<Position>(), Position{2, 2});
    const Entity ship = server.spawn(Health{5}).relate(server.lookup("DockedTo"), server.entity("Earth"));

    World client;
    client.component<Window>().add(Transient).add<Window>();
    set_up(client);
    const auto docked = *client.query("saved.Health, (DockedTo, *)");
    CHECK(docked.count() == 0);
    std::string heard;
    client.observe(Trigger::add, {Any, Any}, [&](const Event& event) { heard += client.path(event.id.second) + ' '; });
    client.observe(Trigger::set, client.id<Health>(),
                   [&](const Event& event) { heard += std::to_string(client.get<Health>(event.entity)->value) + ' '; });

    const LoadReport report = load(client, binary(server));
    CHECK(report.exact);
    CHECK(report.created == 2);
    CHECK(heard == "5 Earth ");
    CHECK(docked.count() == 1);
    CHECK(client.get<Health>(ship)->value == 5);
    CHECK(client.get<Position>(client.id<Position>())->x == 2);
    CHECK(client.has<Window>(client.id<Window>()));
    CHECK(checksum(client) == checksum(server));
}

TEST_CASE("types that were registered in another order keep the handles, and are reported") {
    World world;
    world.component<Position>();
    const Entity ship = world.spawn(Position{1, 2}, Health{3}, Aim{world.id<Position>()});
    World copy;
    copy.component<Aim>();
    copy.component<Health>();
    copy.component<Position>();
    const LoadReport report = load(copy, binary(world));
    CHECK((report.kept_handles && !report.exact));
    CHECK(copy.get<Health>(ship)->value == 3);
    CHECK(copy.get<Aim>(ship)->at == copy.id<Position>());
    CHECK(checksum(copy) == checksum(world));
}

TEST_CASE("a file that was converted from JSON loads into the program's types") {
    World converter;
    load(converter, file_of(R"({"name": "saved"}, {"name": "Ship", "parent": "saved"}, {"name": "Wasp",
        "components": {"saved.Health": {"value": 7}}}, {"name": "Health", "parent": "saved",
        "fields": [{"name": "value", "type": "i32"}, {"name": "max", "type": "i32"}]})"));
    World game;
    game.component<Health>();
    game.component<Ship>();
    CHECK(load(game, binary(converter)).kept_handles);
    CHECK(game.get<Health>(converter.lookup("Wasp"))->value == 7);
    CHECK(save(game) == save(converter));
}

TEST_CASE("a used world takes a binary file as it takes JSON") {
    World world;
    const Entity fleet = world.entity("Fleet").add(Ordered).set(Health{1});
    const Entity wasp = world.spawn(Position{}).child_of(fleet);
    world.spawn(Aim{wasp}).child_of(fleet);
    std::string saves[2];
    for (const bool as_binary : {false, true}) {
        World used;
        used.entity("Fleet").set(Health{9}).add<Ship>();
        used.spawn();
        for (int times = 0; times < 2; ++times) {
            const LoadReport report = load(used, as_binary ? binary(world) : save(world));
            CHECK(!report.kept_handles);
            const std::vector<Entity> children = used.children(used.lookup("Fleet")).to_vector();
            CHECK(value_of(used, used.path(children.back()), "saved.Aim") ==
                  R"({"at":")" + used.path(children[children.size() - 2]) + "\"}");
        }
        saves[as_binary] = std::to_string(used.stats().entities) + value_of(used, "Fleet", "saved.Health");
        CHECK(used.has<Ship>(used.lookup("Fleet")));
    }
    CHECK(saves[0] == saves[1]);
}

TEST_CASE("renames, changed fields and migrations apply, and handles are kept") {
    World old;
    load(old, file_of(R"({"name": "Hp", "fields": [{"name": "fraction", "type": "f32"}, {"name": "top", "type": "u8"},
        {"name": "shield", "type": "entity"}]}, {"name": "Unknown", "alias": "string"},
        {"name": "Wasp", "components": {"Hp": {"fraction": 0.25, "top": 120}, "Unknown": "kept"}})"));
    LoadOptions options{.renames = {{"Hp", "saved.Health"}}, .field_renames = {{"saved.Health", "top", "max"}}};
    options.version = 2;
    options.migrate = [](Migration& migration) {
        if (auto* health = migration.value<Health>())
            health->value = static_cast<int>(*migration.take<float>("fraction") * 100);
    };
    for (const bool fresh : {true, false}) {
        World world;
        world.component<Health>();
        if (!fresh) use(world);
        const LoadReport report = load(world, binary(old, {.version = 1}), options);
        CHECK(report.kept_handles == fresh);
        CHECK((report.dropped == std::vector<std::string>{"field Health.shield"}));
        CHECK(value_of(world, "Wasp", "saved.Health") == R"({"value":25,"max":120})");
        CHECK(value_of(world, "Wasp", "Unknown") == R"("kept")");
        CHECK_MENTIONS(refusal(world, binary(old, {.version = 3}), options).message, "version 3");
    }
    World moved;
    load(moved, binary(old), {.renames = {{"Wasp", "Ships.Hornet"}}});
    CHECK(value_of(moved, "Ships.Hornet", "Unknown") == R"("kept")");
}

TEST_CASE("a number that no longer fits is refused, with its entity and field") {
    World old;
    load(
        old,
        file_of(R"({"name": "saved"}, {"name": "Health", "parent": "saved", "fields": [{"name": "max", "type": "i64"}]},
        {"name": "Wasp", "components": {"saved.Health": {"max": 5000000000}}})"));
    World world;
    world.component<Health>();
    const Error error = refusal(world, binary(old));
    CHECK_MENTIONS(error.message, R"(entity "Wasp": Health.max: )");
    CHECK(error.position.line == 0);
}

TEST_CASE("a trait that the program has gained applies to the file") {
    World old;
    const Entity ship = old.spawn(Health{4}).relate<Likes>(old.entity("A")).relate<Likes>(old.entity("B"));
    World sparse;
    sparse.component<Health>().add(Sparse);
    const LoadReport report = load(sparse, binary(old));
    CHECK(!report.kept_handles);
    CHECK(sparse.get<Health>(report.entity(old.label(ship)))->value == 4);
    World exclusive;
    exclusive.component<Likes>().add(Exclusive);
    CHECK_MENTIONS(refusal(exclusive, binary(old)).message, R"("Likes" is Exclusive)");
}

TEST_CASE("a save refuses what JSON does, in the same words") {
    World world;
    const Entity ship = world.entity("Wasp").set(Sample{.words = {"", "\xFF"}});
    CHECK(to_binary(world).error().message == to_json(world).error().message);
    world.remove<Sample>(ship);
    world.add<Window>(ship);
    CHECK(to_binary(world).error().message == to_json(world).error().message);
}

TEST_CASE("transient ids are left out, as is an entity that lingers for them alone") {
    World world;
    world.component<Ship>().add(Transient).add(Cleanup);
    world.component<Health>().add(Cleanup);
    world.spawn(Health{1}, Ship{}).destroy();
    const Entity gone = world.spawn(Ship{});
    world.spawn(Aim{gone});
    world.destroy(gone);
    World copy;
    CHECK(load(copy, binary(world)).exact);
    CHECK(!copy.alive(gone));
    CHECK(save(copy) == save(world));
}

TEST_CASE("a part of a world is saved with what JSON would take along") {
    World world;
    const Entity wasp = world.entity("Fleet.Wasp").set(Aim{world.entity("Earth").set(Health{})});
    world.entity("Bystander");
    World from_text;
    World from_binary;
    load(from_text, save(world, {.only = std::vector{wasp}}));
    load(from_binary, binary(world, {.only = std::vector{wasp}}));
    CHECK(save(from_binary) == save(from_text));
}

TEST_CASE("a snapshot is saved on another thread while the world goes on") {
    World world;
    load(world, data_file("version1.json"));
    for (int i = 0; i < 200; ++i) world.spawn(Health{i}, Sample{.words = {"a text too long to lie in place"}});
    const std::string text = save(world);
    const std::string file = binary(world);
    const std::uint64_t sum = checksum(world);
    Snapshot snapshot;
    CHECK(!to_binary(snapshot));
    REQUIRE(snapshot.take(world));

    bool same = false;
    std::thread saver{
        [&] { same = *to_json(snapshot) == text && to_binary(snapshot)->view() == file && checksum(snapshot) == sum; }};
    for (int i = 0; i < 200; ++i) {
        world.spawn(Position{}).child_of(world.entity("New" + std::to_string(i)));
        world.check(world.define("Type" + std::to_string(i), {.fields = {{"x", Primitive::u8}}}));
    }
    world.check(destroy_all(world, world.id<Health>()));
    saver.join();
    CHECK(same);
}

TEST_CASE("restoring a snapshot from before a load takes back the file's types too") {
    World saved_world;
    saved_world.spawn(Health{});
    World world;
    Snapshot empty;
    REQUIRE(empty.take(world));
    for (int times = 0; times < 2; ++times) {
        CHECK(load(world, binary(saved_world)).exact);
        REQUIRE(empty.restore(world));
        CHECK(world.entities().empty());
    }
}

TEST_CASE("a path that ends in .kith gets the binary format, and any path is read by its content") {
    const auto folder = std::filesystem::temp_directory_path() / ("kith-" + std::to_string(std::random_device{}()));
    std::filesystem::create_directory(folder);
    const auto path = [&](const char* name) { return (folder / name).string(); };
    World world;
    world.entity("Wasp").set(Health{});
    REQUIRE(
        (save_file(world, path("a.kith")) && save_file(world, path("b.json")) && save_binary(world, path("c.json"))));
    for (const auto& [name, format] : {std::pair{"a.kith", FileFormat::binary}, std::pair{"b.json", FileFormat::kith},
                                       std::pair{"c.json", FileFormat::binary}}) {
        World copy;
        CHECK(load_file(copy, path(name))->format == format);
        CHECK(save(copy) == save(world));
    }
    std::filesystem::remove_all(folder);
}

}  // namespace binary_test
