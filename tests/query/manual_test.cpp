// Runs the examples of docs/queries.md and docs/rules.md.
#include <fstream>

#include "query/fleet.hpp"

namespace manual_test {
namespace {

struct Example {
    std::string query;
    Lines rows;
};

// In a `kith` block, a query starts at the margin and each of its rows is indented.
std::vector<Example> examples_of(const std::string& name) {
    std::ifstream page{KITH_SOURCE_DIR "/docs/" + name};
    std::vector<Example> found;
    bool inside = false;
    for (std::string line; std::getline(page, line);) {
        if (line.starts_with("```")) {
            inside = line == "```kith";
        } else if (inside && line.starts_with("    ")) {
            found.back().rows.push_back(line.substr(4));
        } else if (inside && !line.empty()) {
            found.push_back({line, {}});
        }
    }
    return found;
}

}  // namespace

TEST_CASE_FIXTURE(Fleet, "each example of the reference gives the rows shown, also once printed and parsed again") {
    std::vector<Example> all = examples_of("queries.md");
    for (const char* page : {"expressions.md", "rules.md"})
        std::ranges::copy(examples_of(page), std::back_inserter(all));
    REQUIRE(all.size() > 40);
    for (const Example& example : all) {
        INFO(example.query);
        const bool sorted = example.query.find("|> sort") != std::string::npos;
        const auto answer = [&](const std::string& text) { return sorted ? rows(text) : ask(text); };
        CHECK(answer(example.query) == example.rows);
        CHECK(answer(world.query<>(example.query)->text()) == example.rows);
    }
}

}  // namespace manual_test
