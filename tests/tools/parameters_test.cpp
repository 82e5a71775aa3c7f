// Parameters and edits by query, on the command line and in the shell.
#include "run_kith.hpp"

namespace parameters_test {

using namespace kith::test;

namespace {

Outcome count_with(const std::string& query, const std::string& parameter) {
    return run_kith({"query", fleet, query, "--count", "--param", parameter});
}

}  // namespace

TEST_CASE("a parameter takes a number, a string, an enum or an entity") {
    CHECK(count_with("Health.value < @v", "v=40").out == "2\n");
    CHECK(count_with("Health.value < @v", "@v=3.5e1").out == "1\n");
    CHECK(count_with("Orders.note == @v", R"(v="hunting")").out == "1\n");
    CHECK(count_with("Orders.stance == @v", R"(v="Wary")").out == "3\n");
    CHECK(count_with("(DockedTo, $p), $p == @v", R"(v="Sol.Mars")").out == "2\n");
    CHECK(count_with("Health.value < @v", "v=null").out == "0\n");
}

TEST_CASE("a parameter keeps every digit of an integer") {
    for (const std::string number : {"18446744073709551615", "-9223372036854775807"}) {
        CHECK(output_of({"query", fleet, "Star |> select @v as v", "--param", "v=" + number, "--format", "csv"}) ==
              "v\n" + number + '\n');
    }
}

TEST_CASE("a parameter that is missing or malformed is an error that names it") {
    for (const char* given : {"w=1", "v=", "v=Wary", "v=[1]", "v=1e999", R"(v="text")"}) {
        const Outcome outcome = count_with("Health.value < @v", given);
        CHECK_MESSAGE((outcome.status == 1 && contains(outcome.err, "@v")), outcome.err);
    }
    CHECK(count_with("Ship", "v").status == 2);
    CHECK(contains(count_with("Ship", "v=1").err, "warning: the query has no parameter @v"));
}

TEST_CASE("in the shell a parameter holds until it gets another value") {
    const std::string ask = "Health.value < @v |> count\n";
    const Outcome outcome = run_kith({"shell", fleet, "--param", "v=20"},
                                     ask + "param v 40\n" + ask + "param v oops\nparam v\nparam v! 1\n" + ask);
    CHECK(outcome.out == "result\n     1\n(1 row)\nresult\n     2\n(1 row)\nresult\n     2\n(1 row)\n");
    CHECK(outcome.status == 1);
}

TEST_CASE("kith edit writes the changed world, or after an error nothing") {
    const ScratchFolder folder;
    const std::string out = folder.file("out.json");
    CHECK(run_kith({"edit", fleet, "Ship |> set Health.value = Health.value / 2", out}).status == 1);
    CHECK(run_kith({"edit", fleet, "Ship", out}).status == 1);
    CHECK(run_kith({"query", fleet, "Ship |> delete"}).status == 1);
    CHECK_FALSE(std::filesystem::exists(out));
    CHECK(output_of({"edit", fleet, "(DockedTo, $p) |> set Health.value = @v", out, "--var", "p=Sol.Mars", "--param",
                     "v=7"}) == "(2 rows edited)\n");
    CHECK(output_of({"query", out, "Health.value == 7", "--count"}) == "2\n");
}

TEST_CASE("the shell's edit uses its rules and parameters, and explain applies nothing") {
    const std::string edit = "Hurt, Health.value < @v |> delete\n";
    const Outcome outcome = run_kith({"shell", fleet, "--format", "json"},
                                     "let Hurt = Health.value < Health.max;\nparam v 40\nShip(Fleet.Heron)\nexplain " +
                                         edit + "edit " + edit + "Ship(Fleet.Heron)\n");
    const std::vector<std::string> replies = lines_of(outcome.out);
    REQUIRE(replies.size() == 6);
    CHECK(replies[3].starts_with(R"({"count":2,"steps")"));
    CHECK(replies[4] == R"({"ok":true,"edited":2})");
    CHECK(replies[5].starts_with(R"({"error")"));
    CHECK(contains(outcome.err, "not saved"));
}

}  // namespace parameters_test
