// `kith rollup`.
#include "run_kith.hpp"

namespace rollup_test {

using namespace kith::test;

const std::string cart = KITH_SOURCE_DIR "/examples/worlds/cart.json";

TEST_CASE("rollup gives a bill of materials, in either direction") {
    CHECK(output_of({"rollup", cart, "Takes", "Cart", "count"}) ==
          "entity  count\nBolt       14\nPlank       6\nSpoke      32\nWheel       4\n");
    CHECK(output_of({"rollup", cart, "Takes", "Bolt", "count", "--direction", "down", "--format", "json"}) ==
          R"({"totals":[{"path":"Cart","total":14},{"path":"Wheel","total":3}]})"
          "\n");
    CHECK(output_of({"shell", cart, "--format", "json"}, "rollup Takes Spoke count\n") == "{\"totals\":[]}\n");
}

TEST_CASE("rollup refuses a cycle on the way") {
    const auto outcome = run_kith({"rollup", fleet, "Route", "Sol.Earth", "days"});
    CHECK(outcome.status == 1);
    CHECK(outcome.err.find("has a cycle among") != std::string::npos);
}

}  // namespace rollup_test
