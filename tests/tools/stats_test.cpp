// The memory that the shell's `stats` shows.
#include <nlohmann/json.hpp>

#include "run_kith.hpp"

namespace stats_test {

using namespace kith::test;

TEST_CASE("stats shows the bytes of components, relations and indexes after its counts") {
    const auto replies = lines_of(output_of({"shell", fleet, "--format", "json"}, "index Health.value\nstats\n"));
    const nlohmann::json memory = nlohmann::json::parse(replies.back())["memory"];
    std::size_t reserved = 0;
    for (const char* list : {"components", "relations", "indexes", "other"}) {
        CHECK_FALSE(memory[list].empty());
        for (const nlohmann::json& entry : memory[list]) reserved += entry["reserved"].get<std::size_t>();
    }
    CHECK(memory["reserved"] == reserved);
    CHECK(memory["indexes"][0]["name"] == "Health.value");

    const std::string table = output_of({"shell", fleet}, "stats\n");
    CHECK((table.starts_with("entities") && contains(table, "bytes reserved") && contains(table, "DockedTo")));
}

}  // namespace stats_test
