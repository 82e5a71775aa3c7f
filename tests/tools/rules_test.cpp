// Rules in the shell and from a file.
#include "completion.hpp"
#include "run_kith.hpp"

namespace cli_rules_test {

using namespace kith::test;
using Lines = std::vector<std::string>;

namespace {

const std::string world =
    world_of(R"({"name": "let"}, {"name": "R"}, {"name": "a", "tags": ["let"], "pairs": {"R": "b"}},
    {"name": "b", "pairs": {"R": "c"}}, {"name": "c"})");

struct Files {
    Files() {
        std::ofstream{world_file} << world;
        std::ofstream{rules_file} << "// All that lies ahead.\nlet Far($a, $b) = R($a, $b);\n"
                                     "let Far($a, $c) = Far($a, $b), R($b, $c);\n";
    }

    ScratchFolder folder;
    std::string world_file = folder.file("world.json");
    std::string rules_file = folder.file("far.rules");
};

}  // namespace

TEST_CASE_FIXTURE(Files, "the shell keeps the rules of a line without a query, until they are dropped") {
    const std::string ok = R"({"ok":true})", error = R"({"error")", one = R"({"count":1,)", two = R"({"count":2,)";
    const std::vector<std::pair<std::string, std::string>> script{
        {"let N($x) = R(a, $x); N", one},
        {"N", error},
        {"let N($x) = R(a, $x);", ok},
        {"N", one},
        {"let N($x) = R(b, $x);", ok},
        {"N", two},
        {"let N($x) = Nobody($x);", error},
        {"rules", R"({"rules":["N"],)"},
        {"unlet N", ok},
        {"N", error},
        {"unlet N", error},
        {"let", one},
    };
    std::string input;
    for (const auto& step : script) input += step.first + '\n';
    const Lines output = lines_of(run_kith({"shell", world_file, "--format", "json"}, input).out);
    REQUIRE(output.size() == script.size());
    for (std::size_t i = 0; i < script.size(); ++i) CHECK_MESSAGE(output[i].starts_with(script[i].second), output[i]);
}

TEST_CASE_FIXTURE(Files, "--rules gives a file's rules to each command that takes a query") {
    CHECK(output_of({"query", world_file, "Far(a, $x)", "--rules", rules_file, "--count"}) == "2\n");
    CHECK(contains(output_of({"explain", world_file, "Far(a, $x)", "--rules", rules_file}), "the rule Far"));
    CHECK(contains(output_of({"shell", world_file, "--rules", rules_file}, "Far($x, c)\n"), "(2 rows)"));
}

TEST_CASE_FIXTURE(Files, "an error in a file of rules names the file and the line") {
    std::ofstream{rules_file, std::ios::app} << "let Bad = Nobody;";
    const Outcome outcome = run_kith({"query", world_file, "R(a, b)", "--rules", rules_file});
    CHECK(outcome.status == 1);
    CHECK(contains(outcome.err, "line 4"));
    CHECK(contains(outcome.err, "far.rules': unknown name 'Nobody'"));
    CHECK(run_kith({"query", world_file, "R(a, b)", "--rules", folder.file("none")}).status == 1);
}

TEST_CASE_FIXTURE(Files, "a file of rules may be in UTF-16, as a world file may") {
    std::string bytes = "\xFF\xFE";
    for (const char letter : std::string_view{"let Next($x) = R(a, $x);\r\n"}) bytes += {letter, '\0'};
    std::ofstream{rules_file, std::ios::binary} << bytes;
    CHECK(output_of({"query", world_file, "Next", "--rules", rules_file, "--count"}) == "1\n");

    std::ofstream{rules_file, std::ios::binary} << bytes << 'x';
    CHECK(contains(run_kith({"query", world_file, "Next", "--rules", rules_file}).err, "a broken character"));
}

TEST_CASE_FIXTURE(Files, "a parameter that JSON does not allow as a number is refused with the cause") {
    for (const std::string value : {"x=.5", "x=+5"})
        CHECK(
            contains(run_kith({"query", world_file, "R(a, b), @x > 1", "--param", value}).err, "starts with a digit"));
}

TEST_CASE("Tab completes the name of a rule") {
    const kith::World empty;
    CHECK(kith::cli::complete(empty, "Ship, !Hu", {{"Hurt", "`two words`"}}).replacement == "Hurt");
    CHECK(kith::cli::complete(empty, "Ship, tw", {{"Hurt", "`two words`"}}).replacement == "`two words`");
}

}  // namespace cli_rules_test
