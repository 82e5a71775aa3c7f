// The order of systems: conflicts, before and after, groups, fixed steps and conditions.
#include <limits>

#include "fixture.hpp"
#include "kith/relations/snapshot.hpp"

namespace order_test {
namespace {

// Its systems all conflict, and each writes its name in the log.
struct Logged : Simulation {
    std::string log;

    template <class Place>
    void add(const std::string& name, Place place) {
        place(schedule.system(name).writes<Health>()).run([this, name] { log += name; });
    }
    void add(const std::string& name) {
        add(name, [](auto& system) -> auto& { return system; });
    }
    void add_in(const std::string& name, const char* group) {
        add(name, [&](auto& system) -> auto& { return system.in(group); });
    }
    void add_after(const std::string& name, const char* other) {
        add(name, [&](auto& system) -> auto& { return system.after(other); });
    }
    std::string tick(double delta = 0) {
        schedule.tick(delta);
        return std::exchange(log, {});
    }
};

}  // namespace

TEST_CASE_FIXTURE(Logged, "systems that conflict run in the order of adding, unless told otherwise") {
    add_after("a", "c");
    add("b");
    add("c");
    CHECK(tick() == "cab");
    add("d", [](auto& system) -> auto& { return system.before("a"); });
    CHECK(tick() == "cdab");
}

TEST_CASE_FIXTURE(Logged, "groups run whole, and an order between their members orders them") {
    schedule.group("late").add();
    schedule.group("inner").in("late").add();
    schedule.group("early").add();
    add_in("a", "inner");
    add_in("b", "late");
    add("c", [](auto& system) -> auto& { return system.in("early").before("a"); });
    add_in("d", "early");
    add("e");
    CHECK(tick() == "cdabe");
}

TEST_CASE_FIXTURE(Logged, "a cycle in the order is an error that names its members, and nothing runs") {
    add("x");
    add_after("a", "c");
    add_after("b", "a");
    add_after("c", "b");
    CHECK(outcome(schedule.try_tick()) == "the order has a cycle: 'a' before 'b' before 'c' before 'a'");
    CHECK(schedule.build().error().code == kith::ErrorCode::cycle);
    CHECK(log.empty());
}

TEST_CASE_FIXTURE(Logged, "an order that makes no sense is refused by name") {
    SUBCASE("an unknown name, until it is added") {
        add_after("a", "b");
        CHECK(outcome(schedule.build()) == "system 'a' is after 'b', which the schedule does not have");
        add("b");
        CHECK(tick() == "ba");
    }
    SUBCASE("a system as a group") {
        add("a");
        add_in("b", "a");
        CHECK(outcome(schedule.build()) == "system 'b' is in system 'a', which is not a group");
    }
    SUBCASE("groups inside each other") {
        schedule.group("g").in("h").add();
        schedule.group("h").in("g").add();
        CHECK(outcome(schedule.build()) == "group 'h' is inside itself");
    }
    SUBCASE("a member after its own group") {
        schedule.group("g").before("a").add();
        add_in("a", "g");
        CHECK(schedule.build().error().code == kith::ErrorCode::cycle);
    }
}

TEST_CASE_FIXTURE(Logged, "a bad declaration is refused, and leaves the schedule as it was") {
    add("a");
    CHECK(outcome(schedule.group("a").try_add()) == "the schedule already has a system 'a'");
    CHECK_FALSE(schedule.system("").try_run([] {}));
    CHECK_FALSE(schedule.system("b").try_each([] {}));
    CHECK_FALSE(schedule.system<Position>("b").try_run([] {}));
    CHECK_FALSE(schedule.system<Position>("b").block_rows(0).try_each([](Position&) {}));
    CHECK_FALSE(schedule.system("b").reads(Entity{}).try_run([] {}));
    CHECK_FALSE(schedule.group("b").fixed_step(0).try_add());
    CHECK_FALSE(schedule.group("b").fixed_step(1, 0).try_add());
    kith::World other;
    CHECK_FALSE(schedule.system("b", other.query<Position>()).try_each([](Position&) {}));
    const kith::Result<> misspelt = schedule.system("b", "Position, Helth").try_each([] {});
    CHECK(misspelt.error().message.starts_with("in the query of system 'b'"));
    CHECK(misspelt.error().position.column == 11);
    CHECK_FALSE(schedule.try_tick(-1));
    CHECK_FALSE(schedule.try_tick(std::numeric_limits<double>::quiet_NaN()));
    CHECK(tick() == "a");
}

TEST_CASE_FIXTURE(Logged, "a fixed-step group runs once for each whole step, up to its limit") {
    schedule.group("physics").fixed_step(0.1, 4).add();
    schedule.system("step").in("physics").run([&](Context& context) { log += context.delta() == 0.1 ? "s" : "?"; });
    CHECK(tick(0.05).empty());
    CHECK(schedule.step_fraction("physics") == doctest::Approx(0.5));
    CHECK(tick(0.05) == "s");
    CHECK(tick(0.3) == "sss");
    CHECK(tick(1e300) == "ssss");
    CHECK(schedule.step_fraction("step") == 0);
}

TEST_CASE_FIXTURE(Logged, "restoring a snapshot rolls back the time that a fixed-step group has left") {
    schedule.group("physics").fixed_step(1).add();
    add_in("s", "physics");
    for (const double head_start : {0.0, 0.25}) {
        if (head_start != 0) tick(head_start);
        kith::Snapshot snapshot;
        REQUIRE(snapshot.take(world));
        tick(0.5);
        REQUIRE(snapshot.restore(world));
        CHECK(schedule.step_fraction("physics") == head_start);
    }
}

TEST_CASE_FIXTURE(Logged, "run conditions skip systems and groups") {
    bool paused = true;
    schedule.group("game").run_if([&] { return !paused; }).add();
    add_in("a", "game");
    add("b", [](auto& system) -> auto& {
        return system.run_if([](const kith::World& seen) { return static_cast<bool>(seen.lookup("Boss")); });
    });
    CHECK(tick().empty());
    paused = false;
    CHECK(tick() == "a");
    world.entity("Boss");
    CHECK(tick() == "ab");

    const std::vector<kith::SystemTime> times = schedule.times();
    REQUIRE(times.size() == 2);
    CHECK(times[0].name == "a");
    CHECK(times[0].runs == 2);
    CHECK(times[1].runs == 1);
    CHECK(times[1].total_seconds == times[1].last_seconds);
}

TEST_CASE_FIXTURE(Simulation, "the DOT graph shows stages, order and conflicts, and keeps names as text") {
    schedule.system<Position>("write").each([](Position&) {});
    schedule.system<const Position>("read").serial().each([](const Position&) {});
    schedule.system<Health>("say \"hi\" \\N &lt;").each([](Health&) {});
    schedule.group("last").after("read").add();
    schedule.system("draw").in("last").main_thread().run([] {});
    CHECK(*schedule.dot() == R"(digraph schedule {
  rankdir=LR;
  node [shape=box];
  n1 [label="write\nstage 1, split"];
  n3 [label="say \"hi\" \\N &amp;lt;\nstage 1, split"];
  n2 [label="read\nstage 2"];
  subgraph cluster_n4 {
    n4 [label="last\nstage 3", shape=folder];
    n5 [label="draw\nstage 1, main thread"];
  }
  n1 -> n2 [style=dashed, label="Position"];
  n2 -> n4;
}
)");
}

}  // namespace order_test
