// Makes each allocation of an edit fail in turn. The world is then as it was, or has told its handler and refuses all.
#include <new>

#include "kith/changes/history.hpp"
#include "kith/relations/transaction.hpp"
#include "out_of_memory/global_heap.hpp"
#include "support/busy_world.hpp"

namespace out_of_memory_test {

using namespace kith;
using global_heap::allocations_left;

namespace {

enum class Outcome { done, threw, broke };

// Runs an action whose allocation of this number fails.
template <class Action>
Outcome attempt(long failing, Action action) {
    Outcome outcome = Outcome::done;
    allocations_left = failing;
    try {
        action();
    } catch (const std::bad_alloc&) {
        outcome = Outcome::threw;
    } catch (const Error& error) {
        outcome = error.code == ErrorCode::limit ? Outcome::broke : Outcome::done;
    }
    allocations_left = -1;
    return outcome;
}

void check_valid(const World& world) {
    const Result<> valid = world.validate();
    REQUIRE_MESSAGE(valid, (valid ? "" : valid.error().message));
}

void check_refuses_all(World& world) {
    Snapshot snapshot;
    CHECK(refusal(world.try_spawn()) == ErrorCode::limit);
    CHECK(refusal(world.validate()) == ErrorCode::limit);
    CHECK(refusal(snapshot.take(world)) == ErrorCode::limit);
    CHECK(refusal(to_json(world)) == ErrorCode::limit);
}

}  // namespace

TEST_CASE("an edit that runs out of memory changes nothing, or leaves a world that refuses further use") {
    int taken_back = 0;
    int broken = 0;
    for (unsigned seed = 1; seed <= 12; ++seed) {
        CAPTURE(seed);
        busy::BusyWorld busy{seed};
        if (seed % 3 == 0) busy.world.observe(Trigger::add, Any, [](const Event&) {});
        std::optional<Transaction> transaction;
        if (seed % 4 == 0) transaction.emplace(busy.world);
        Outcome outcome = Outcome::done;
        for (int edit = 0; edit < 30 && outcome != Outcome::broke; ++edit) {
            CAPTURE(edit);
            busy.world.spawn_many(busy.world.stats().entities < 30 ? 4 : 0);  // so that picking makes none
            const std::string before = busy.text();
            const std::mt19937 random = busy.random();
            outcome = Outcome::threw;
            for (long failing = 8; outcome == Outcome::threw; failing += 1 + failing / 32) {
                CAPTURE(failing);
                busy.random() = random;
                outcome = attempt(failing, [&] { busy.edit(); });
                if (outcome != Outcome::threw) break;
                REQUIRE(busy.text() == before);
                ++taken_back;
            }
            if (outcome != Outcome::broke) check_valid(busy.world);
        }
        if (outcome != Outcome::broke) continue;
        check_refuses_all(busy.world);
        ++broken;
    }
    CHECK(taken_back > 50 * broken);
}

TEST_CASE(
    "a commit or an undo that runs out of memory can be tried again, or leaves a world that refuses further use") {
    int undone = 0;
    for (unsigned seed = 1; seed <= 6; ++seed) {
        CAPTURE(seed);
        busy::BusyWorld busy{seed};
        const std::string before = busy.text();
        History history{busy.world};
        for (int edit = 0; edit < 3; ++edit) busy.edit();
        const std::string after = busy.text();
        const auto until_it_ends = [&](long failing, auto action) {
            Outcome outcome = attempt(failing, action);
            for (; outcome == Outcome::threw; outcome = attempt(failing += 1 + failing / 4, action))
                REQUIRE(busy.text() == after);
            return outcome;
        };
        until_it_ends(0, [&] { busy.world.check(history.commit()); });
        if (until_it_ends(seed % 2 == 0 ? 0 : 100'000, [&] { busy.world.check(history.undo()); }) == Outcome::broke) {
            check_refuses_all(busy.world);
            continue;
        }
        CHECK(busy.text() == before);
        ++undone;
    }
    CHECK(undone >= 3);
}

TEST_CASE("the first use of a type can be tried again") {
    for (long failing = 0;; ++failing) {
        World world;
        const auto spawn = [&] { world.spawn(busy::Note{}, Health{7}, Label{}); };
        if (attempt(failing, spawn) == Outcome::done) break;
        CHECK(world.query<Health>().count() == 0);
        spawn();
        CHECK(world.query<Health, busy::Note>().count() == 1);
        check_valid(world);
    }
}

TEST_CASE("a snapshot that could not be taken is empty, and a restore that fails breaks the world") {
    busy::BusyWorld busy{1};
    Snapshot snapshot;
    for (long failing = 0;; failing += 3) {
        busy.world.check(snapshot.take(busy.world));
        if (attempt(failing, [&] { busy.world.check(snapshot.take(busy.world)); }) == Outcome::done) break;
        CHECK((snapshot.empty() || snapshot.restore(busy.world)));
        check_valid(busy.world);
    }
    int broken = 0;
    for (long failing = 0;; failing += 17) {
        busy::BusyWorld restored{1};
        restored.world.check(snapshot.take(restored.world));
        const Outcome outcome = attempt(failing, [&] { restored.world.check(snapshot.restore(restored.world)); });
        if (outcome == Outcome::done) break;
        outcome == Outcome::broke ? check_refuses_all(restored.world) : check_valid(restored.world);
        broken += outcome == Outcome::broke ? 1 : 0;
    }
    CHECK(broken > 0);
}

}  // namespace out_of_memory_test
