// Histories, systems, loaded files and replicas in one world, where each bears on the others.
#include "changes/components.hpp"
#include "changes/scratch_file.hpp"
#include "kith/changes/publisher.hpp"
#include "kith/changes/replica.hpp"
#include "kith/systems/schedule.hpp"

namespace together_test {

using namespace changes_support;

namespace {

// Its systems count, in the world, the units that have come and gone.
struct Census {
    Census() {
        world.component<Unit>("Unit");
        const auto count = [this](float Point::* field) {
            return [this, field](Context& context, WatchRow /*row*/) { context.get_mut<Point>(tally)->*field += 1; };
        };
        schedule.system("births", "Unit").writes<Point>().each_entered(count(&Point::x));
        schedule.system("deaths", "Unit").writes<Point>().each_left(count(&Point::y));
    }

    /// The births and deaths so far.
    std::pair<int, int> tick() {
        schedule.tick();
        return {static_cast<int>(world.get<Point>(tally)->x), static_cast<int>(world.get<Point>(tally)->y)};
    }

    World world;
    Entity tally = world.spawn(Point{});
    Schedule schedule{world};
};

constexpr const char* bare_tank =
    "{'name': 'Tank', 'tags': ['Prefab', 'Unit']}, {'name': 'Gun', 'parent': 'Tank', 'tags': ['Prefab', 'Unit']}";

// A server or a client, with its own copy of the prefab file.
struct Peer {
    [[nodiscard]] ReplicationSchema schema() const {
        return {.ids = {unit, ChildOf, IsA}, .common = {world.lookup("Tank")}, .names = true};
    }

    World world;
    Entity unit = world.component<Unit>("Unit");
    Level prefabs{world, bare_tank};
};

}  // namespace

TEST_CASE_FIXTURE(Census, "the watches of systems go back and forth with a history") {
    const Entity old = world.spawn(Unit{});
    REQUIRE(tick() == std::pair{1, 0});
    world.spawn(Unit{});  // not yet counted when the history begins
    History history{world};
    world.destroy(old);
    REQUIRE(tick() == std::pair{2, 1});
    REQUIRE(history.commit());
    world.spawn(Unit{});
    REQUIRE(tick() == std::pair{3, 1});
    REQUIRE(history.commit());
    world.spawn(Unit{});
    REQUIRE(tick() == std::pair{4, 1});

    SUBCASE("roll back") {
        REQUIRE(history.rollback(2));
        CHECK(tick() == std::pair{2, 0});
    }
    SUBCASE("undo and redo") {
        REQUIRE(history.undo());
        CHECK(tick() == std::pair{2, 1});
        REQUIRE(history.undo());
        CHECK(tick() == std::pair{2, 0});
        REQUIRE(history.redo(2));
        CHECK(tick() == std::pair{3, 1});
    }
}

TEST_CASE_FIXTURE(Census, "an undo beside a running game is one more change to its systems") {
    History history{world};
    world.spawn(Unit{});
    SUBCASE("the game saw the step") { REQUIRE(tick() == std::pair{1, 0}); }
    SUBCASE("the game saw it only afterwards") {}
    const bool was_seen = world.get<Point>(tally)->x == 1;
    REQUIRE(history.commit());
    REQUIRE(history.pause());
    world.spawn(Unit{});
    REQUIRE(tick() == std::pair{2, 0});
    REQUIRE(history.undo());
    // The undo also sets back the count of births, if its step wrote that.
    CHECK(tick() == std::pair{was_seen ? 0 : 2, 1});
}

TEST_CASE("a history rewinds only the watches that ask for it, and counts their rows") {
    World world;
    world.spawn_many(1000, Point{});
    History history{world};
    Watch reporting{world.query<const Point>()};
    Watch rewinding{world.query<const Point>(), {AfterRestore::rewind}};
    const auto frame = [&] {
        reporting.poll();
        rewinding.poll();
        const std::size_t before = history.memory();
        REQUIRE(history.commit());
        return history.memory() - before;
    };
    frame();
    world.spawn(Point{});
    CHECK(frame() > 8000);
    CHECK(frame() < 1000);

    REQUIRE(history.undo(2));
    CHECK(reporting.poll().left.size() == 1);
    CHECK(rewinding.poll().empty());
    REQUIRE(history.undo());
    CHECK(reporting.poll().empty());
    CHECK(rewinding.poll().entered.size() == 1000);
}

TEST_CASE("the next poll makes a reload again that a rollback took back") {
    World world;
    Level level{world, "{'name': 'A'}"};
    History history{world};
    level.change_to("{'name': 'B'}");
    SUBCASE("in the last step") { REQUIRE(history.commit()); }
    SUBCASE("since the last step") {}
    REQUIRE(history.rollback(history.undo_steps().size()));
    CHECK((world.lookup("A") && !world.lookup("B")));
    CHECK(unwrapped(level.handle.poll()));
    CHECK((!world.lookup("A") && world.lookup("B")));
    CHECK(!unwrapped(level.handle.poll()));
}

TEST_CASE("a server and a client may reload a shared prefab in either order") {
    Peer server;
    Peer client;
    Publisher publisher{server.world, server.schema()};
    Replica replica{client.world, client.schema()};
    const SubscriberId player = publisher.subscribe(server.world.query<const Unit>());
    const auto deliver = [&] { return message_of(replica.apply(unwrapped(publisher.next(player)))); };
    server.world.entity("Mine").is_a(server.world.lookup("Tank"));
    REQUIRE(deliver() == "");

    const std::string fitted_tank = bare_tank + std::string{R"(,
        {'name': 'Radar', 'parent': 'Tank', 'tags': ['Prefab', 'Unit']},
        {'name': 'Dish', 'parent': 'Tank.Radar', 'tags': ['Prefab', 'Unit']},
        {'name': 'Sight', 'parent': 'Tank.Gun', 'tags': ['Prefab', 'Unit']})"};
    server.prefabs.change_to(fitted_tank);
    SUBCASE("the server first") { REQUIRE(deliver() == ""); }
    SUBCASE("the client first") {}
    SUBCASE("the client first, before a full state") { publisher.restart(player); }
    client.prefabs.change_to(fitted_tank);
    REQUIRE(deliver() == "");

    CHECK(client.world.query<const Unit>().count() == 5);
    for (const char* path : {"Mine.Radar", "Mine.Radar.Dish", "Mine.Gun.Sight"})
        CHECK(replica.remote(client.world.lookup(path)) == server.world.lookup(path));
    CHECK(message_of(client.world.validate()) == "");

    const Entity own = client.world.entity("Mine.Flag");
    server.world.entity("Mine.Flag").add<Unit>();
    CHECK(mentions(deliver(), "two entities would be named 'Flag'"));
    CHECK(client.world.alive(own));
}

}  // namespace together_test
