// What version 0.2 added to systems and schedules. Every later version must compile and pass it unchanged.
#include <doctest/doctest.h>

#include <kith/all.hpp>
#include <kith/systems/schedule.hpp>
#include <string>
#include <utility>
#include <vector>

namespace v02_systems {

struct Local {
    int x = 0;
};
struct Global {
    int x = 0;
};

using namespace kith;
using Entities = std::vector<Entity>;
using Names = std::vector<std::string>;

// Each system adds a letter to the log.
struct Logged {
    struct Letter {
        void operator()() const { *log += letter; }

        std::string* log;
        char letter;
    };

    Letter letter(char which) { return {&log, which}; }

    World world;
    Schedule schedule{world};
    std::string log;
};

TEST_CASE_FIXTURE(Logged, "0.2: optional orders, and replacing and removing systems") {
    schedule.system("a").after_optional("b").after_optional("absent").run(letter('a'));
    schedule.system("b").run(letter('b'));
    schedule.group("early").before_optional("b").before_optional("absent").add();
    schedule.system("c").in("early").run(letter('c'));
    schedule.system("b").replace().run(letter('B'));
    CHECK(*schedule.running_order() == Names{"c", "b", "a"});
    schedule.tick();
    CHECK(log == "cBa");

    schedule.toggle("early", false);
    const std::vector<ScheduleMember> members = schedule.members();
    REQUIRE(members.size() == 4);
    CHECK((members[2].name == "early" && members[2].group.empty() && members[2].is_group && !members[2].enabled));
    CHECK((members[3].name == "c" && members[3].group == "early" && !members[3].is_group && members[3].enabled));

    schedule.remove("early");
    CHECK((schedule.try_remove("b") && !schedule.try_remove("c") && *schedule.running_order() == Names{"a"}));
}

TEST_CASE_FIXTURE(Logged, "0.2: switches, pauses and single steps") {
    schedule.system("a").run(letter('a'));
    schedule.system("b").after("a").run(letter('b'));
    CHECK((schedule.try_toggle("a", false) && !schedule.try_toggle("absent", false)));
    CHECK((!schedule.enabled("a") && schedule.enabled("b") && !schedule.paused()));
    schedule.tick();
    schedule.pause();
    schedule.tick();
    CHECK((schedule.paused() && log == "b"));
    schedule.step("a");
    CHECK((schedule.try_step("", 0.5) && !schedule.try_step("absent") && log == "bab"));
    schedule.resume();
    schedule.tick();
    CHECK((!schedule.paused() && log == "babb"));
}

TEST_CASE_FIXTURE(Logged, "0.2: intervals") {
    std::vector<double> deltas;
    schedule.system("slow").every(1).run([&](Context& context) { deltas.push_back(context.delta()); });
    for (const double seconds : {0.5, 0.5, 3.5}) schedule.tick(seconds);
    CHECK(deltas == std::vector<double>{1, 3});
}

TEST_CASE_FIXTURE(Logged, "0.2: a profiler's hook") {
    schedule.system("think").run(letter('.'));
    ScheduleHook hook = [&](const ScheduleZone& zone, FunctionRef<void()> work) {
        CHECK((zone.stage == 0 && zone.name == (zone.kind == ScheduleZone::Kind::system ? "think" : "")));
        log += zone.kind == ScheduleZone::Kind::stage ? '[' : '(';
        work();
        log += zone.kind == ScheduleZone::Kind::stage ? ']' : ')';
    };
    schedule.set_hook(std::move(hook));
    schedule.tick();
    CHECK(schedule.try_set_hook({}));
    schedule.tick();
    CHECK(log == "[(.)].");
}

TEST_CASE_FIXTURE(Logged, "0.2: systems over the rows that enter and leave") {
    const Entity ship = world.spawn(Local{3});
    Entities entered;
    Entities left;
    int seen = 0;
    schedule.system<const Local>("in").each_entered([&](WatchRow row) { entered.push_back(row.entity()); });
    schedule.system<const Local>("out").each_left([&](WatchRow row) { left.push_back(row.entity()); });
    CHECK(schedule.system<const Local>("read").try_each_entered(
        [&](Context& context, WatchRow row) { seen += context.get<Local>(row.entity())->x; }));
    CHECK(schedule.system<const Local>("bury").try_each_left(
        [](Context& context, WatchRow row) { context.commands().destroy(row.entity()); }));
    schedule.tick();
    schedule.tick();
    CHECK((entered == Entities{ship} && left.empty() && seen == 3));
    world.remove<Local>(ship);
    schedule.tick();
    CHECK((left == Entities{ship} && !world.alive(ship)));
}

TEST_CASE("0.2: a hierarchy that threads share by level") {
    World world;
    world.component<Global>("Global");
    const Entity moon = world.spawn(Local{1}, Global{}).child_of(world.spawn(Local{10}, Global{}));
    ThreadPool pool{2};
    Schedule schedule{world, pool, {.parallel_from_seconds = 0}};
    schedule.system<const Local, const Global*, Global>("place", "?Global(cascade)")
        .by_level()
        .each([](Context&, const Local& local, const Global* parent, Global& global) {
            global.x = local.x + (parent ? parent->x : 0);
        });
    schedule.tick();
    CHECK(world.get<Global>(moon)->x == 11);
}

}  // namespace v02_systems
