// The edits that the page makes, their previews, and the control of a schedule.
#include "kith/systems/schedule.hpp"
#include "served.hpp"

namespace inspector_test {

TEST_CASE("the inspector takes paths and values as the page prints them") {
    Served served{editable};
    CHECK(served.edit("set Fleet.Black Swan Health {value: 77}").status == 200);
    CHECK(served.value("Fleet.Black Swan", "Health")["value"] == 77);
    CHECK(served.edit(R"(set Fleet.Tern Orders {stance: Wary, note: "a: {b}"})").status == 200);
    CHECK(served.value("Fleet.Tern", "Orders") == json{{"stance", "Wary"}, {"note", "a: {b}"}});
    CHECK(served.edit("set Fleet.Black Swan Position.x -5.5").status == 200);
    CHECK(served.value("Fleet.Black Swan", "Position")["x"] == -5.5);
    CHECK(served.edit("add Sol (RuledBy, Fleet.Black Swan)").status == 200);
    CHECK(served.post("/api/query", "RuledBy($x, Fleet.Black Swan), Ship(Fleet.Black Swan)").body["count"] == 1);
    CHECK(served.edit("set Fleet.Black Swan Health {valeu: 1}").text.find("valeu") != std::string::npos);
    CHECK(served.edit("rename Fleet.Black Swan White Swan").status == 200);
    CHECK(served.edit("new Fleet.White Swan.Left Wing").body["made"] == "Fleet.White Swan.Left Wing");
    CHECK(served.world.children(served.world.lookup("Fleet")).size() == 8);
    CHECK(served.edit("new Sol..Red Kite").status == 400);
    CHECK(served.edit("copy Sol").text.find("clone") != std::string::npos);

    // Text that has a meaning as it stands keeps it.
    served.world.entity("Sol Ship");
    CHECK(served.edit("add Sol Ship").status == 200);
    CHECK(served.world.owns(served.world.lookup("Sol"), served.world.lookup("Ship")));
}

TEST_CASE("a preview counts what a deletion or an edit by query would change, and nobody hears of it") {
    int heard = 0;  // The observer runs once more as the world ends.
    Served served{editable};
    served.world.observe(Trigger::remove, Any, [&](const Event&) { ++heard; });
    const json deletion = served.post("/api/preview", "delete Sol").body;
    CHECK(deletion["deleted"] == 9);
    CHECK(served.post("/api/preview", "delete Goods.Engines").body["pairs"] ==
          served.post("/api/query", "*($source, Goods.Engines|self)").body["count"]);
    CHECK(deletion["entities"][0]["path"] == "Sol");
    CHECK(served.post("/api/preview", "delete Ship").body["uses"] == 10);  // two are prefabs
    CHECK(served.post("/api/preview?@least=40", "edit Ship, Health.value < @least |> delete").body["rows"] == 2);
    const json table = served.post("/api/table", "Ship, Health.value < 40 |> set Health.value = 1").body;
    CHECK(table["edits"] == true);
    CHECK(table["count"] == 2);
    CHECK(heard == 0);
    CHECK(served.inspector.edits() == 0);
    CHECK(served.edit("delete Sol").body["deleted"] == 9);
    CHECK(served.post("/api/preview", "delete Sol").status == 400);
}

TEST_CASE("a deletion or a clone that is too large for the budget is refused") {
    Served served{{.allow_edits = true, .query_seconds = 1e-4}};
    const Entity crowd = served.world.entity("Crowd");
    for (int i = 0; i < 1500; ++i) served.world.spawn().relate(ChildOf, crowd);
    CHECK(served.edit("delete Crowd").status == 400);
    CHECK(served.edit("clone Crowd").status == 400);
    CHECK(served.world.children(crowd).size() == 1500);
    CHECK(served.edit("delete Sol").status == 200);
}

TEST_CASE("a clone gets a free name, and is one step") {
    Served served{editable};
    CHECK(served.edit("clone Sol.Earth", "?step=Copy").body["made"] == "Sol.Earth2");
    CHECK(served.world.lookup("Sol.Earth2.Luna"));
    CHECK(served.edit("clone Sol.Earth2").body["made"] == "Sol.Earth3");
    CHECK(served.get("/api/history").body["undo"] == json{"clone Sol.Earth2", "Copy"});
    CHECK(served.edit("undo").status == 200);
    CHECK_FALSE(served.world.lookup("Sol.Earth3"));
}

TEST_CASE("an edit of a part of a value leaves the rest as the game has it") {
    Served served{editable};
    REQUIRE(from_json(served.world, R"({"kith": 1, "entities": [
        {"name": "Plan", "fields": [{"name": "stops", "type": "i64", "list": true}, {"name": "n", "type": "i32"},
                                    {"name": "stock", "type": "u8", "key": "string"}]},
        {"name": "Ark", "components": {"Plan": {"stops": [3, -9223372036854775808], "n": 1, "stock": {"ore": 4}}}}]})"));
    const auto set_at = [&](const std::string& place, const std::string& value) {
        return served.edit("set Ark Plan " + value, httplib::append_query_params("", {{"at", place}})).status;
    };
    CHECK(set_at(R"(["stops", 0])", "9") == 200);
    CHECK(set_at(R"(["stops", "-"])", "5") == 200);
    CHECK(set_at(R"(["stock", "ice"])", "2") == 200);
    CHECK(set_at(R"(["stock", "ore"])", "") == 200);
    const json expected = json::parse(R"({"stops": [9, -9223372036854775808, 5], "n": 1, "stock": {"ice": 2}})");
    CHECK(served.value("Ark", "Plan") == expected);

    const std::pair<const char*, const char*> refused[] = {
        {R"(["stops", 7])", "1"}, {R"(["stops", 3])", ""},      {R"(["n"])", ""},     {R"(["n", 0])", "1"},
        {R"(["m"])", "1"},        {R"(["n"])", R"(2, "n": 3)"}, {R"(["n"])", "1e99"}, {"n", "1"},
    };
    for (const auto& [place, value] : refused) CHECK(set_at(place, value) == 400);
    CHECK(served.value("Ark", "Plan") == expected);

    CHECK(set_at(R"(["n"])", "8") == 200);
    REQUIRE(set_json(served.world, served.world.lookup("Ark"), served.world.lookup("Plan"), R"({"stops": []})"));
    CHECK(served.edit("undo").status == 200);
    CHECK(served.value("Ark", "Plan") == json::parse(R"({"stops": [], "n": 1, "stock": {"ice": 2}})"));
}

TEST_CASE("an edit of a prefab reaches its instances if asked, in one step") {
    Served served{editable};
    World& world = served.world;
    const Entity tank = world.prefab("Tank").add(world.lookup("Health"));
    world.entity("Grunt").is_a(tank);
    world.entity("Hero").is_a(world.prefab("Heavy").is_a(tank));
    REQUIRE(served.edit("set Hero Health {max: 7}", "?instances=1").body == json{{"ok", true}});

    CHECK(served.edit("set Tank Health {max: 500}", "?instances=1").body["instances"] == 3);
    CHECK(served.value("Grunt", "Health")["max"] == 500);
    CHECK(served.value("Hero", "Health")["max"] == 7);
    REQUIRE(set_json(world, world.lookup("Grunt"), world.lookup("Health"), R"({"value": 3})"));
    CHECK(served.edit("undo").status == 200);
    CHECK(served.value("Grunt", "Health") == json{{"value", 3}, {"max", 0}});

    CHECK(served.edit("new Tank.Turret", "?instances=1").body["made"] == "Tank.Turret");
    CHECK(world.lookup("Hero.Turret"));
    CHECK(served.edit("rename Tank.Turret Gun", "?instances=1").status == 200);
    CHECK(world.lookup("Hero.Gun"));
    CHECK(served.edit("delete Tank.Gun", "?instances=1").body["deleted"] == 4);
    CHECK(served.edit("set Tank Health {max: 9}").status == 200);
    CHECK(served.edit("delete Tank", "?instances=1").status == 200);
    CHECK(served.value("Grunt", "Health")["max"] == 0);
    CHECK(world.validate());
}

TEST_CASE("a careful undo spares a value that the game has written since, and a named one takes no other step") {
    Served served{editable};
    const auto game_sets = [&](const char* fields) {
        REQUIRE(set_json(served.world, served.world.lookup("Sol"), served.world.lookup("Position"), fields));
    };
    REQUIRE(served.edit("set Sol Position {x: 4}", "?step=Nudge").status == 200);
    game_sets(R"({"y": 9})");
    CHECK(served.edit("undo", "?step=Other").status == 400);
    CHECK(served.edit("undo", "?careful=1&step=Nudge").status == 200);
    CHECK(served.edit("redo", "?careful=1").status == 200);
    game_sets(R"({"x": 7})");
    const Answer refused = served.edit("undo", "?careful=1");
    INFO(refused.text);
    CHECK(refused.text.find("Position") != std::string::npos);
    CHECK(served.value("Sol", "Position") == json{{"x", 7}, {"y", 9}});
    CHECK(served.edit("undo").status == 200);
    CHECK(served.value("Sol", "Position") == json{{"x", 0}, {"y", 9}});
    for (const char* command : {"delete Sol", "clone Fleet", "rename Fleet Navy", "add Fleet.Tern (DockedTo, Sol)"}) {
        REQUIRE(served.edit(command).status == 200);
        for (const char* way : {"undo", "redo", "undo"}) CHECK(served.edit(way, "?careful=1").status == 200);
    }
}

TEST_CASE("a step that the game has overtaken can be skipped, to reach those before it") {
    Served served{editable};
    const Entity mars = served.world.lookup("Sol.Mars");
    for (const char* command :
         {"new Ark", "add Sol.Mars (RuledBy, Ark)", "delete Sol.Mars", "set Fleet.Tern Health {max: 1}"}) {
        REQUIRE(served.edit(command).status == 200);
    }
    served.world.destroy(served.world.lookup("Fleet.Tern"));
    const std::vector<Entity> spawned = served.world.spawn_many(20);
    CHECK(served.edit("undo").status == 400);
    CHECK(served.edit("skip redo").status == 400);
    CHECK(served.edit("skip undo").status == 200);
    for (const char* direction : {"undo", "redo", "undo"}) {
        for (int step = 0; step < 3; ++step) {
            CHECK(served.edit(direction).status == 200);
            served.world.spawn();
        }
    }
    CHECK(served.world.lookup("Sol.Mars") == mars);
    CHECK_FALSE(served.world.lookup("Ark"));
    CHECK(served.world.alive(spawned.front()));
    CHECK(served.world.validate());
}

TEST_CASE("a client can tell one run from another, and whether its token is this run's") {
    Served served{editable};
    Served other{editable};
    CHECK(served.get("/api/world", served.authorised()).body["has_token"] == true);
    CHECK(served.get("/api/world", other.authorised()).body["has_token"] == false);
    CHECK(served.get("/api/world").body["run"] != other.get("/api/world").body["run"]);
    CHECK(served.get("/api/world").text.find(served.inspector.token()) == std::string::npos);
    CHECK(Served{}.get("/api/world", {{"Authorization", "Bearer "}}).body["has_token"] == false);
}

TEST_CASE("a schedule is timed, and with the token paused and stepped") {
    Served served{editable};
    CHECK(served.get("/api/systems").status == 404);
    Schedule schedule{served.world};
    int runs = 0;
    schedule.system("count ticks").run([&] { ++runs; });
    InspectorOptions options = editable;
    options.schedule = &schedule;
    served.inspector = *Inspector::start(served.world, options);
    const auto control = [&](const std::string& command) {
        return served.post("/api/systems", command, served.authorised());
    };

    schedule.tick();
    CHECK(served.get("/api/systems").body["systems"][0]["runs"] == 1);
    CHECK(served.post("/api/systems", "pause").status == 401);
    CHECK(control("pause").body["paused"] == true);
    schedule.tick();
    CHECK(runs == 1);
    CHECK(control("step").status == 200);
    CHECK(control("step count ticks").status == 200);
    CHECK(runs == 3);
    CHECK(control("off count ticks").body["systems"][0]["enabled"] == false);
    CHECK(control("step nothing").status == 400);
    CHECK(control("stop").status == 400);
}

}  // namespace inspector_test
