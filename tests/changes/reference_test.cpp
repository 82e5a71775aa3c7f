// The reference scenario's random edits, undone, redone, recorded, compared and patched.
#include <doctest/doctest.h>

#include <algorithm>
#include <set>

#include "changes/support.hpp"
#include "kith/relations/scope.hpp"
#include "reference/scenario.hpp"

namespace changes_reference_test {

using namespace changes_support;
using reference::Contents;
using reference::Heard;
using reference::Scenario;

namespace {

// What an undo must bring back.
struct Moment {
    explicit Moment(const Scenario& scenario) : contents{scenario.real.contents()}, file{saved(scenario.real.world)} {
        const World& world = scenario.real.world;
        for (const auto& [entity, node] : contents) {
            labels.push_back(world.label(entity));
            rows.push_back(detail::state_of(world).storage().row_of(entity.index));
        }
    }

    // A delta keeps no order but that of the sources of an `Ordered` target.
    void forget_unsaved_orders() {
        rows.clear();
        for (auto& [entity, node] : contents) {
            for (auto& [relation, targets] : node.targets) std::ranges::sort(targets);
            if (node.ids.contains(Ordered)) continue;
            for (auto& [relation, sources] : node.sources) std::ranges::sort(sources);
        }
    }

    Contents contents;
    std::vector<std::uint64_t> labels;
    std::vector<std::uint32_t> rows;
    std::string file;
};

// A few steps, which end with the C++ types registered and no transaction open.
void edit_a_little(Scenario& scenario) {
    for (std::size_t left = 1 + scenario.editor.below(12); left != 0; --left) REQUIRE(scenario.random_step() == "");
    while (!scenario.editor.settled()) REQUIRE(scenario.random_step() == "");
    while (detail::state_of(scenario.real.world).journal().is_open())
        REQUIRE((scenario.editor.one_in(2) ? scenario.commit() : scenario.roll_back()) == "");
}

// Whoever knew the ids and values of one moment, and follows the events, must know those of the next.
void check_events(const Scenario& scenario, const Contents& before, const Contents& after) {
    const auto values_of = [&](const Contents& contents) {
        std::map<std::pair<Entity, Id>, reference::Value> values;
        for (const auto& [entity, node] : contents) {
            for (const auto& [id, held] : node.ids) values[{entity, id}] = held.value;
        }
        return values;
    };
    auto known = values_of(before);
    for (const Heard& event : scenario.real.heard) {
        const std::pair key{event.entity, event.id};
        REQUIRE(known.contains(key) == (event.trigger != Trigger::add));
        known[key] = event.value;
        if (event.trigger == Trigger::remove) known.erase(key);
    }
    REQUIRE(known == values_of(after));
}

void check_arrival(Scenario& scenario, const Result<>& outcome, const Moment& from, const Moment& expected) {
    REQUIRE(message_of(outcome) == "");
    REQUIRE(message_of(scenario.real.world.validate()) == "");
    Moment reached{scenario};
    if (expected.rows.empty()) reached.forget_unsaved_orders();
    REQUIRE(reference::difference(reached.contents, expected.contents) == "");
    REQUIRE(reached.labels == expected.labels);
    REQUIRE(reached.rows == expected.rows);
    REQUIRE(reached.file == expected.file);
    if (scenario.observed == reference::Observed::everything) check_events(scenario, from.contents, expected.contents);
    scenario.real.heard.clear();
}

// The file that a delta makes of another.
std::string patched(const std::string& file, const Delta& delta) {
    World world;
    delta.reserve_labels(world);
    REQUIRE(from_json(world, file));
    REQUIRE(message_of(delta.apply(world)) == "");
    REQUIRE(message_of(world.validate()) == "");
    return saved(world);
}

Delta in_random_form(Scenario& scenario, const Delta& delta) {
    return scenario.editor.one_in(2) ? through_json(delta) : through_bytes(delta);
}

}  // namespace

TEST_CASE("random edits are undone and redone with the same handles, labels, values and order, and observers hear") {
    for (const unsigned seed : reference::seeds(6)) {
        CAPTURE(seed);
        Scenario scenario{seed};
        edit_a_little(scenario);
        History history{scenario.real.world};
        std::vector<Moment> moments{Moment{scenario}};
        const auto travel = [&](std::size_t back) {
            const Moment& earlier = moments[moments.size() - 1 - back];
            scenario.real.heard.clear();
            check_arrival(scenario, history.undo(back), moments.back(), earlier);
            check_arrival(scenario, history.redo(back), earlier, moments.back());
        };
        while (moments.size() <= 20) {
            edit_a_little(scenario);
            REQUIRE(history.commit());
            moments.emplace_back(scenario);
            travel(1 + scenario.editor.below(std::min<std::size_t>(moments.size() - 1, 3)));
        }
        travel(moments.size() - 1);
        for (std::size_t at = moments.size() - 1; at != 0; --at)
            check_arrival(scenario, history.undo(), moments[at], moments[at - 1]);
        CHECK_FALSE(history.undo());
    }
}

TEST_CASE("random edits, their history and their snapshots survive the release and return of their C++ types") {
    for (const unsigned seed : reference::seeds(4)) {
        CAPTURE(seed);
        Scenario scenario{seed};
        World& world = scenario.real.world;
        PluginScope scope{world, "module"};
        while (!scenario.editor.settled()) {
            const reference::Edit edit = scenario.editor.next();
            const auto step = [&] { REQUIRE(scenario.step(edit) == ""); };
            edit.kind == reference::Edit::register_type ? world.check(scope.record(step)) : step();
        }
        History history{world};
        for (int round = 0; round < 10; ++round) {
            const Moment earlier{scenario};
            edit_a_little(scenario);
            REQUIRE(history.commit());
            const Moment later{scenario};
            scenario.real.heard.clear();
            REQUIRE(message_of(scope.release()) == "");
            REQUIRE_FALSE(world.id<reference::Wordy>());
            check_arrival(scenario, history.undo(), later, earlier);
            world.check(scope.record([&] {
                world.component<reference::Plain>();
                world.component<reference::Wordy>();
            }));
            check_arrival(scenario, history.redo(), earlier, later);
        }
    }
}

TEST_CASE("after a rollback of random edits, new entities get the handles that they would have had") {
    for (const unsigned seed : reference::seeds(4)) {
        CAPTURE(seed);
        Scenario scenario{seed};
        World& world = scenario.real.world;
        for (int times = 0; times < 10; ++times) edit_a_little(scenario);
        Snapshot snapshot;
        REQUIRE(snapshot.take(world));
        const Moment first{scenario};
        History history{world};
        for (int frame = 0; frame < 8; ++frame) {
            for (int edits = 0; edits < 8; ++edits) REQUIRE(scenario.step(scenario.editor.next()) == "");
            REQUIRE(history.commit());
        }
        const Moment last{scenario};
        scenario.real.heard.clear();
        check_arrival(scenario, history.rollback(8), last, first);
        CHECK_FALSE(history.redo());

        // A load that is rolled back has still used up its ids, and so may have made slots skip generations.
        const bool skips = detail::state_of(world).labels().skips_generations();
        const std::vector<Entity> made = world.spawn_many(40);
        REQUIRE(snapshot.restore(world));
        if (!skips) CHECK(world.spawn_many(40) == made);
    }
}

TEST_CASE("the diff of two saves of random edits patches each into the other, alone and joined to the next") {
    for (const unsigned seed : reference::seeds(4)) {
        CAPTURE(seed);
        Scenario scenario{seed};
        const std::string first = saved(scenario.real.world);
        std::string before = first;
        Delta whole;
        for (int round = 0; round < 12; ++round) {
            for (int times = 0; times < 3; ++times) edit_a_little(scenario);
            const std::string after = saved(scenario.real.world);
            const Delta delta = in_random_form(scenario, diff_of_files(before, after));
            REQUIRE(patched(before, delta) == after);
            REQUIRE(patched(after, delta.inverted()) == before);
            whole = unwrapped(whole.then(delta));
            before = after;
        }
        REQUIRE(patched(first, in_random_form(scenario, whole)) == before);
        REQUIRE(patched(before, whole.inverted()) == first);
    }
}

TEST_CASE("a recording of random edits makes the same of a world that was loaded from a save, and takes them back") {
    for (const unsigned seed : reference::seeds(4)) {
        CAPTURE(seed);
        Scenario scenario{seed};
        edit_a_little(scenario);
        Recorder recorder{scenario.real.world};
        Moment first{scenario};
        first.forget_unsaved_orders();
        std::set<Entity> dead;
        std::string before = first.file;
        Delta whole;
        for (int round = 0; round < 20; ++round) {
            const std::vector<Entity> earlier = scenario.real.world.entities();
            edit_a_little(scenario);
            const Delta delta = unwrapped(recorder.take());
            whole = unwrapped(whole.then(delta));
            const std::string after = saved(scenario.real.world);
            // A field that held a dead entity is null in a file, and stays so when a restore brings that back.
            const auto is_alive = [&](Entity entity) { return scenario.real.world.alive(entity); };
            if (std::erase_if(dead, is_alive) == 0) REQUIRE(patched(before, in_random_form(scenario, delta)) == after);
            std::ranges::remove_copy_if(earlier, std::inserter(dead, dead.end()), is_alive);
            before = after;
        }
        const Moment last{scenario};
        scenario.real.heard.clear();
        check_arrival(scenario, whole.inverted().apply(scenario.real.world), last, first);
    }
}

TEST_CASE("a merge of random edits with a side that made none gives the other side") {
    for (const unsigned seed : reference::seeds(4)) {
        CAPTURE(seed);
        Scenario scenario{seed};
        for (int round = 0; round < 6; ++round) {
            const std::string base = saved(scenario.real.world);
            for (int times = 0; times < 5; ++times) edit_a_little(scenario);
            const std::string edited = saved(scenario.real.world);
            REQUIRE(merged(base, base, edited).text() == edited);
            REQUIRE(merged(base, edited, base).text() == edited);
        }
    }
}

}  // namespace changes_reference_test
