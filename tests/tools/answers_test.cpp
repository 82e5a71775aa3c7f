// How an answer is written: its columns, and rows too many to hold.
#include <nlohmann/json.hpp>

#include "kith/kith.hpp"
#include "run_kith.hpp"

namespace answers_test {

using namespace kith::test;
using nlohmann::json;

namespace {

std::string headings(const std::string& query, const std::string& format = "table") {
    return lines_of(output_of({"query", fleet, query, "--format", format})).at(0);
}

// 15,000 rows.
const std::string many = "Ship($a), Ship($b), Ship($c), Planet($d), Moon($e)";

}  // namespace

TEST_CASE("a table hides the entity in a variable that starts with an underscore, and CSV keeps its columns") {
    const std::string query = "Ship, (DockedTo, $_at), Planet($_at), RuledBy($_at, $_by)";
    CHECK(headings(query) == "this");
    CHECK(headings(query, "csv").starts_with("this,\"(DockedTo, $_at)\",source of Planet($_at),"));
    CHECK(headings("Ship, ($_relation, Sol.Mars)") == "this");
    CHECK(headings("Ship, (DockedTo, $_at), RuledBy($_at, *)").ends_with("  RuledBy($_at, *)"));
    CHECK(contains(headings("Ship, (DockedTo, $_at), Star($_at|up)"), "source of"));
}

TEST_CASE("a table adds the fields that a query compares or sorts by, and CSV does not") {
    const std::string query = "Ship, Health.value < 20 |> sort Orders.stance";
    CHECK(output_of({"query", fleet, query}) ==
          "this          Health.value  Orders.stance\n"
          "Fleet.Osprey            18  Aggressive\n"
          "(1 row)\n");
    CHECK(headings(query, "csv") == "this");
}

TEST_CASE("a query with columns shows just those, in every format") {
    const std::string query =
        R"(Position, $this == Sol.Mars |> select $this, Position.x as x, Position.y * 0 + 1 / 4 as y, Health.max, "=1")";
    CHECK(output_of({"query", fleet, query, "--format", "csv"}) ==
          "this,x,y,Health.max,\"\"\"=1\"\"\"\nSol.Mars,0.9,0.25,,\"'=1\"\n");
    const json reply = json::parse(output_of({"query", fleet, query, "--format", "json"}));
    CHECK(reply["columns"] == json::parse(R"(["this", "x", "y", "Health.max", "\"=1\""])"));
    CHECK(reply["rows"][0]["cells"] == json::parse(R"(["Sol.Mars", 0.9, 0.25, null, "=1"])"));
    CHECK(headings("Ship |> count by Orders.stance") == "Orders.stance  count");
    CHECK(headings("(OwnedBy, $f), (DockedTo, $p) |> count by $p, $f", "csv") == "p,f,result");
}

TEST_CASE("a column that only a late row needs is there from the first") {
    const std::string late = many + ", ?Cargo($a, Goods.Ice) |> sort $a";  // only Tern, the last ship, has ice
    const std::vector<std::string> lines = lines_of(output_of({"query", fleet, late, "--format", "csv"}));
    REQUIRE(lines.size() == 15'001);
    CHECK(contains(lines.front(), "Cargo.tons"));
    CHECK(lines[1].ends_with(','));
    CHECK(lines.back().ends_with(",450"));
}

TEST_CASE("a long answer loses no row to a change filter") {
    CHECK(output_of({"query", fleet, many + ", added|Health($a)"}).ends_with("(15000 rows)\n"));
}

TEST_CASE("streamed JSON is whole, whether the run ends or fails") {
    kith::World world;
    REQUIRE(kith::load_json(world, fleet));
    const auto query = world.query<>("Ship($a), Ship($b), Ship($c), Moon($" + std::string(400, 'd') + ')');
    std::string text;
    const auto append = [&](std::string_view piece) { text += piece; };

    SUBCASE("at its end") {
        REQUIRE(kith::stream_query_json(*query, append));
        CHECK(text.starts_with(R"({"rows":[)"));
        const std::string whole = *kith::query_to_json(*query);
        const std::string count = R"("count":3000)";
        const std::string rows = whole.substr(count.size() + 2, whole.size() - count.size() - 3);
        CHECK((whole == '{' + count + ',' + rows + '}' && text == '{' + rows + ',' + count + '}'));
    }
    SUBCASE("after some rows") {
        CHECK_FALSE(kith::stream_query_json(*query, [&](std::string_view piece) {
            if (text.size() > 1000 && !piece.starts_with(']')) throw std::bad_alloc{};
            text += piece;
        }));
        CHECK(json::parse(text)["error"] == "out of memory");
    }
    SUBCASE("before any") {
        CHECK_FALSE(kith::stream_query_json(*query, append, {.steps = 10}));
        CHECK(text.empty());
    }
}

}  // namespace answers_test
