// The shell's `watch` and `changes`.
#include "run_kith.hpp"

namespace watch_shell_test {

using namespace kith::test;

namespace {

std::vector<std::string> replies(const std::string& script, const std::string& format = "json") {
    return lines_of(run_kith({"shell", fleet, "--format", format}, script).out);
}

}  // namespace

TEST_CASE("changes gives all rows at first, and prints one that left as it entered") {
    const auto lines = replies(
        "watch hurt Health.value < 20\nchanges hurt\nrename Fleet.Osprey Hawk\nchanges hurt\n"
        "delete Fleet.Hawk\nchanges hurt\n");
    REQUIRE(lines.size() == 6);
    CHECK(lines[0].starts_with(R"({"ok":true,"upkeep":"kept up from the changes)"));
    CHECK(lines[1] == R"({"entered":[{"vars":{"this":"Fleet.Osprey"}}],"left":[]})");
    CHECK(lines[3] == R"({"entered":[],"left":[]})");
    CHECK(lines[5] == R"({"entered":[],"left":[{"vars":{"this":"Fleet.Osprey"}}]})");
}

TEST_CASE("a row that is printed as one that left is no change") {
    const auto lines = replies(
        "watch hurt Health.value < 20\nchanges hurt\ndelete Fleet.Osprey\nnew Fleet.Osprey\n"
        "set Fleet.Osprey Health {\"value\": 1}\nchanges hurt\ndelete Fleet.Osprey\nchanges hurt\n");
    REQUIRE(lines.size() == 8);
    CHECK(lines[5] == R"({"entered":[],"left":[]})");
    CHECK(lines[7] == R"({"entered":[],"left":[{"vars":{"this":"Fleet.Osprey"}}]})");
}

TEST_CASE("the rows of a query with columns are its cells, as JSON or in a table") {
    const std::string script = "watch n Ship |> count as ships\nchanges n\ndelete Fleet.Tern\nchanges n\n";
    CHECK(replies(script).back() == R"({"entered":[{"cells":[7]}],"left":[{"cells":[8]}]})");
    const auto lines = replies(script, "table");
    REQUIRE(lines.size() > 3);
    CHECK(lines[0] == "kept up from the changes");
    CHECK((std::vector(lines.end() - 3, lines.end()) ==
           std::vector<std::string>{"change   ships", "left         8", "entered      7"}));
}

TEST_CASE("a watch needs a name and a query, and a name that is used again starts anew") {
    const auto lines = replies(
        "watch\nwatch w\nwatch w Ship |\nwatch w Health.value < @x\nchanges w\nwatch w Ship |> count\nchanges w\n"
        "watch w Ship |> count\nchanges w more\nchanges w\n");
    REQUIRE(lines.size() == 10);
    for (const std::size_t refused : {0, 1, 2, 3, 4, 8}) CHECK(lines[refused].starts_with(R"({"error")"));
    CHECK(lines[9] == lines[6]);
}

}  // namespace watch_shell_test
