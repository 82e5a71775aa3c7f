// What may be split between threads, and what a running system may touch.
#include "fixture.hpp"

namespace access_test {
namespace {

constexpr auto ignore_position = [](Position&) {};

}  // namespace

TEST_CASE_FIXTURE(Simulation, "a split system whose rows could overlap is refused, and a serial one is not") {
    const char* query = "";
    SUBCASE("through a join") { query = "(Follows, $leader), Position($leader)"; }
    SUBCASE("through up") { query = "Health, Position(up)"; }
    SUBCASE("through several rows for one entity") { query = "Position, (Marked, *)"; }
    SUBCASE("by reading what other rows write") { query = "Position, Position(up)"; }
    const std::string refusal = outcome(schedule.system<Position>("push", query).try_each(ignore_position));
    CHECK(refusal.starts_with("system 'push' cannot be split"));
    CHECK(refusal.find("'Position'") != std::string::npos);
    CHECK(outcome(schedule.system<Position>("push", query).serial().try_each(ignore_position)) == "ok");
}

TEST_CASE_FIXTURE(Simulation, "declared access and mutable functions keep a system from being split") {
    CHECK_FALSE(schedule.system<Position>("a").reads<Position>().try_each(ignore_position));
    CHECK_FALSE(schedule.system<Position>("a").writes<Health>().try_each(ignore_position));
    CHECK_FALSE(schedule.system<Position>("a").try_each([n = 0](Position& p) mutable { p.x = ++n; }));
    CHECK(schedule.system<Position>("a").reads<Health>().try_each(ignore_position));
    CHECK(schedule.system<Position>("b", "(Follows, $leader), Health($leader)").try_each(ignore_position));
}

TEST_CASE_FIXTURE(Simulation, "a trait that makes a system's rows overlap stops the next tick") {
    schedule.system<Position>("chase", "(Follows, $leader)").each(ignore_position);
    schedule.tick();
    world.remove(world.id<Follows>(), kith::Exclusive);
    CHECK(outcome(schedule.try_tick()).starts_with("system 'chase' cannot be split"));
}

TEST_CASE_FIXTURE(Simulation, "a component that becomes Shared stops the ticks of a system that writes it") {
    schedule.system<Position>("move").each(ignore_position);
    schedule.tick();
    world.add(world.id<Position>(), kith::Shared);
    CHECK(outcome(schedule.try_tick()).ends_with("has become Shared, and system 'move' would write it"));
    world.remove(world.id<Position>(), kith::Shared);
    CHECK(schedule.try_tick());
}

TEST_CASE_FIXTURE(Simulation, "a context reads and writes other entities as declared") {
    const Entity leader = world.spawn(Velocity{3}, Health{0});
    for (const Entity follower : world.spawn_many(300, Position{})) world.relate<Follows>(follower, leader);
    schedule.system<Position>("copy").reads<Velocity>().block_rows(64).each(
        [](Context& c, Entity e, Position& p) { p.x = c.get<Velocity>(c.world().target<Follows>(e))->x; });
    schedule.system<const Position>("sum").writes<Health>().serial().each(
        [&](Context& c, const Position& p) { c.get_mut<Health>(leader)->value += p.x; });
    schedule.tick();
    CHECK(world.get<Health>(leader)->value == 900);
}

TEST_CASE_FIXTURE(Simulation, "a system cannot edit the world's structure, unless it is exclusive") {
    schedule.system("spawn").exclusive([](kith::World& edited) { edited.spawn(Health{}); });
    schedule.tick();
    CHECK(world.query<Health>().count() == 1);
    schedule.system("sneak").run([&] { world.spawn(); });
    CHECK_THROWS_WITH(schedule.tick(), Contains("Commands"));
}

TEST_CASE_FIXTURE(Simulation, "a schedule neither ticks nor changes while it runs") {
    std::vector<kith::ErrorCode> codes;
    schedule.system("nest").exclusive([&](kith::World&) {
        codes = {schedule.try_tick().error().code, schedule.group("late").try_add().error().code};
    });
    schedule.tick();
    CHECK(codes == std::vector{kith::ErrorCode::locked, kith::ErrorCode::locked});
}

#ifndef NDEBUG
TEST_CASE_FIXTURE(Simulation, "a debug build catches undeclared access, through a context or a captured world") {
    const Entity other = world.spawn_many(200, Position{}, Velocity{}, Health{}).front();
    const auto check_caught = [&](auto deed, const char* message) {
        schedule.system<Position, const Velocity>("s").block_rows(64).each(
            [deed](Context& context, Position&, const Velocity&) { (void)deed(context); });
        CHECK_THROWS_WITH(schedule.tick(), Contains(message));
        CHECK(world.get_mut<Health>(other));
    };
    SUBCASE("a read") {
        check_caught([&](Context& c) { return c.get<Health>(other); }, "system 's' reads 'Health' without declaring");
    }
    SUBCASE("a write of what is only read") {
        check_caught([&](Context& c) { return c.get_mut<Velocity>(other); }, "writes 'Velocity' without declaring");
    }
    SUBCASE("a read of what other rows write") {
        check_caught([&](Context&) { return world.get<Position>(other); }, "reads 'Position' outside its row");
    }
    SUBCASE("a set") {
        check_caught([&](Context&) { world.set(other, Health{1}); }, "writes 'Health' without declaring");
    }
}
#endif

}  // namespace access_test
