// The key "instance" on the command line: the warning of `check`, and `--instances`.
#include "run_kith.hpp"

namespace cli_instances_test {

using namespace kith::test;

std::string level(const std::string& records) {
    return world_of(R"({"name": "Armed"}, {"name": "Tank", "tags": ["Prefab", "Armed"]},
                       {"name": "Turret", "parent": "Tank", "tags": "Prefab"},
                       {"name": "Flag", "parent": "Tank", "tags": "Prefab"},)" +
                    records);
}

TEST_CASE("check warns of a plain IsA to a prefab whose parts are missing, and names the key") {
    const Outcome bare =
        run_kith({"check", "-"},
                 level(R"({"name": "a", "pairs": {"IsA": ["Tank"]}}, {"name": "b", "pairs": {"IsA": ["Tank"]}})"));
    CHECK(bare.status == 0);
    CHECK(lines_of(bare.err).size() == 1);
    CHECK(contains(
        bare.err, "'a' has IsA to the prefab 'Tank', but lacks its parts, such as 'Tank.Turret' (and 1 more like it)"));
    CHECK(contains(bare.err, R"("instance": "Tank")"));

    const std::string damaged = level(R"({"name": "a", "instance": "Tank", "without_parts": "Flag"})");
    CHECK(run_kith({"check", "-"}, output_of({"convert", "-"}, damaged)).err == "");
    CHECK(run_kith({"check", "-"}, level(R"({"name": "a", "instance": "Tank", "without_parts": ["Flag", "Turret"]})"))
              .err == "");
}

TEST_CASE("convert and edit write the key only with --instances") {
    const std::string plain = output_of({"convert", "-"}, level(R"({"name": "a", "instance": "Tank"})"));
    CHECK_FALSE(contains(plain, "instance"));
    const std::string small = output_of({"convert", "-", "--instances"}, plain);
    CHECK(contains(small, R"({"name":"a","instance":"Tank"})"));
    CHECK(output_of({"convert", "-"}, small) == plain);
    CHECK(contains(output_of({"edit", "-", "Armed |> remove Armed", "-", "--instances"}, plain),
                   R"("without":["Armed"])"));
}

}  // namespace cli_instances_test
