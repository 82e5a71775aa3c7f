// Changing a schedule that runs: removing, replacing, switching, stepping, intervals and the hook.
#include <algorithm>
#include <limits>
#include <memory>
#include <mutex>
#include <vector>

#include "fixture.hpp"
#include "kith/relations/snapshot.hpp"

namespace control_test {
namespace {

// Its systems all conflict, and each writes its name in the log.
struct Controlled : Simulation {
    std::string log;

    kith::SystemBuilder<> start(const std::string& name) { return std::move(schedule.system(name).writes<Health>()); }
    auto writer(const std::string& text) {
        return [this, text] { log += text; };
    }
    void add(const std::string& name, const char* group = "") { start(name).in(group).run(writer(name)); }
    std::string taken() { return std::exchange(log, {}); }
    std::string tick(double delta = 0) {
        schedule.tick(delta);
        return taken();
    }
};

using Names = std::vector<std::string>;

}  // namespace

TEST_CASE_FIXTURE(Controlled, "a removed system is destroyed at once, and a removed group takes its members") {
    const auto captured = std::make_shared<int>();
    add("a");
    start("b").in("inner").run([this, captured] { log += "b"; });
    schedule.group("inner").in("outer").add();
    schedule.group("outer").add();
    add("c");
    CHECK(tick() == "abc");
    schedule.remove("outer");
    CHECK(captured.use_count() == 1);
    CHECK(schedule.members().size() == 2);
    CHECK(tick() == "ac");
    schedule.remove("a");
    add("a");
    CHECK(tick() == "ca");
    CHECK(outcome(schedule.try_remove("b")) == "the schedule has no system or group 'b'");
    CHECK(!schedule.try_remove(""));
}

TEST_CASE_FIXTURE(Controlled, "an optional order holds while the other is there, and a required one must have it") {
    start("a").after_optional("b").run(writer("a"));
    start("c").before_optional("a").before_optional("nobody").run(writer("c"));
    CHECK(tick() == "ca");
    add("b");
    CHECK(tick() == "bca");
    start("d").after("b").run(writer("d"));
    schedule.remove("b");
    CHECK(outcome(schedule.try_tick()) == "system 'd' is after 'b', which the schedule does not have");
    schedule.remove("d");
    CHECK(tick() == "ca");
}

TEST_CASE_FIXTURE(Controlled, "a replacement has the place and the switch of what it replaces") {
    schedule.group("g").add();
    add("a");
    add("b", "g");
    add("c");
    start("a").replace().run(writer("A"));
    start("d").replace().run(writer("d"));
    CHECK(tick() == "bAcd");
    CHECK(!start("a").replace().block_rows(0).try_run(writer("?")));
    CHECK(outcome(start("g").replace().try_run(writer("?"))) == "the schedule already has a group 'g'");
    schedule.toggle("c", false);
    start("c").replace().run(writer("C"));
    schedule.group("g").replace().fixed_step(1).add();
    CHECK(tick(2) == "bbAd");
}

TEST_CASE_FIXTURE(Controlled, "what is off or paused runs only when it is stepped") {
    schedule.group("g").fixed_step(1).add();
    add("a", "g");
    add("b", "g");
    schedule.system("c").run([this](Context& context) {
        log += "c";
        context.commands().add<Marked>(context.commands().spawn());
    });
    start("never").run_if([] { return false; }).run(writer("!"));
    CHECK(*schedule.running_order() == Names{"a", "b", "c", "never"});

    schedule.toggle("g", false);
    schedule.toggle("b", false);
    CHECK(tick(5.5) == "c");
    CHECK(schedule.step_fraction("g") == 0);
    CHECK((schedule.enabled("a") && !schedule.enabled("g") && !schedule.enabled("nobody")));
    CHECK(!schedule.members()[2].enabled);
    for (const char* name : {"g", "b", "never", "c"}) schedule.step(name);
    CHECK(taken() == "abc");
    CHECK(world.query<const Marked>().count() == 2);

    schedule.toggle("g", true);
    schedule.pause();
    CHECK(tick(1).empty());
    schedule.step("", 1);
    CHECK(taken() == "ac");
    CHECK(!schedule.try_step("nobody"));
    CHECK(!schedule.try_step("c", -1));
    CHECK(!schedule.try_toggle("nobody", true));
}

TEST_CASE_FIXTURE(Controlled, "a running schedule can be switched by an exclusive system, and not otherwise changed") {
    schedule.system("menu").exclusive([this](kith::World&) {
        schedule.toggle("a", false);
        CHECK(!schedule.try_remove("a"));
        CHECK(!schedule.try_step("a"));
        CHECK(!schedule.try_set_hook({}));
    });
    add("a");
    start("b").run([this] { log += schedule.try_toggle("a", true) ? "switched" : "refused"; });
    CHECK(tick() == "refused");
}

TEST_CASE_FIXTURE(Controlled, "an interval runs a system once at most, for the whole intervals that have passed") {
    const auto note = [this](double delta) { log += std::to_string(static_cast<int>(delta)); };
    SUBCASE("a system") {
        schedule.system("slow").every(1).run([note](Context& context) { note(context.delta()); });
    }
    SUBCASE("an exclusive system") {
        schedule.system("slow").every(1).exclusive([note](kith::World&, double delta) { note(delta); });
    }
    SUBCASE("a group") {
        schedule.group("slow").every(1).add();
        schedule.system("member").in("slow").run([note](Context& context) { note(context.delta()); });
    }
    const auto ticks = [&](int count) {
        std::string runs;
        for (int i = 0; i < count; ++i) runs += tick(0.4) + ".";
        return runs;
    };
    CHECK(ticks(4) == "..1..");
    kith::Snapshot snapshot;
    REQUIRE(snapshot.take(world));
    CHECK(ticks(6) == "1...1..1.");
    REQUIRE(snapshot.restore(world));
    CHECK(ticks(6) == "1...1..1.");
    CHECK(tick(3.5) == "3");

    schedule.remove("slow");
    start("slow").every(1).run(writer("new"));
    CHECK(tick(0.5).empty());
    CHECK(tick(0.5) == "new");
}

TEST_CASE_FIXTURE(Controlled, "an interval must be a time") {
    for (const double seconds : {0.0, -1.0, std::numeric_limits<double>::infinity()}) {
        CHECK(outcome(start("a").every(seconds).try_run([] {})) == "system 'a' needs a finite interval above 0");
    }
    CHECK(!schedule.group("g").every(1).fixed_step(1).try_add());
}

TEST_CASE_FIXTURE(Controlled, "the hook is around each stage and system") {
    schedule.group("g").add();
    add("a", "g");
    schedule.system("x").exclusive([this](kith::World&) { log += "x"; });
    schedule.set_hook([this](const kith::ScheduleZone& zone, kith::FunctionRef<void()> work) {
        const bool is_stage = zone.kind == kith::ScheduleZone::Kind::stage;
        log += std::string{zone.name} + (is_stage ? std::to_string(zone.stage) : "") + "(";
        work();
        work();
        log += ")";
    });
    CHECK(tick() == "0(g0(a(a)))1(x(x))");
    schedule.set_hook([](const kith::ScheduleZone&, kith::FunctionRef<void()>) {});
    CHECK(tick() == "ax");
    schedule.set_hook({});
    CHECK(tick() == "ax");
}

TEST_CASE_FIXTURE(Simulation, "the hook is around each block of a split system") {
    world.spawn_many(640, Position{});
    schedule.system<Position>("move").block_rows(64).each([](Position& position) { ++position.x; });
    std::mutex mutex;
    Names zones;
    schedule.set_hook([&](const kith::ScheduleZone& zone, kith::FunctionRef<void()> work) {
        work();
        const std::scoped_lock lock{mutex};
        zones.emplace_back(zone.name);
    });
    schedule.tick();
    CHECK(std::ranges::count(zones, "move") == 10);
    CHECK(zones.size() == 11);
}

}  // namespace control_test
