// The shell on a pipe, and its completion.
#include <nlohmann/json.hpp>

#include "completion.hpp"
#include "kith/serialization/load.hpp"
#include "run_kith.hpp"

namespace shell_test {

using namespace kith::test;
using nlohmann::json;
using Words = std::vector<std::string>;

namespace {

// Each command's reply in brief: "ok", "error" or a query's count.
std::string replies(const Words& commands) {
    std::string script;
    for (const std::string& command : commands) script += command + '\n';
    const Outcome outcome = run_kith({"shell", fleet, "--format", "json"}, script);
    std::string brief;
    for (const std::string& line : lines_of(outcome.out)) {
        const json reply = json::parse(line);
        brief += (brief.empty() ? "" : " ") + (reply.contains("count") ? reply["count"].dump() : reply.begin().key());
    }
    CHECK(outcome.status == (contains(brief, "error") ? 1 : 0));
    return brief;
}

}  // namespace

TEST_CASE("the shell goes on after a refusal, and fails at the end") {
    CHECK(replies({"query Ship", "add Nobody Ship", "Ship |", "Ship"}) == "8 error error 8");
}

TEST_CASE("each command gives one line of JSON, and blank lines and comments give none") {
    CHECK(replies({"\xEF\xBB\xBFhelp\r", "", "// nothing", "tree", "cycles Route", "path Route Sol Sol.Mars", "stats",
                   "show Sol", "explain Ship", "quit", "Ship"}) ==
          "commands tree cycles path entities components 8 ok");
}

TEST_CASE("a repeated query sees edits of data") {
    const std::string hurt = "Health.value < 20";
    CHECK(replies({hurt, R"(set Fleet.Tern Health {"value": 1})", hurt, "remove Fleet.Osprey Health", hurt}) ==
          "1 ok 2 ok 1");
}

TEST_CASE("a repeated query looks its names up again") {
    const std::string docked = "(DockedTo, Sol.Mars)";
    CHECK(replies({docked, "delete Sol.Mars", docked, "new Sol.Mars", docked, "add Fleet.Tern " + docked, docked}) ==
          "2 ok error ok 0 ok 1");
    CHECK(replies({docked, "add Sol.Mars (ChildOf, Fleet)", docked}) == "2 ok error");
    CHECK(replies({docked, "remove Sol.Mars (*, Sol)", docked}) == "2 ok error");
    CHECK(replies({"Prefab", "new Prefab", "Prefab"}) == "2 ok 0");
}

TEST_CASE("a repeated query reads subtypes and id lists again") {
    CHECK(replies({"new Body", "Body", "add Moon (IsA, Body)", "Body"}) == "ok 0 ok 3");
    CHECK(replies({"new Kinds", "add Kinds Star", "or|Kinds", "add Kinds Moon", "or|Kinds, Position",
                   "remove Kinds Moon", "or|Kinds, Position"}) == "ok ok 2 ok 4 ok 1");
}

TEST_CASE("save and load carry edits, and a failed load changes nothing") {
    const ScratchFolder folder;
    const std::string saved = folder.file("my world.json");
    const std::string broken = folder.file("broken.json");
    std::ofstream{broken} << world_of(R"({"name": "Ark", "tags": ["Ship"]}, {"tags": 7})");
    CHECK(replies({"new Ark", "add Ark Ship", "save " + saved}) == "ok ok ok");
    CHECK(replies({"Ship", "load " + broken, "Ship", "load \"" + saved + '"', "Ship", "save"}) ==
          "8 error 8 ok 9 error");
}

TEST_CASE("ending with unsaved edits warns") {
    const ScratchFolder folder;
    CHECK(contains(run_kith({"shell"}, "new a\n").err, "not saved"));
    CHECK(run_kith({"shell"}, "new a\nsave " + folder.file("a.json")).err.empty());
    CHECK(run_kith({"shell"}, "load " + fleet).err.empty());
}

TEST_CASE("show gives an entity's values and its pairs in both directions") {
    const std::string shown = output_of({"shell", fleet}, "show Sol.Mars\nshow Health\n");
    for (const char* part : {"(RuledBy,Factions.Guild)", R"({"days":600})", "<- DockedTo", "Fleet.Heron, Fleet.Osprey",
                             "value: i32, max: i32"}) {
        CHECK_MESSAGE(contains(shown, part), part);
    }
}

TEST_CASE("completion") {
    kith::World world;
    REQUIRE(kith::load_json(world, fleet));
    world.entity("Fleet.Black Tern");
    world.entity("Names.宇宙");
    world.entity("Names.宇宝");
    const auto completed = [&](const std::string& line) {
        const kith::cli::Completion completion = kith::cli::complete(world, line);
        return completion.candidates.empty() ? line : line.substr(0, completion.start) + completion.replacement;
    };

    SUBCASE("knows commands only at the start of a line") {
        CHECK(completed("expl") == "explain");
        CHECK(completed("Ship, expl") == "Ship, expl");
    }
    SUBCASE("follows paths, fields and built-ins") {
        CHECK(completed("(DockedTo,Sol.Ea") == "(DockedTo,Sol.Earth");
        CHECK(completed("!Health.v") == "!Health.value");
        CHECK(completed("add Route Symm") == "add Route Symmetric");
        CHECK(kith::cli::complete(world, "show Factions.").candidates == Words{"Corsairs", "Guild", "Union"});
        CHECK(kith::cli::complete(world, "Nobody.").candidates.empty());
    }
    SUBCASE("quotes names, and stops where they differ") {
        CHECK(completed("show Fleet.Bl") == "show Fleet.`Black ");
        CHECK(completed("show Fleet.`Black S") == "show Fleet.`Black Swan`");
        CHECK(completed("show Names.") == "show Names.宇");
    }
    SUBCASE("knows the other words of a query") {
        CHECK(completed("Ship, dista") == "Ship, distance");
        CHECK(completed("show dista") == "show dista");
        CHECK(completed("Ship |> sel") == "Ship |> select");
        CHECK(completed("Ship |> del") == "Ship |> del");
        CHECK(completed("edit Ship |> del") == "edit Ship |> delete");
        CHECK(completed("Ship |> count as total |> where to") == "Ship |> count as total |> where total");
        CHECK(completed("let Wreck = Ship; Wr") == "let Wreck = Ship; Wreck");
        CHECK(completed("Orders.stance($x) != Ag") == "Orders.stance($x) != Aggressive");
        CHECK(kith::cli::complete(world, "@low < @", {.parameters = {"high"}}).candidates == Words{"high", "low"});
    }
    SUBCASE("knows variables, stages and files") {
        CHECK(completed("(DockedTo, $planet), Moon($p") == "(DockedTo, $planet), Moon($planet");
        CHECK(completed("Ship |> co") == "Ship |> count");
        CHECK(completed("load " + fleet.substr(0, fleet.size() - 3)) == "load " + fleet);
    }
}

TEST_CASE("a misspelt command is told from a query") {
    CHECK(contains(run_kith({"shell", fleet}, "delet Sol\n").err, "did you mean 'delete'"));
    CHECK(contains(run_kith({"shell", fleet}, "Shp\n").err, "did you mean 'Ship'"));
}

TEST_CASE("the shell switches an id off and on") {
    CHECK(replies({"new Lit", "add Lit CanToggle", "add Sol Lit", "toggle Sol Lit off", "Lit", "toggle Sol Lit on",
                   "Lit", "toggle Sol Lit", "toggle Sol Star off"}) == "ok ok ok ok 0 ok 1 error error");
}

TEST_CASE("a renamed entity answers to its new name alone, and takes no sibling's") {
    const std::string docked = "(DockedTo, Sol.Mars)";
    CHECK(replies({docked, "rename Sol.Mars `Red.Planet`", docked, "(DockedTo, Sol.`Red.Planet`)"}) == "2 ok error 2");
    CHECK(replies({"rename Sol.Mars Earth", "rename Sol.Mars Mars", docked}) == "error ok 2");
}

TEST_CASE("the shell finds a path by a field of the pairs") {
    CHECK(contains(output_of({"shell", fleet}, "path Route Sol.Earth Sol.Saturn.Titan days\n"), "days 1693"));
}

TEST_CASE("a root that hides a built-in is warned of, once") {
    const std::string warnings = run_kith({"shell"}, "new Prefab.Scout\nnew Other\n").err;
    CHECK(contains(lines_of(warnings).at(0), "kith.Prefab"));
    CHECK_FALSE(contains(lines_of(warnings).at(1), "kith.Prefab"));
    CHECK(contains(run_kith({"check", "-"}, world_of(R"({"name": "Exclusive"})")).err, "kith.Exclusive"));
}

}  // namespace shell_test
