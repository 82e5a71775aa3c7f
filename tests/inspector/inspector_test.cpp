// The inspector's API and its guards, over loopback.
#include "served.hpp"

namespace inspector_test {

TEST_CASE("the inspector gives a page of a query's rows, and the count of them all") {
    Served served;
    const json reply = served.post("/api/query?offset=6&limit=5", "Ship |> sort $this").body;
    CHECK(reply["count"] == 8);
    CHECK(reply["variables"] == json{"this"});
    REQUIRE(reply["rows"].size() == 2);
    CHECK(reply["rows"][1]["vars"]["this"] == "Fleet.Tern");
}

TEST_CASE("the inspector takes parameters, names those that a query has, and gives its columns") {
    Served served;
    const std::string query = "Health.value < @least |> select $this, Health.value";
    const Answer lacking = served.post("/api/query", query);
    CHECK(lacking.status == 400);
    CHECK(lacking.body["parameters"] == json{"least"});
    CHECK(served.post("/api/query?@least=many", query).status == 400);
    const json reply = served.post("/api/query?%40least=20", query).body;
    CHECK(reply["columns"] == json::parse(R"(["this", "Health.value"])"));
    CHECK(reply["entity_columns"] == json{"this"});
    CHECK(reply["rows"][0]["cells"] == json::parse(R"(["Fleet.Osprey", 18])"));
}

TEST_CASE("the inspector edits by query only through the guarded route, and within its budget") {
    Served served{{.allow_edits = true, .query_seconds = 0, .query_steps = 10'000}};
    const std::string sinking = "Ship, Health.value < @least |> delete";
    CHECK(served.post("/api/query?@least=40", sinking).status == 400);
    CHECK(served.post("/api/edit?@least=40", "edit " + sinking).status == 401);
    const std::string endless = "edit Ship, Ship($a), Ship($b), Ship($c), Ship($d), Ship($e) |> delete";
    CHECK(served.post("/api/edit", endless, served.authorised()).status == 400);
    CHECK(served.post("/api/edit?@least=40", "edit " + sinking, served.authorised()).body["edited"] == 2);
    CHECK(served.post("/api/query", "Ship").body["count"] == 6);
    CHECK(served.inspector.edits() == 1);
}

TEST_CASE("the inspector places the error of a query") {
    const Answer answer = Served{}.post("/api/query", "Ship,\n Helth");
    CHECK(answer.status == 400);
    CHECK(answer.body["line"] == 2);
    CHECK(answer.body["column"] == 2);
}

TEST_CASE("the inspector stops a query that exceeds its budget") {
    Served served{{.query_seconds = 0, .query_steps = 10'000}};
    CHECK(served.post("/api/query", "Ship").status == 200);
    CHECK(served.post("/api/query", "Ship($a), Ship($b), Ship($c), Ship($d), Ship($e), Ship($f)").status == 400);
}

TEST_CASE("the inspector gives an entity's values, and its pairs in both directions") {
    Served served;
    const json steel = served.get("/api/entity?path=Goods.Steel").body;
    const auto ends = [&](const char* side, const char* relation) {
        for (const json& group : steel[side]) {
            if (group["relation"]["path"] == relation) return group["entities"];
        }
        return json{};
    };
    CHECK(ends("targets", "MadeFrom")[0]["path"] == "Goods.Ore");
    CHECK(ends("sources", "Cargo")[0] ==
          json{{"path", "Fleet.Albatross"}, {"name", "Albatross"}, {"value", {{"tons", 120}}}});
    CHECK(served.get("/api/entity?path=Factions.Guild").body["components"][0]["value"]["gold"] == 8900);
    CHECK(served.get("/api/entity?path=ChildOf").status == 200);
    CHECK(served.get("/api/entity?path=Nobody").status == 404);
}

TEST_CASE("the inspector pages children, and sees the world as it is now") {
    Served served;
    CHECK(served.get("/api/children?path=Sol&offset=1&limit=1").body ==
          json::parse(R"({"count": 5, "children": [{"path": "Sol.Earth", "name": "Earth", "children": 1}]})"));
    served.world.entity("Aaa");
    CHECK(served.get("/api/children").body["children"][0]["path"] == "Aaa");
    CHECK(served.get("/api/children?offset=999").body["children"].empty());
    for (const std::string bad : {"offset=-1", "limit=1001", "limit=ten"})
        CHECK(served.get("/api/children?" + bad).status == 400);
}

TEST_CASE("the inspector is read-only unless asked") {
    Served served;
    CHECK(served.post("/api/edit", "delete Sol", served.authorised()).status == 403);
    CHECK(served.world.lookup("Sol"));
}

TEST_CASE("an edit needs the token") {
    Served served{editable};
    CHECK(served.inspector.url().ends_with("#token=" + served.inspector.token()));
    CHECK(served.post("/api/edit", "delete Sol").status == 401);
    CHECK(served.post("/api/edit", "delete Sol", Served{{.allow_edits = true}}.authorised()).status == 401);
    CHECK(served.post("/api/edit", "delete Nobody", served.authorised()).status == 400);
    CHECK(served.world.lookup("Sol"));
    CHECK(served.post("/api/edit", "delete Sol", served.authorised()).status == 200);
    CHECK_FALSE(served.world.lookup("Sol"));
    CHECK(served.inspector.edits() == 1);
}

TEST_CASE("an undo takes back an edit, and leaves what the program has done since") {
    Served served{editable};
    const auto edit = [&](const std::string& command) {
        return served.post("/api/edit", command, served.authorised());
    };
    World& world = served.world;
    const Entity mars = world.lookup("Sol.Mars");
    const Entity position = world.lookup("Position");
    CHECK(edit("undo").body["error"] == "there is nothing to undo");
    CHECK(edit(R"(set Sol Position {"x": 4})").status == 200);
    CHECK(edit("delete Sol.Mars").status == 200);
    CHECK(edit("delete Nobody").status == 400);
    const Entity spawned = world.spawn();
    REQUIRE(set_json(world, world.lookup("Sol"), position, R"({"y": 9})"));

    CHECK(served.post("/api/edit", "undo").status == 401);
    CHECK(edit("undo").status == 200);
    CHECK(world.lookup("Sol.Mars") == mars);
    CHECK(served.get("/api/history").body ==
          json{{"undo", {R"(set Sol Position {"x": 4})"}}, {"redo", {"delete Sol.Mars"}}});
    CHECK(edit("undo").status == 200);
    CHECK(value_to_json(world, *world.type(position), world.get_raw(world.lookup("Sol"), position)) ==
          R"({"x":0,"y":9})");
    CHECK(edit("redo").status == 200);
    CHECK(edit("redo").status == 200);
    CHECK_FALSE(world.alive(mars));
    CHECK(world.alive(spawned));
    CHECK(served.inspector.edits() == 6);
    CHECK(world.validate());
}

TEST_CASE("the inspector refuses other hosts and other sites") {
    Served served;
    const std::string own = "127.0.0.1:" + std::to_string(served.inspector.port());
    CHECK(served.get("/api/world", {{"Origin", "http://" + own}}).status == 200);
    CHECK(served.get("/api/world", {{"Host", "localhost:9000"}}).status == 200);
    const std::pair<const char*, const char*> headers[] = {
        {"Host", "game.example"},          {"Host", "localhost.example"},    {"Host", "localhost:80.example"},
        {"Origin", "http://game.example"}, {"Origin", "http://127.0.0.1:1"}, {"Origin", "null"},
        {"Sec-Fetch-Site", "cross-site"},
    };
    for (const auto& [name, value] : headers) CHECK(served.get("/api/world", {{name, value}}).status == 403);
}

TEST_CASE("the inspector limits what it reads, and explains each refusal") {
    Served served;
    const Answer large = served.post("/api/query", std::string(64 * 1024 + 1, ' '));
    CHECK(large.status == 413);
    CHECK(large.body.contains("error"));
    CHECK(served.get("/api/world", {{"Transfer-Encoding", "chunked"}}).status == 411);
    CHECK(served.get("/api/world", {{"Content-Encoding", "gzip"}}).status == 411);
    CHECK(served.get("/api/world", {{"Range", "bytes=0-1"}}).body.contains("stats"));
    CHECK(served.get("/api/nothing").body.contains("error"));
}

TEST_CASE("a request that is not polled in time is refused, and never runs") {
    Served served{{.allow_edits = true, .patience_seconds = 0.01}};
    CHECK(answer_of(served.client().Post("/api/edit", served.authorised(), "delete Sol", "text/plain")).status == 503);
    CHECK(served.inspector.poll() == 0);
    CHECK(served.world.lookup("Sol"));
    CHECK(answer_of(served.client().Get("/")).status == 200);
}

TEST_CASE("a port serves one inspector at a time") {
    World world;
    int port = 0;
    {
        const auto first = Inspector::start(world);
        port = first->port();
        CHECK_FALSE(Inspector::start(world, {.port = port}));
    }
    CHECK(Inspector::start(world, {.port = port}));
    CHECK_FALSE(Inspector::start(world, {.port = 70'000}));
}

TEST_CASE("the reply to an edit tells if what follows it fails") {
    Served served{editable};
    served.inspector.after_edit([] { return Error{ErrorCode::io, "the disk is full"}; });
    const Answer answer = served.post("/api/edit", "new Ark", served.authorised());
    CHECK(answer.status == 500);
    CHECK(answer.body["error"] == "the edit was made, but the disk is full");
}

TEST_CASE("the inspector gives a type's definition, and takes a form's body as text") {
    Served served;
    CHECK(served.get("/api/entity?path=Position").body["type"]["fields"][0] == json{{"name", "x"}, {"type", "f32"}});
    CHECK_FALSE(served.get("/api/entity?path=Sol").body.contains("type"));
    const auto as_form = [&] {
        return served.client().Post("/api/query", "Star // &limit=x", "application/x-www-form-urlencoded");
    };
    CHECK(served.ask(as_form).body["count"] == 1);
}

}  // namespace inspector_test
