// The rows of a query, as JSON and as a partial save.
#include "fixtures.hpp"

namespace results_test {

using namespace kith;
using namespace saved;

namespace {

const std::string docks =
    file_of(R"({"name": "Cargo", "fields": [{"name": "tons", "type": "i32"}]}, {"name": "DockedTo"},
    {"name": "Earth", "components": {"Cargo": {"tons": 4}}}, {"id": 9001, "pairs": {"DockedTo": "Earth"}}, {"id": 9002})");

}  // namespace

TEST_CASE("a row gives its variables, and the id, source and value of each field that was found") {
    World world;
    load(world, docks);
    CHECK(*query_to_json(*world.query("(DockedTo, $planet), Cargo($planet), ?Cargo")) ==
          R"x({"count":1,"rows":[{"vars":{"this":"#9001","planet":"Earth"},"fields":[)x"
          R"x({"id":"(DockedTo,Earth)","source":"#9001"},{"id":"Cargo","source":"Earth","value":{"tons":4}}]}]})x");
    CHECK_MENTIONS(*query_to_json(*world.query("(DockedTo, _)")), R"x("id":"(DockedTo,*)")x");
    CHECK(*query_to_json(*world.query("DockedTo")) == R"({"count":0,"rows":[]})");
    CHECK_MENTIONS(*query_to_json(*world.query("Cargo |> sum Cargo.tons")), R"("result":4,"cells":[4]})");
}

TEST_CASE("a query's result can be saved alone") {
    World world;
    load(world, docks);
    World copy;
    load(copy, save(world, {.only = entities_of(*world.query("(DockedTo, $planet)"))}));
    CHECK(value_of(copy, "Earth", "Cargo") == R"({"tons":4})");
    CHECK(copy.lookup("#9001"));
    CHECK_FALSE(copy.lookup("#9002"));
}

}  // namespace results_test
