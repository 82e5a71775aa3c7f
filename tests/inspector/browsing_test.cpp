// Listings, search, an entity's page and tables.
#include "served.hpp"

namespace inspector_test {
namespace {

// They are made last first, so that the world's order is not that of their names.
Entity make_crowd(World& world, int size) {
    const Entity crowd = world.entity("Crowd");
    for (int i = size; i-- > 0;) {
        world.set_name(world.spawn().relate(ChildOf, crowd), 'n' + std::to_string(100'000 + i).substr(1));
    }
    return crowd;
}

}  // namespace

TEST_CASE("a long listing is sorted, and no poll takes more than its budget of it") {
    Served served{{.query_seconds = 0, .query_steps = 1000}};
    make_crowd(served.world, 21'000);
    const json last = served.get("/api/children?path=Crowd&offset=20998").body;
    CHECK(last["count"] == 21'000);
    CHECK(each(last["children"], "name") == json{"n20998", "n20999"});
    CHECK(served.busy_polls > 21);

    const json around = served.get("/api/children?path=Crowd&limit=10&around=Crowd.n01234").body;
    CHECK(around["offset"] == 1230);
    CHECK(around["children"][4]["name"] == "n01234");
    CHECK(served.get("/api/search?text=N2099").body["count"] == 10);
    CHECK(served.busy_polls > 21);
    CHECK(served.get("/api/children?path=Fleet").status == 200);
    CHECK(served.busy_polls == 1);
}

TEST_CASE("a listing outlasts what the game does between its polls") {
    Served served{{.query_seconds = 0, .query_steps = 1000}};
    const Entity crowd = make_crowd(served.world, 3000);
    served.after_busy_poll = [&] {
        if (served.busy_polls == 3) served.world.destroy(crowd);
    };
    const Answer answer = served.get("/api/children?path=Crowd");
    CHECK(answer.status == 200);
    CHECK(answer.body["children"].empty());
}

TEST_CASE("children in an order of their own are paged in that order") {
    const json reply = Served{}.get("/api/children?path=Sol&limit=2&around=Sol.Jupiter").body;
    CHECK(reply["offset"] == 2);
    CHECK(each(reply["children"], "name") == json{"Mars", "Jupiter"});
}

TEST_CASE("the roots are either types or entities") {
    Served served;
    REQUIRE(served.world.define("game.physics.Mass", {.alias = Primitive::f32}));
    CHECK(each(served.get("/api/children?only=entities").body["children"], "name") ==
          json{"Designs", "Factions", "Fleet", "Goods", "Sol"});
    std::map<std::string, std::string> kinds;
    const json types = served.get("/api/children?only=types").body;
    for (const json& type : types["children"]) kinds[type["name"]] = type["kind"];
    CHECK(kinds["Health"] == "component");
    CHECK(kinds["Ship"] == "tag");
    CHECK(kinds["Cargo"] == "relation");
    CHECK(kinds["Stance"] == "enum");
    CHECK(kinds["game"] == "scope");
    CHECK(served.get("/api/children?only=ships").status == 400);
}

TEST_CASE("a search finds prefabs and disabled entities, the likeliest first") {
    Served served;
    served.world.prefab("Hulls.Lantern");
    served.world.entity("Ternary").add(Disabled);
    const json found = served.get("/api/search?text=tern").body["found"];
    CHECK(each(found, "path") == json{"Fleet.Tern", "Ternary", "Hulls.Lantern"});
    CHECK(each(found, "kind") == json{nullptr, "disabled", "prefab"});
    CHECK(each(served.get("/api/search?text=Sol.ma").body["found"], "path") == json{"Sol.Mars"});
    CHECK(served.get("/api/search?first=relations").body["found"][0]["kind"] == "relation");
}

TEST_CASE("a path of any depth can be followed") {
    Served served;
    Entity deepest = served.world.entity("Abyss");
    for (int depth = 0; depth < 1000; ++depth) {
        deepest = served.world.spawn().relate(ChildOf, deepest);
        served.world.set_name(deepest, "one_fathom");
    }
    const json page = served.post("/api/entity", served.world.path(deepest)).body;
    const std::string path = page["path"];
    CHECK(path.size() < 40);
    CHECK(served.world.lookup(path) == deepest);
    CHECK(page["more_ancestors"] == true);
    CHECK(served.post("/api/children", served.world.path(served.world.parent(deepest))).body["children"][0]["path"] ==
          path);
}

TEST_CASE("an instance's page has what it inherits, and how it differs from its prefab") {
    Served served{editable};
    World& world = served.world;
    REQUIRE(world.define("Armour", {.alias = Primitive::i32}));
    world.relate(world.lookup("Armour"), OnInstantiate, Inherit);
    const Entity tank = world.prefab("Tank");
    world.entity("Tank.Turret");
    REQUIRE(set_json(world, tank, world.lookup("Armour"), "30"));
    REQUIRE(set_json(world, tank, world.lookup("Health"), R"({"value": 80, "max": 80})"));
    world.entity("Mine").is_a(world.prefab("Heavy").is_a(tank));
    REQUIRE(served.edit(R"(set Mine Health {"max": 90})").status == 200);
    REQUIRE(served.edit("delete Mine.Turret").status == 200);

    const json page = served.get("/api/entity?path=Mine").body;
    CHECK(each(page["inherited"], "value") == json{30});
    CHECK(page["inherited"][0]["source"]["path"] == "Tank");
    CHECK(each(page["overrides"], "kind") == json{"value", "deleted_part"});
    CHECK(page["overrides"][0]["field"] == "max");
    CHECK(served.edit("revert Mine Health max").status == 200);
    CHECK(served.edit("restore Mine " + page["overrides"][1]["original"]["path"].get<std::string>()).status == 200);
    CHECK(served.get("/api/entity?path=Mine").body["overrides"] == json::array());
}

TEST_CASE("each list of an entity's page has a query that gives all of it, and no more") {
    Served served;
    World& world = served.world;
    const Entity odd = world.entity("odd tag").add(CanToggle).relate(OnInstantiate, Inherit);
    const Entity base = world.prefab("Base").add(odd).add(world.entity("Subtype").relate(IsA, odd));
    world.entity("Heir").is_a(base);
    world.toggle(world.entity("Off").add(odd), odd, false);
    make_crowd(world, 150);
    int lists = 0;
    const auto check_list = [&](const json& list) {
        INFO(list["query"]);
        CHECK(served.post("/api/query", list["query"]).body["count"] == list["count"]);
        ++lists;
    };
    for (const std::string path : {"odd tag", "Ship", "MadeFrom", "Goods.Engines", "Goods.Ore", "Crowd"}) {
        const json page = served.post("/api/entity", path).body;
        for (const char* side : {"sources", "targets"}) std::ranges::for_each(page[side], check_list);
        for (const char* users : {"holders", "pairs"}) {
            if (page.contains(users)) check_list(page[users]);
        }
    }
    CHECK(lists > 10);
    CHECK(each(served.post("/api/entity", "odd tag").body["holders"]["entities"], "name") == json{"Base", "Off"});
}

TEST_CASE("a value that is too large for the budget is left out") {
    const auto add_million_numbers = [](World& world) {
        const FieldType grid = FieldType::array(FieldType::array(Primitive::u8, 1000), 1000);
        world.entity("Marsh").add(*world.define("Terrain", {.alias = grid}));
    };
    Served brisk{{.query_seconds = 0.05}};
    add_million_numbers(brisk.world);
    const json terrain = brisk.get("/api/entity?path=Marsh").body["components"][0];
    CHECK(terrain["too_large"] == true);
    CHECK_FALSE(terrain.contains("value"));
    CHECK(brisk.post("/api/query", "Terrain").status == 400);

    Served patient{{.query_seconds = 4}};
    add_million_numbers(patient.world);
    const json table = patient.post("/api/table", "Terrain").body;
    CHECK(table["rows"] == json::parse(R"([[{"path": "Marsh"}]])"));
    CHECK(table["warnings"].size() == 1);
    CHECK(patient.post("/api/csv", "Terrain").status == 400);
}

TEST_CASE("a table has a column for each field, and is sorted over all its rows") {
    Served served;
    const json health = served.post("/api/table?sort=Health.value&limit=1", "Ship, Health").body;
    CHECK(health["columns"] == json{"this", "Health.value", "Health.max"});
    CHECK(health["rows"] == json::parse(R"([[{"path": "Fleet.Osprey"}, 18, 120]])"));

    // No two of these differ as doubles.
    World& world = served.world;
    const Entity serial = *world.define("Serial", {.alias = Primitive::u64});
    for (std::uint64_t i = 0; i < 1200; ++i) {
        const std::uint64_t number = UINT64_MAX - i * 7 % 1200;
        world.set_raw(world.spawn(), serial, &number);
    }
    const json highest = served.post("/api/table?sort=Serial&descending=1&offset=1&limit=2", "Serial").body;
    CHECK(highest["count"] == 1200);
    CHECK(highest["rows"][0][1].dump() == "18446744073709551614");
    CHECK(highest["rows"][1][1].dump() == "18446744073709551613");
    CHECK(served.post("/api/table?offset=1199", "Serial").body["rows"].size() == 1);
    CHECK(served.post("/api/table?sort=Serial&limit=0", "Serial").body["rows"].empty());
}

TEST_CASE("CSV has every row, and no formula") {
    Served served;
    served.world.entity("=1+1").add(served.world.lookup("Star"));
    CHECK(served.post("/api/csv?sort=this&descending=1&limit=1", "Star").text == "this\nSol\n\"'=1+1\"\n");
    CHECK(served.post("/api/csv", "Star(Sol)").text == "holds\ntrue\n");
    CHECK(served.post("/api/csv", "Starr").status == 400);
}

TEST_CASE("a query is explained and completed") {
    Served served;
    CHECK(served.post("/api/explain", "Ship, (DockedTo, Sol.Earth)").body["steps"].back()["actual"] == 3);
    CHECK(served.post("/api/complete", "Ship, Health.").body == json{{"typed", ""}, {"candidates", {"max", "value"}}});
    CHECK(served.post("/api/complete", "Ship(Fleet.Bl").body ==
          json{{"typed", "Bl"}, {"candidates", {"`Black Swan`"}}});
    CHECK(served.post("/api/complete?command=1", "clo").body["candidates"] == json{"clone"});
}

TEST_CASE("many clients are served while the game edits its world") {
    Served served{editable};
    std::vector<std::future<int>> clients;
    constexpr int rounds = 4;
    for (const std::string route :
         {"/api/children", "/api/search?text=e", "/api/entity?path=Sol", "/api/table", "/api/edit"}) {
        clients.push_back(std::async(std::launch::async, [&served, route, headers = served.authorised()] {
            httplib::Client client = served.client();
            const std::string body = route == "/api/edit"    ? "clone Fleet.Tern"
                                     : route == "/api/table" ? "Position"
                                                             : "";
            int accepted = 0;
            for (int round = 0; round < rounds; ++round) {
                const auto result = body.empty() ? client.Get(route) : client.Post(route, headers, body, "text/plain");
                accepted += answer_of(result).status == 200 ? 1 : 0;
            }
            return accepted;
        }));
    }
    for (std::future<int>& client : clients) {
        while (client.wait_for(std::chrono::seconds{0}) != std::future_status::ready) {
            const Entity comet = served.world.entity("Sol.Comet").add(served.world.lookup("Position"));
            served.inspector.poll(0.001);
            served.world.destroy(comet);
        }
        CHECK(client.get() == rounds);
    }
    CHECK(served.world.validate());
}

}  // namespace inspector_test
