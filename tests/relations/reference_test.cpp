// Random edits, compared with the reference model and with the same edits made through commands.
#include <doctest/doctest.h>

#include "reference/scenario.hpp"

namespace reference_test {

using namespace reference;

namespace {

constexpr int steps = 300;

// A second world that gets the scenario's edits in batches.
class Follower {
public:
    explicit Follower(const Scenario& leader) : leader_{&leader}, own_{leader.observed} {}

    // Call it just before the leader makes the edit.
    void follow(Edit edit) {
        if (edit.kind > Edit::destroy) {
            catch_up();
            apply(own_.world, edit);
            return;
        }

        for (Entity* entity : {&edit.entity, &edit.id.first, &edit.id.second, &edit.value.at}) {
            if (stand_ins_.contains(*entity)) *entity = stand_ins_[*entity];
        }
        latest_stand_in_ = record(commands_, edit, own_.world);
    }

    // Call it just after.
    void note_outcome(const Edit& edit) {
        expected_.insert(expected_.end(), leader_->real.heard.begin(), leader_->real.heard.end());
        if (edit.kind <= Edit::destroy && leader_->accepted) ++accepted_;
        if (edit.kind == Edit::spawn) stand_ins_[leader_->newest] = latest_stand_in_;
    }

    void catch_up() {
        const std::size_t recorded = commands_.size();
        const kith::FlushReport report = *commands_.try_flush(own_.world);
        REQUIRE(own_.world.validate());
        REQUIRE(difference(own_.contents(), leader_->real.contents()) == "");
        REQUIRE(lines(std::exchange(own_.heard, {})) == lines(std::exchange(expected_, {})));
        REQUIRE(report.applied == std::exchange(accepted_, 0));
        REQUIRE(report.applied + report.dropped + report.refused.size() == recorded);
        stand_ins_.clear();
    }

private:
    static std::string lines(const std::vector<Heard>& events) {
        std::string out;
        for (const Heard& event : events) out += text(event) + "\n";
        return out;
    }

    const Scenario* leader_;
    ObservedWorld own_;
    kith::Commands commands_;
    std::map<Entity, Entity> stand_ins_;
    Entity latest_stand_in_;
    std::vector<Heard> expected_;
    std::size_t accepted_ = 0;
};

}  // namespace

TEST_CASE("a world agrees with the reference model, in state and events, after every random edit") {
    std::size_t rollbacks = 0;
    for (const unsigned seed : seeds(12)) {
        CAPTURE(seed);
        Scenario scenario{seed};
        for (int step = 0; step < steps; ++step) REQUIRE(scenario.random_step() == "");
        rollbacks += scenario.rollbacks;
    }
    if (runs_every_seed()) CHECK(rollbacks > 20);
}

TEST_CASE("the random edits include loads and transfers that the model predicts, both accepted and refused") {
    std::set<std::pair<Edit::Kind, bool>> outcomes;
    for (unsigned seed = 100; seed < 120 && outcomes.size() < 6; ++seed) {
        CAPTURE(seed);
        Scenario scenario{seed};
        for (int step = 0; step < steps; ++step) {
            const Edit edit = scenario.editor.next();
            REQUIRE(scenario.step(edit) == "");
            if (edit.kind >= Edit::load && !scenario.unpredicted) outcomes.emplace(edit.kind, scenario.accepted);
        }
    }
    CHECK(outcomes.size() == 6);
}

TEST_CASE("a flush equals the same edits in order, in state and in events") {
    for (const unsigned seed : seeds(6)) {
        CAPTURE(seed);
        Scenario scenario{seed};
        Follower follower{scenario};
        for (int step = 0; step < steps; ++step) {
            const Edit edit = scenario.editor.next();
            follower.follow(edit);
            REQUIRE(scenario.step(edit) == "");
            follower.note_outcome(edit);
            if (scenario.editor.one_in(20)) follower.catch_up();
        }
        follower.catch_up();
    }
}

TEST_CASE("after a restore the same edits give the same ids, events and order of rows") {
    for (const unsigned seed : seeds(3)) {
        CAPTURE(seed);
        Scenario scenario{seed};
        for (int step = 0; step < steps / 2; ++step) REQUIRE(scenario.random_step() == "");
        REQUIRE(scenario.take_snapshot() == "");

        const auto outcome = [&] {
            std::vector<Entities> rows;
            for (const auto& entry : scenario.model.contents) rows.push_back(scenario.real.world.owners(entry.first));
            return std::tuple{scenario.model.contents, scenario.real.heard, rows};
        };
        std::vector<std::pair<Edit, decltype(outcome())>> history;
        for (int step = 0; step < steps / 4; ++step) {
            const Edit edit = scenario.editor.next();
            REQUIRE(scenario.step(edit) == "");
            history.emplace_back(edit, outcome());
        }
        REQUIRE(scenario.restore_snapshot() == "");
        for (const auto& [edit, first_outcome] : history) {
            REQUIRE(scenario.step(edit) == "");
            REQUIRE(outcome() == first_outcome);
        }
    }
}

}  // namespace reference_test
