// What version 0.2 added to the inspector, which not every platform has. The rest is in tests/compatibility. Every
// later version must compile and pass it unchanged.
#include <doctest/doctest.h>
#include <httplib.h>

#include <chrono>
#include <future>
#include <kith/all.hpp>
#include <kith/inspector/inspector.hpp>
#include <kith/systems/schedule.hpp>
#include <nlohmann/json.hpp>
#include <string>

namespace v02_inspector {

using namespace kith;

// The reply to a GET, or with a body to a POST. This thread polls while another asks.
nlohmann::json reply_to(Inspector& inspector, const std::string& route, const std::string& body = {}) {
    auto reply = std::async(std::launch::async, [&, port = inspector.port()] {
        httplib::Client client{"127.0.0.1", port};
        client.set_read_timeout(std::chrono::minutes{2});
        const httplib::Result result = body.empty() ? client.Get(route) : client.Post(route, body, "text/plain");
        return result ? result->body : std::string{};
    });
    while (reply.wait_for(std::chrono::seconds{0}) != std::future_status::ready) inspector.poll(0.001);
    return nlohmann::json::parse(reply.get());
}

TEST_CASE("0.2: an inspector with rules, a schedule and a warning") {
    World world;
    world.entity("Ajax").add(world.entity("Ship"));
    RuleSet rules{world};
    REQUIRE(rules.add("let Afloat = Ship;"));
    Schedule schedule{world};
    schedule.system("think").run([] {});

    Inspector inspector =
        *Inspector::start(world, {.query_seconds = 0, .patience_seconds = 120, .rules = &rules, .schedule = &schedule});
    inspector.set_warning("the level is broken");
    CHECK(reply_to(inspector, "/api/query", "Afloat").at("count") == 1);
    CHECK(reply_to(inspector, "/api/systems").at("systems").at(0).at("name") == "think");
    CHECK(reply_to(inspector, "/api/world").at("warning") == "the level is broken");
}

}  // namespace v02_inspector
