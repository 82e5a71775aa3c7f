// Reloading a file into a world that the game has changed meanwhile.
#include <chrono>
#include <stdexcept>
#include <thread>

#include "changes/components.hpp"
#include "changes/scratch_file.hpp"
#include "kith/relations/prefabs.hpp"
#include "kith/relations/transaction.hpp"

namespace reload_test {

using namespace changes_support;

namespace {

struct Game {
    Game() { world.component<Unit>("Unit"); }

    [[nodiscard]] Entity at(std::string_view path) const { return world.lookup(path); }
    [[nodiscard]] Unit& unit(Entity entity) {
        REQUIRE(world.owns<Unit>(entity));
        return *world.get_mut<Unit>(entity);
    }
    [[nodiscard]] Unit& unit(std::string_view path) { return unit(at(path)); }
    [[nodiscard]] std::string value(std::string_view path, std::string_view component) const {
        const Entity id = at(component);
        return value_to_json(world, *world.type(id), world.get_raw(at(path), id));
    }

    World world;
};

}  // namespace

TEST_CASE_FIXTURE(Game, "a reload writes the fields that the file changed, and no others") {
    Level level{world, "{'name': 'A', 'components': {'Unit': {'at': {'x': 1, 'y': 2}, 'health': 50, 'motto': 'old'}}}"};
    const Entity a = at("A");
    unit(a) = {{7, 8}, 9, "game", {}};
    level.change_to(
        "{'name': 'A', 'components': {'Unit': {'at': {'x': 1, 'y': 3}, 'motto': 'old', 'foe': '#1'}}},"
        "{'id': 1}");
    CHECK(at("A") == a);
    CHECK((unit(a).at.x == 7 && unit(a).at.y == 3 && unit(a).health == 100 && unit(a).motto == "game"));
    CHECK(unit(a).foe == level.handle.report().entity(1));
    CHECK(level.handle.report().created == 1);

    world.remove<Unit>(a);
    level.change_to(
        "{'name': 'A', 'components': {'Unit': {'at': {'y': 3, 'x': 1.0}, 'motto': 'old', 'foe': '#1'}}},"
        "{'id': 1}");
    CHECK(!world.has<Unit>(a));
    level.change_to("{'name': 'A', 'components': {'Unit': {'motto': 'new'}}}");
    CHECK(unit(a).motto == "new");
}

TEST_CASE_FIXTURE(Game, "what the game renamed or moved is still the file's, and what it deleted stays deleted") {
    const Entity guild = world.entity("Guild");
    const std::string fixed = "{'name': 'Likes'}, {'name': 'B'}, {'name': 'A'},";
    Level level{world, fixed + "{'name': 'Part', 'parent': 'A', 'pairs': {'Likes': ['Guild']}}, {'name': 'C'}"};
    const Entity part = at("A.Part");
    const Entity c = at("C");
    world.set_name(guild, "League");
    world.set_name(c, "Sea");
    world.set_name(part, "Spare");
    world.add(part, {ChildOf, guild});
    world.destroy(at("A"));
    world.destroy(at("B"));

    level.change_to(fixed +
                    "{'name': 'Part', 'parent': 'A', 'pairs': {'Likes': ['B']},"
                    " 'components': {'Unit': {'foe': 'Guild'}}}, {'name': 'New', 'parent': 'B'}");
    CHECK(world.path(part) == "League.Spare");
    CHECK(unit(part).foe == guild);
    CHECK(!world.has(part, {at("Likes"), Any}));
    CHECK((!at("A") && !at("B") && !at("New") && !world.alive(c)));

    world.destroy(guild);
    CHECK(mentions(level.try_change_to(fixed + "{'name': 'D', 'pairs': {'Likes': ['Guild']}}"),
                   "unknown entity \"Guild\""));
    REQUIRE(level.handle.unload());
    level.change_to(fixed + "{'name': 'D'}");
    CHECK((at("A") && at("B")));
}

TEST_CASE_FIXTURE(Game, "a broken file changes nothing, and no observer hears of it") {
    const std::string types = "{'name': 'At', 'tags': ['Exclusive', 'Acyclic']},";
    Level level{world, types + "{'name': 'A', 'pairs': {'At': ['B']}}, {'name': 'B'}, {'name': 'C'}"};
    const std::string before = saved(world);
    int events = 0;
    const ObserverId observer = world.observe(Trigger::add, {Any, Any}, [&](const Event&) { ++events; });
    const auto refusal = [&](const std::string& records) {
        const std::string message = level.try_change_to(types + "{'name': 'New', 'parent': 'A'}," + records);
        CHECK(saved(world) == before);
        return message;
    };
    CHECK(refusal("{'name': 'A'") != "");
    CHECK(mentions(refusal("{'name': 'A', 'components': {'Unit': {'health': 1.5}}}"), "health"));
    CHECK(mentions(refusal("{'name': 'A', 'pairs': {'At': ['B']}}"), "unknown entity \"B\""));
    CHECK(mentions(refusal("{'name': 'A', 'pairs': {'At': ['B', 'C']}}, {'name': 'B'}, {'name': 'C'}"), "Exclusive"));
    CHECK(mentions(refusal("{'name': 'A', 'pairs': {'At': ['B']}}, {'name': 'B', 'pairs': {'At': ['A']}}"), "cycle"));
    CHECK(mentions(refusal("{'name': 'A', 'order': {'At': ['A']}}"), "does not have that pair"));
    CHECK(events == 0);
    world.unobserve(observer);

    level.change_to(types + "{'name': 'A'}, {'name': 'B', 'pairs': {'At': ['A']}}");
    CHECK((world.has(at("B"), {at("At"), at("A")}) && !at("C")));
}

TEST_CASE_FIXTURE(Game, "observers hear once of what changed, with the whole file in") {
    Level level{world,
                "{'name': 'A', 'tags': ['Unit']}, {'name': 'B', 'tags': ['Unit']}, {'name': 'C', 'tags': ['Unit']}"};
    std::string heard;
    const ObserverId on_set = world.observe<Unit>(Trigger::set, [&](const Event& event, const Unit& now) {
        heard += "set " + world.path(event.entity) + '=' + std::to_string(now.health) + (at("D") ? ";" : " early;");
    });
    const ObserverId on_remove = world.observe<Unit>(
        Trigger::remove, [&](const Event& event, const Unit&) { heard += "remove " + world.path(event.entity) + ';'; });
    level.change_to(
        "{'name': 'A', 'tags': ['Unit']}, {'name': 'B', 'components': {'Unit': {'health': 7}}}, {'name': 'D'}");
    CHECK(heard == "remove C;set B=7;");
    world.unobserve(on_set);
    world.unobserve(on_remove);
}

TEST_CASE_FIXTURE(Game, "a reload that an observer ends by throwing can be made again") {
    Level level{world, "{'name': 'A'}"};
    const ObserverId observer =
        world.observe<Unit>(Trigger::set, [](const Event&, const Unit&) { throw std::runtime_error{"no"}; });
    level.write_records("{'id': 1, 'tags': ['Unit']}");
    CHECK_THROWS_WITH(static_cast<void>(level.handle.reload()), "no");
    world.unobserve(observer);
    REQUIRE(level.handle.reload());
    CHECK(world.query<const Unit>().count() == 1);
}

TEST_CASE_FIXTURE(Game, "a saved world in which a prefab and its instance have gained a part gets that once") {
    World editor;
    editor.component<Unit>("Unit");
    const Entity tank = editor.prefab("Tank");
    editor.entity("Mine").is_a(tank);
    Level level{world, ""};
    for (int parts = 1; parts <= 3; ++parts) {
        REQUIRE(edit_prefabs(editor, [&] { editor.spawn(Unit{.health = parts}).add(Prefab).child_of(tank); }));
        REQUIRE(save_file(editor, level.path));
        REQUIRE(level.handle.reload());
        CHECK(world.children(at("Mine")).size() == static_cast<std::size_t>(parts));
    }
}

TEST_CASE_FIXTURE(Game, "a reloaded prefab reaches its instances though its type changes too") {
    const auto file = [](const std::string& fields, const std::string& value) {
        return "{'name': 'Hp', 'fields': [" + fields +
               "]}, {'name': 'Tank', 'tags': ['Prefab'], 'components': {'Hp': {" + value + "}}}";
    };
    Level prefabs{world, file("{'name': 'now', 'type': 'i32'}", "'now': 1")};
    world.entity("A").is_a(at("Tank"));
    REQUIRE(set_json(world, world.entity("B").is_a(at("Tank")), at("Hp"), R"({"now": 7})"));
    prefabs.change_to(file("{'name': 'max', 'type': 'u8'}, {'name': 'now', 'type': 'f32'}", "'now': 2, 'max': 9"));
    CHECK(value("A", "Hp") == R"({"max":9,"now":2})");
    CHECK(value("B", "Hp") == R"({"max":9,"now":7})");
}

TEST_CASE_FIXTURE(Game, "a deletion follows the policies, and one that they refuse changes nothing") {
    const std::string types = "{'name': 'Needs', 'pairs': {'OnDeleteTarget': ['Panic']}}";
    Level level{world, types + ", {'name': 'A', 'pairs': {'Needs': ['B']}}, {'name': 'B'}"};
    const Entity child = world.spawn().child_of(at("A"));
    const Entity guard = world.spawn().relate(at("Needs"), at("B"));
    const std::string before = saved(world);
    CHECK(mentions(level.try_change_to(types + ", {'name': 'New'}"), "Panic"));
    CHECK(saved(world) == before);
    world.destroy(guard);
    level.change_to(types);
    CHECK((!world.alive(child) && !at("B")));
}

TEST_CASE_FIXTURE(Game, "a run-time type that changes takes every value along") {
    const auto file = [](const std::string& constants, const std::string& fields, const std::string& value) {
        return "{'name': 'Mood', 'constants': [" + constants + "]}, {'name': 'Mind', 'fields': [" + fields +
               "]}, {'name': 'A', 'components': {'Mind': {" + value + "}}}";
    };
    const std::string mood = "{'name': 'mood', 'type': 'Mood'}";
    Level level{world, file("'Calm', 'Wary'", mood + ", {'name': 'iq', 'type': 'i32'}", "'iq': 5")};
    REQUIRE(set_json(world, world.entity("B"), at("Mind"), R"({"mood": "Wary", "iq": 2})"));
    REQUIRE(set_json(world, at("A"), at("Mind"), R"({"iq": 6})"));

    level.change_to(file("'Calm', 'Glad', 'Wary'",
                         "{'name': 'age', 'type': 'u8'}, {'name': 'iq', 'type': 'f64'}," + mood, "'iq': 5, 'age': 3"));
    CHECK(value("A", "Mind") == R"({"age":3,"iq":6,"mood":"Calm"})");
    CHECK(value("B", "Mind") == R"({"age":0,"iq":2,"mood":"Wary"})");
    level.change_to(file("'Wary', 'Calm'", "{'name': 'age', 'type': 'u8'}," + mood, "'age': 3"));
    CHECK(value("B", "Mind") == R"({"age":0,"mood":"Wary"})");
    CHECK(!at("Mood.Glad"));

    level.change_to("{'name': 'Mind'}, {'name': 'A', 'tags': ['Mind']}");
    CHECK((world.has(at("B"), at("Mind")) && !world.type(at("Mind")) && !at("Mood")));
    level.change_to(file("'Calm'", mood, ""));
    CHECK(value("B", "Mind") == R"({"mood":"Calm"})");
    CHECK(message_of(world.validate()) == "");
}

TEST_CASE_FIXTURE(Game, "a change of a type that another holds can be undone and redone") {
    const auto file = [](const std::string& constants) {
        return "{'name': 'Mood', 'constants': [" + constants +
               "]}, {'name': 'Mind', 'fields': [{'name': 'mood', 'type': 'Mood'},"
               " {'name': 'voices', 'type': 'Mind', 'list': true}]},"
               "{'name': 'A', 'components': {'Mind': {'mood': 'Wary', 'voices': [{'mood': 'Wary'}]}}}";
    };
    History history{world};
    std::vector<std::string> saves{saved(world)};
    Level level{world, file("'Wary'")};
    for (const char* constants : {"'Wary'", "'Calm', 'Wary'", "'Calm', 'Glad', 'Wary'"}) {
        level.change_to(file(constants));
        REQUIRE(history.commit());
        saves.push_back(saved(world));
    }
    for (std::size_t done = saves.size() - 1; done != 0; --done) {
        REQUIRE(message_of(history.undo()) == "");
        CHECK(saved(world) == saves[done - 1]);
    }
    for (std::size_t done = 1; done < saves.size(); ++done) {
        REQUIRE(message_of(history.redo()) == "");
        CHECK(saved(world) == saves[done]);
    }
    REQUIRE(message_of(history.undo(2)) == "");
    REQUIRE(message_of(level.handle.reload()) == "");
    CHECK(saved(world) == saves.back());
}

TEST_CASE_FIXTURE(Game, "unloading leaves what was there before, what another file lists, and types that are in use") {
    const Entity player = world.entity("Player").add(world.entity("Brave"));
    const std::string empty = saved(world);
    const std::string common =
        "{'name': 'Mass', 'fields': [{'name': 'kg', 'type': 'f32'}], 'tags': ['CanToggle']},"
        "{'name': 'Sol'},";
    Level first{world, common + "{'name': 'Earth', 'parent': 'Sol'}, {'name': 'Player', 'tags': ['Brave', 'Unit']}"};
    Level second{world, common + "{'name': 'Mars', 'parent': 'Sol', 'tags': ['Mass']}"};
    REQUIRE(first.handle.unload());
    CHECK((!first.handle.loaded() && !at("Sol.Earth") && world.has(at("Sol.Mars"), at("Mass"))));
    CHECK((world.has(player, at("Brave")) && !world.has<Unit>(player) && world.has(at("Mass"), CanToggle)));

    SUBCASE("nothing else has the type") {
        REQUIRE(second.handle.unload());
        CHECK(saved(world) == empty);
    }
    SUBCASE("the game has") {
        world.add(player, at("Mass"));
        REQUIRE(second.handle.unload());
        CHECK((!at("Sol") && world.has(player, at("Mass"))));
    }
}

TEST_CASE_FIXTURE(Game, "a reloaded prefab reaches its instances") {
    const auto tank = [](int health, const std::string& part) {
        return "{'name': 'Tank', 'tags': ['Prefab'], 'components': {'Unit': {'health': " + std::to_string(health) +
               "}}}, {'name': '" + part + "', 'parent': 'Tank', 'tags': ['Prefab']}";
    };
    Level prefabs{world, tank(10, "Gun")};
    const Entity whole = world.spawn().is_a(at("Tank"));
    const Entity hurt = world.spawn().is_a(at("Tank"));
    unit(hurt).health = 3;
    prefabs.change_to(tank(20, "Gun"));
    CHECK((unit(whole).health == 20 && unit(hurt).health == 3));
    prefabs.change_to(tank(20, "Radar"));
    CHECK((world.child(hurt, "Radar") && !world.child(hurt, "Gun")));
}

TEST_CASE_FIXTURE(Game, "a history and a snapshot take a loaded file back with the world") {
    History history{world};
    Level level{world, "{'id': 5, 'tags': ['Unit']}"};
    REQUIRE(history.commit());
    const Entity first = level.handle.report().entity(5);
    Snapshot snapshot;
    REQUIRE(snapshot.take(world));
    level.change_to("{'name': 'B'}");
    REQUIRE(history.commit());

    SUBCASE("undo") {
        REQUIRE(history.undo(2));
        CHECK(!level.handle.loaded());
        REQUIRE(history.redo());
        CHECK(!unwrapped(level.handle.poll()));
        CHECK((world.alive(first) && !at("B")));
        REQUIRE(level.handle.reload());
    }
    SUBCASE("restore") {
        REQUIRE(snapshot.restore(world));
        CHECK(unwrapped(level.handle.poll()));
    }
    CHECK((!world.alive(first) && at("B")));
    const Transaction transaction{world};
    CHECK(mentions(message_of(level.handle.reload()), "transaction"));
}

TEST_CASE_FIXTURE(Game, "what a handle saves is the file's, and is not made again") {
    Level level{world, "{'name': 'A'}"};
    const Entity spawned = world.spawn(Unit{});
    REQUIRE(level.handle.save());
    const std::string before = saved(world);
    CHECK(!unwrapped(level.handle.poll()));
    REQUIRE(level.handle.reload());
    CHECK(saved(world) == before);
    level.change_to("{'name': 'A'}");
    CHECK((!world.alive(spawned) && at("A") && at("Unit")));
}

TEST_CASE_FIXTURE(Game, "a save of some entities does not make the file own what they refer to") {
    const Entity guild = world.entity("Guild");
    const Entity likes = world.entity("Likes").add(Exclusive);
    Level level{world, "{'name': 'Zone'}, {'name': 'A', 'parent': 'Zone', 'pairs': {'Likes': ['Guild']}}"};
    const Entity spawned = world.spawn();
    world.add(spawned, {ChildOf, guild});
    REQUIRE(level.handle.save({.only = std::vector{at("Zone.A"), spawned}}));
    REQUIRE(level.handle.unload());
    CHECK((world.alive(guild) && world.has(likes, Exclusive)));
    CHECK((!world.alive(spawned) && !at("Zone")));
}

TEST_CASE_FIXTURE(Game, "going back past a save neither doubles an entity nor mistakes a new one for the file's") {
    Level level{world, "{'name': 'A'}"};
    const Entity older = world.spawn(Unit{});
    History history{world};
    Snapshot snapshot;
    REQUIRE(snapshot.take(world));
    const Entity newer = world.spawn(Unit{});
    REQUIRE(history.commit());
    const auto save_in_a_pause = [&] { return history.pause() && level.handle.save() && history.resume(); };

    SUBCASE("restore") { REQUIRE((level.handle.save() && snapshot.restore(world))); }
    SUBCASE("rollback") { REQUIRE((level.handle.save() && history.rollback())); }
    SUBCASE("rollback, of a save in a pause") { REQUIRE((save_in_a_pause() && history.rollback())); }
    const Entity successor = world.spawn(Unit{});
    REQUIRE(successor == newer);
    REQUIRE((history.commit() && history.undo() && history.redo()));
    REQUIRE(level.handle.reload());
    CHECK(world.query("Unit")->count() == 2);
    level.change_to("{'name': 'A'}");
    CHECK((!world.alive(older) && world.alive(successor)));
}

TEST_CASE_FIXTURE(Game, "an undo and a redo keep what was saved, or reloaded in a pause, as the file's") {
    History history{world};
    Level level{world, "{'name': 'A'}"};
    REQUIRE(history.commit());
    level.change_to("{'name': 'B'}");
    REQUIRE(history.commit());
    SUBCASE("save") {
        REQUIRE(history.pause());
        world.spawn(Unit{});
        REQUIRE(level.handle.save());
    }
    SUBCASE("reload") {
        REQUIRE(history.pause());
        level.change_to("{'name': 'B'}, {'id': 1, 'tags': ['Unit']}");
    }
    REQUIRE((history.resume() && history.undo(2) && history.redo(2)));
    REQUIRE(level.handle.reload());
    CHECK(world.query("Unit")->count() == 1);
}

TEST_CASE_FIXTURE(Game, "a load that is undone with its save can be made again") {
    History history{world};
    Level level{world, "{'name': 'A'}"};
    REQUIRE((level.handle.save() && history.commit() && history.undo()));
    CHECK(!level.handle.loaded());
    REQUIRE(level.handle.reload());
    CHECK(at("A"));
}

TEST_CASE_FIXTURE(Game, "a poll follows the ways in which editors save") {
    Level level{world, "{'name': 'A'}"};
    const auto poll = [&] { return unwrapped(level.handle.poll()); };
    CHECK(!poll());
    for (const std::string name : {"B", "C", "D"}) {  // of one size, and within one tick
        level.write_records("{'name': '" + name + "'}");
        CHECK((poll() && at(name) && !poll()));
    }
    level.write_records("{'name': 'D'}");
    CHECK(!poll());

    const ScratchFile next;
    next.write_records("{'name': 'E'}");
    const auto removed_at = std::chrono::steady_clock::now();
    std::filesystem::remove(level.path);
    CHECK(!poll());
    level.write("");
    const Result<bool> while_empty = level.handle.poll();
    const bool machine_stalled = std::chrono::steady_clock::now() - removed_at >= std::chrono::seconds{1};
    CHECK((while_empty ? !*while_empty : machine_stalled));  // after a second, an empty file is an error
    std::filesystem::rename(next.path, level.path);
    CHECK((poll() && at("E")));

    level.write(R"({"kith": 1, "enti)");
    CHECK(!level.handle.poll());
    CHECK((!poll() && at("E")));

    level.write_records("{'name': 'E', 'tags': ['Fast']}");
    CHECK(mentions(message_of(level.handle.poll()), "Fast"));
    const Level tags{world, "{'name': 'Fast'}"};
    CHECK((poll() && world.has(at("E"), at("Fast"))));
}

TEST_CASE_FIXTURE(Game, "a file that stays missing is reported once") {
    Level level{world, "{'name': 'A'}"};
    std::filesystem::remove(level.path);
    CHECK(mentions(message_of(level.handle.reload()), "cannot read"));
    CHECK(level.handle.poll());
    std::this_thread::sleep_for(std::chrono::milliseconds{1050});
    CHECK(mentions(message_of(level.handle.poll()), "is missing"));
    CHECK((!unwrapped(level.handle.poll()) && at("A")));
}

}  // namespace reload_test
