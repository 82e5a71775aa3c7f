// Systems over the rows that have entered or left a query, and watches on what workers write.
#include <algorithm>
#include <set>

#include "kith/query/watch.hpp"
#include "kith/relations/snapshot.hpp"
#include "systems/fixture.hpp"

namespace watches_test {

using kith::WatchRow;

TEST_CASE("systems run over the rows that entered and left since their last run") {
    Simulation sim;
    const Entity unit = sim.world.spawn(Health{3});
    std::string log;
    sim.schedule.system<Health>("wear").each([](Health& health) { health.value = (health.value + 3) % 4; });
    sim.schedule.system("fall", "Health.value < 2").each_entered([&](Context& context, WatchRow row) {
        log += "fell to " + std::to_string(context.get<Health>(row.entity())->value) + ';';
        context.commands().add<Marked>(row.entity());
    });
    sim.schedule.system("rise", "Health.value < 2").after("fall").each_left([&](WatchRow row) {
        log += row.entity() == unit ? "rose;" : "?";
    });
    for (int tick = 0; tick < 6; ++tick) {
        sim.schedule.tick();
        log += '.';
    }
    CHECK(log == ".fell to 1;..rose;..fell to 1;.");
    CHECK(sim.world.has<Marked>(unit));
}

TEST_CASE("a system over entered rows needs a query, and may write its query's fields") {
    Simulation sim;
    CHECK(outcome(sim.schedule.system("none").try_each_left([](WatchRow) {})).c_str() == Contains("has no query"));
    const Entity unit = sim.world.spawn(Health{0});
    sim.schedule.system<Health>("revive", "Health.value == 0").each_entered([](Context& context, WatchRow row) {
        context.get_mut<Health>(row.entity())->value = 9;
    });
    sim.schedule.tick();
    CHECK(sim.world.get<Health>(unit)->value == 9);
}

TEST_CASE("after a restore, systems over entered rows replay exactly") {
    Simulation sim;
    for (int i = 0; i < 50; ++i) sim.world.spawn(Health{i % 7});
    std::vector<Entity> log;
    sim.schedule.system("fall", "Health.value < 2").each_entered([&](WatchRow row) { log.push_back(row.entity()); });
    sim.schedule.system<Health>("wear").each([](Health& health) { health.value = (health.value + 6) % 7; });
    const auto run = [&] {
        for (int tick = 0; tick < 4; ++tick) sim.schedule.tick();
        return std::exchange(log, {});
    };
    run();
    kith::Snapshot snapshot;
    REQUIRE(snapshot.take(sim.world));
    const std::vector<Entity> first = run();
    REQUIRE(snapshot.restore(sim.world));
    CHECK(first.size() > 20);
    CHECK((run() == first));
}

TEST_CASE("a watch agrees with a scan after workers have written") {
    Simulation sim;
    for (int i = 0; i < 3000; ++i) {
        const Entity unit = sim.world.spawn(Position{i % 11});
        if (i % 5 == 0) sim.world.set(unit, Velocity{i % 3});
    }
    sim.schedule.system<Position, const Velocity>("move").block_rows(64).each(
        [](Position& position, const Velocity& velocity) { position.x = (position.x + velocity.x) % 11; });
    kith::Watch watch{*sim.world.query("Position.x < 3")};
    std::set<Entity> reported;
    for (int tick = 0; tick < 5; ++tick) {
        sim.schedule.tick();
        watch.poll({.entered = [&](WatchRow row) { reported.insert(row.entity()); },
                    .left = [&](WatchRow row) { reported.erase(row.entity()); }});
        std::set<Entity> scanned;
        sim.world.query<const Position>().each([&](Entity entity, const Position& position) {
            if (position.x < 3) scanned.insert(entity);
        });
        CHECK((reported == scanned));
    }
}

}  // namespace watches_test
