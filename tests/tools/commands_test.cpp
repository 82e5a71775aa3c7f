// The commands of the kith program, other than the shell and the server.
#include <nlohmann/json.hpp>

#include "run_kith.hpp"

namespace commands_test {

using namespace kith::test;
using nlohmann::json;

namespace {

const std::string ring =
    world_of(R"({"name": "R"}, {"name": "a", "pairs": {"R": "b"}}, {"name": "b", "pairs": {"R": "c"}},
    {"name": "c", "pairs": {"R": "a"}}, {"name": "py3.11", "pairs": {"R": "a"}})");

std::string labelled(const std::vector<std::string>& texts) {
    std::string records =
        R"({"name": "L", "fields": [{"name": "text", "type": "string"}, {"name": "n", "type": "i32"}]})";
    for (std::size_t i = 0; i < texts.size(); ++i) {
        const json value = {{"text", texts[i]}, {"n", -1}};
        records += ',' + json{{"name", 'e' + std::to_string(i)}, {"components", {{"L", value}}}}.dump();
    }
    return world_of(records);
}

}  // namespace

TEST_CASE("a table has a column for each variable and each member of a value") {
    CHECK(output_of({"query", fleet, "Health, (DockedTo, $at), Health.value < 40 |> sort Health.value"}) ==
          "this          at        Health.value  Health.max\n"
          "Fleet.Osprey  Sol.Mars            18         120\n"
          "Fleet.Heron   Sol.Mars            35          80\n"
          "(2 rows)\n");
}

TEST_CASE("a table shows an id or a source that the query does not spell out") {
    CHECK(contains(output_of({"query", fleet, "DockedTo(Fleet.Tern, *)"}), "(DockedTo,Sol.Jupiter.Europa)"));
    CHECK(contains(output_of({"query", fleet, "Ship, Moon(up DockedTo)"}), "Sol.Saturn.Titan"));
}

TEST_CASE("a query without variables says whether it holds") {
    CHECK(output_of({"query", fleet, "Star(Sol)"}) == "(1 row)\n");
    CHECK(output_of({"query", fleet, "Moon(Sol)"}) == "(0 rows)\n");
}

TEST_CASE("columns align with wide and combining characters") {
    CHECK(output_of({"query", "-", "L |> sort $this"}, labelled({"宇宙船です", "e\u0301"})) ==
          "this  L.text      L.n\n"
          "e0    宇宙船です   -1\n"
          "e1    e\u0301            -1\n"
          "(2 rows)\n");
}

TEST_CASE("control characters never reach the terminal") {
    CHECK(contains(output_of({"query", "-", "L"}, labelled({"\x1b[2J\nx"})), R"(\x1b[2J\nx)"));
    CHECK_FALSE(contains(run_kith({"query", fleet, "`\x1b[2J`"}).err, "\x1b"));
}

TEST_CASE("CSV quotes its cells, and keeps formulas as text but negative numbers as numbers") {
    CHECK(output_of({"query", "-", "L |> sort $this", "--format", "csv"},
                    labelled({"=1+1", "a,\"b\"\nc", "-2", " @x"})) ==
          "this,L.text,L.n\n"
          "e0,\"'=1+1\",-1\n"
          "e1,\"a,\"\"b\"\"\nc\",-1\n"
          "e2,\"'-2\",-1\n"
          "e3,\"' @x\",-1\n");
}

TEST_CASE("JSON is one line") {
    const std::string out = output_of({"query", fleet, "Star, Position", "--format", "json"});
    CHECK(lines_of(out).size() == 1);
    CHECK(json::parse(out) == json::parse(R"({"count": 1, "rows": [{"vars": {"this": "Sol"}, "fields": [
        {"id": "Star", "source": "Sol"}, {"id": "Position", "source": "Sol", "value": {"x": 0, "y": 0}}]}]})"));
}

TEST_CASE("count, limit and variables narrow an answer") {
    CHECK(output_of({"query", fleet, "Ship", "--count"}) == "8\n");
    CHECK(output_of({"query", fleet, "Ship", "--count", "--limit", "3"}) == "3\n");
    CHECK(output_of({"query", fleet, "Ship", "--count", "--limit", "0"}) == "0\n");
    CHECK(output_of({"query", "--var", "at=Sol.Earth", fleet, "(DockedTo, $at), (OwnedBy, $f)", "--var",
                     "f=Factions.Union", "--count"}) == "2\n");
    for (const char* binding : {"this=Fleet.Black Swan", "$this=Fleet.`Black Swan`"}) {
        CHECK(output_of({"query", fleet, "Ship", "--var", binding, "--count"}) == "1\n");
    }
}

TEST_CASE("a warning goes to standard error, and the answer still comes") {
    const Outcome outcome = run_kith({"query", fleet, "Ship, Planet($p)", "--count"});
    CHECK(outcome.out == "40\n");
    CHECK(contains(outcome.err, "warning:"));
}

TEST_CASE("bad input gives status 1 and bad usage status 2, with the cause on standard error") {
    const std::tuple<std::vector<std::string>, int, const char*> cases[] = {
        {{"query", fleet, "Helth"}, 1, "Health"},
        {{"query", "missing.json", "Ship"}, 1, "missing.json"},
        {{"query", "-", "Ship"}, 1, "standard input"},
        {{"query", fleet, "Ship", "--var", "nobody=Sol"}, 1, "nobody"},
        {{"path", fleet, "Route", "Earth", "Sol.Mars"}, 1, "did you mean 'Sol.Earth'"},
        {{"path", fleet, "Route", "Sol.Earth", "Sol.Mars", "--weight", "km"}, 1, "km"},
        {{"graph", fleet, "Nothing"}, 1, "Nothing"},
        {{}, 2, "Usage"},
        {{"serve", fleet, "--edit", "--save", "no/such/folder.json"}, 1, "no such folder"},
        {{"frobnicate"}, 2, "frobnicate"},
        {{"quer", fleet, "Ship"}, 2, "did you mean 'query'"},
        {{"query", fleet}, 2, "query"},
        {{"query", fleet, "Ship", "--format", "xml"}, 2, "xml"},
        {{"query", fleet, "Ship", "--limit=-1"}, 2, "-1"},
        {{"query", fleet, "Ship", "--var", "x"}, 2, "NAME=PATH"},
        {{"graph", fleet, "--depth", "1"}, 2, "--from"},
        {{"serve", fleet, "--port", "70000"}, 2, "70000"},
    };
    for (const auto& [arguments, status, cause] : cases) {
        const Outcome outcome = run_kith(arguments);
        INFO(outcome.err);
        CHECK(outcome.status == status);
        CHECK(outcome.out.empty());
        CHECK(contains(outcome.err, cause));
    }
}

TEST_CASE("every command's help has an example") {
    for (const std::string command :
         {"query", "shell", "explain", "path", "cycles", "tree", "graph", "serve", "convert", "check"}) {
        CHECK(contains(output_of({command, "--help"}), "Example:\n  kith " + command + ' '));
    }
}

TEST_CASE("explain gives the plan with actual rows") {
    const json plan = json::parse(output_of({"explain", fleet, "Ship, (DockedTo, Sol.Earth)", "--format", "json"}));
    CHECK(plan["count"] == 3);
    CHECK(plan["steps"].back()["actual"] == 3);
    CHECK(contains(output_of({"explain", fleet, "Ship, (DockedTo, Sol.Earth)"}), "DockedTo"));
}

TEST_CASE("path finds the fewest steps, or the least weight, or nothing") {
    CHECK(output_of({"path", "-", "R", R"(py3\.11)", "c", "--format", "json"}, ring) ==
          R"({"path":["py3\\.11","a","b","c"]})"
          "\n");
    CHECK(output_of({"path", "-", "R", "c", "`py3.11`", "--format", "json"}, ring) == "{\"path\":null}\n");
    CHECK(output_of({"path", fleet, "Route", "Sol.Earth", "Sol.Saturn.Titan"}) ==
          "Sol.Earth -> Sol.Saturn.Titan\n(1 step)\n");
    CHECK(json::parse(output_of({"path", fleet, "Route", "Sol.Earth", "Sol.Saturn.Titan", "--weight", "days",
                                 "--format", "json"}))["length"] == 1693);
}

TEST_CASE("cycles lists the strongly connected sets") {
    CHECK(output_of({"cycles", "-", "R", "--format", "json"}, ring) == R"({"cycles":[["a","b","c"]]})"
                                                                       "\n");
    CHECK(output_of({"cycles", fleet, "MadeFrom"}) == "(0 cycles)\n");
}

TEST_CASE("tree keeps the order of an ordered parent, and says what the depth hides") {
    CHECK(output_of({"tree", fleet, "Sol.Earth"}) == "Sol.Earth  Position, Planet\n└─ Luna  Position, Moon\n");
    const json tree = json::parse(output_of({"tree", fleet, "Sol", "--depth", "1", "--format", "json"}))["tree"];
    CHECK(tree.size() == 6);
    CHECK(tree[1] == json{{"path", "Sol.Venus"}, {"depth", 1}});
    CHECK(tree[2] == json{{"path", "Sol.Earth"}, {"depth", 1}, {"hidden", 1}});
}

TEST_CASE("tree ends on a relation with cycles") {
    CHECK(output_of({"tree", "-", "--relation", "R"}, ring) ==
          "a\n"
          "├─ c\n"
          "│  └─ b\n"
          "│     └─ a  (see above)\n"
          "└─ py3\\.11\n");
}

TEST_CASE("graph draws only what is near, in the direction asked") {
    const std::vector<std::string> near{"graph", fleet, "MadeFrom", "--from", "Goods.Steel", "--depth", "1"};
    const std::string both = output_of(near);
    CHECK((contains(both, "\"Ore\"") && contains(both, "\"Engines\"") && !contains(both, "Fuel")));
    std::vector<std::string> up = near;
    up.insert(up.end(), {"--direction", "up"});
    CHECK_FALSE(contains(output_of(up), "Engines"));
}

TEST_CASE("graph draws the pairs that a query finds") {
    const std::string dot = output_of({"graph", fleet, "--query", "(DockedTo, Sol.Mars), (OwnedBy, $f)"});
    CHECK(std::ranges::count_if(lines_of(dot), [](const std::string& line) { return contains(line, " -> "); }) == 4);
    CHECK((contains(dot, "Osprey") && contains(dot, "OwnedBy") && !contains(dot, "Kestrel")));
}

TEST_CASE("names in DOT stay text") {
    const std::string world = world_of(R"({"name": "R"}, {"name": "a\"]; \\N &lt;", "pairs": {"R": "R"}})");
    CHECK(contains(output_of({"graph", "-"}, world), R"([label="a\"]; \\N &amp;lt;"];)"));
}

TEST_CASE("a picture too large to lay out is refused") {
    std::string records = R"({"name": "R"})";
    for (int id = 1; id <= 2001; ++id) records += R"(, {"pairs": {"R": "R"}, "id": )" + std::to_string(id) + '}';
    CHECK(contains(run_kith({"graph", "-", "--format", "svg"}, world_of(records)).err, "--depth"));
}

TEST_CASE("convert writes a canonical file, which converts to itself") {
    const ScratchFolder folder;
    const std::string canonical = output_of({"convert", fleet});
    CHECK(output_of({"convert", "-", folder.file("out.json")}, output_of({"convert", fleet, "--indent"})).empty());
    CHECK(read_file(folder.file("out.json")) == canonical);
}

TEST_CASE("a path that ends in .kith gets a binary file, which commands read by its content") {
    const ScratchFolder folder;
    output_of({"convert", fleet, folder.file("converted.kith")});
    output_of({"shell", fleet}, "save " + folder.file("saved.kith") + '\n');
    const std::string bytes = read_file(folder.file("converted.kith"));
    CHECK(bytes.starts_with("\x89kith"));
    CHECK(read_file(folder.file("saved.kith")).starts_with("\x89kith"));
    CHECK(output_of({"convert", "-"}, bytes) == output_of({"convert", fleet}));
    CHECK(output_of({"check", folder.file("saved.kith")}).starts_with("A valid world, written by kith."));
    CHECK(contains(run_kith({"check", "-"}, bytes.substr(0, 500)).err, "cut short"));
}

TEST_CASE("check summarises a good file and places the fault of a bad one") {
    CHECK(json::parse(output_of({"check", "-", "--format", "json"}, ring))["pairs"] == 4);
    const Outcome bad = run_kith({"check", "-"}, world_of("\n"
                                                          R"({"name": "a", "tags": ["Ghost"]})"));
    CHECK(bad.status == 1);
    CHECK((contains(bad.err, "Ghost") && contains(bad.err, "line 2")));
}

TEST_CASE("a row of CSV that is one null cell is not a blank line") {
    CHECK(output_of({"query", fleet, "Health, Planet |> max Health.value", "--format", "csv"}) == "result\n\"\"\n");
}

TEST_CASE("CSV tells whether a query without columns holds") {
    CHECK(lines_of(output_of({"query", fleet, "Ship(Fleet.Heron)", "--format", "csv"})).size() == 2);
    CHECK(lines_of(output_of({"query", fleet, "Ship(Sol)", "--format", "csv"})).size() == 1);
}

}  // namespace commands_test
