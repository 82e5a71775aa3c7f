// The example world with an inspector. The test's thread polls, as a game's would, while another asks.
#pragma once

#include <doctest/doctest.h>
#include <httplib.h>

#include <functional>
#include <future>
#include <nlohmann/json.hpp>
#include <string>
#include <vector>

#include "kith/inspector/inspector.hpp"
#include "kith/kith.hpp"

namespace inspector_test {

using namespace kith;
using nlohmann::json;

struct Answer {
    int status = 0;
    json body;
    std::string text;
};

inline Answer answer_of(const httplib::Result& result) {
    return result ? Answer{result->status, json::parse(result->body, nullptr, false), result->body} : Answer{};
}

/// One member of each object of an array.
inline json each(const json& objects, const char* member) {
    json members = json::array();
    for (const json& object : objects) members.push_back(object.value(member, json{}));
    return members;
}

struct Served {
    explicit Served(InspectorOptions options = {.query_seconds = 0}) : inspector{*Inspector::start(world, options)} {
        REQUIRE(load_json(world, KITH_SOURCE_DIR "/examples/worlds/fleet.json"));
    }

    [[nodiscard]] httplib::Client client() const {
        constexpr time_t patient_seconds = 120;
        httplib::Client made{"127.0.0.1", inspector.port()};
        made.set_read_timeout(patient_seconds);
        return made;
    }

    Answer ask(const std::function<httplib::Result()>& request) {
        busy_polls = 0;
        auto pending = std::async(std::launch::async, [&] { return answer_of(request()); });
        while (pending.wait_for(std::chrono::seconds{0}) != std::future_status::ready) {
            if (inspector.poll(0.001) == 0) continue;
            ++busy_polls;
            if (after_busy_poll) after_busy_poll();
        }
        return pending.get();
    }
    Answer get(const std::string& route, const httplib::Headers& headers = {}) {
        return ask([&] { return client().Get(route, headers); });
    }
    Answer post(const std::string& route, const std::string& body, const httplib::Headers& headers = {}) {
        return ask([&] { return client().Post(route, headers, body, "text/plain"); });
    }
    Answer edit(const std::string& command, const std::string& settings = {}) {
        return post("/api/edit" + settings, command, authorised());
    }
    [[nodiscard]] httplib::Headers authorised() const { return {{"Authorization", "Bearer " + inspector.token()}}; }

    [[nodiscard]] json value(const std::string& path, const std::string& component) const {
        const Entity id = world.lookup(component);
        return json::parse(value_to_json(world, *world.type(id), world.get_raw(world.lookup(path), id)));
    }

    World world;
    Inspector inspector;
    /// How many polls worked on the last request, and what the game does after each.
    int busy_polls = 0;
    std::function<void()> after_busy_poll;
};

inline constexpr InspectorOptions editable{.allow_edits = true, .query_seconds = 0};

}  // namespace inspector_test
