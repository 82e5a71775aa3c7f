// Systems on several threads, and the commands that they record.
#include <atomic>
#include <cstdint>
#include <thread>

#include "fixture.hpp"
#include "kith/relations/snapshot.hpp"

namespace threads_test {
namespace {

// Runs tasks last first, as threads might, and counts them.
struct Backwards final : kith::Executor {
    std::size_t tasks = 0;

    void run(std::size_t count, kith::FunctionRef<void(std::size_t)> task) override {
        tasks += count;
        while (count != 0) task(--count);
    }
};

// Workers spawn, relate, tag and delete, by rules that depend on ids so that any difference grows.
struct Colony : Simulation {
    explicit Colony(std::size_t threads) : Simulation{threads} {
        for (int i = 0; i < 300; ++i) world.spawn(Position{i}, Health{i % 20 + 1});
        schedule.system<Position, Health>("age").block_rows(64).each([](Entity e, Position& p, Health& h) {
            p.x = (p.x * 31 + static_cast<int>(e.index)) % 1009;
            --h.value;
        });
        schedule.system<const Health>("breed", "Health.value == 10").block_rows(64).each(breed);
        schedule.system<const Position>("mark").block_rows(64).each([](Context& c, Entity e, const Position& p) {
            if (p.x % 16 == 0) c.commands().add<Marked>(e);
            if (p.x % 16 == 1) c.commands().remove<Marked>(e);
        });
        schedule.system("die", "Health.value <= 0").each([](Context& c, Entity e) { c.commands().destroy(e); });
    }

    static void breed(Context& context, Entity parent, const Health& /*health*/) {
        const Entity child = context.commands().spawn(Position{}, Health{15 + static_cast<int>(parent.index % 9)});
        context.commands().relate<Follows>(child, parent);
    }

    // The rows of two queries after each tick, in their order.
    std::vector<std::uint64_t> trace(int ticks) {
        std::vector<std::uint64_t> seen;
        for (int i = 0; i < ticks; ++i) {
            schedule.tick();
            world.query<const Position>().each(
                [&](Entity e, const Position& p) { seen.push_back(e.bits() * 1009 + p.x); });
            world.query<>("(Follows, $who)")->each([&](kith::Row row) { seen.push_back(row.var("who").bits()); });
        }
        return seen;
    }
};

}  // namespace

TEST_CASE("ids and iteration order are the same on 1, 2 and 8 threads, and after a rollback") {
    Colony reference{1};
    const auto first_half = reference.trace(50);
    const auto second_half = reference.trace(50);
    CHECK(reference.world.query<Health>().count() > 128);
    for (const std::size_t threads : {2, 8}) {
        Colony colony{threads};
        CHECK(colony.trace(50) == first_half);
        kith::Snapshot snapshot;
        REQUIRE(snapshot.take(colony.world));
        CHECK(colony.trace(50) == second_half);
        REQUIRE(snapshot.restore(colony.world));
        CHECK(colony.trace(50) == second_half);
        CHECK(colony.world.validate());
    }
}

TEST_CASE_FIXTURE(Simulation, "systems that do not conflict run at once, and so do the blocks of one") {
    world.spawn_many(128, Position{}, Velocity{});
    // Not std::latch, which can miss its wake-up with MinGW's g++ 12.
    std::atomic<int> running = 0;
    const auto wait_for_all_three = [&] {
        ++running;
        while (running < 3) std::this_thread::yield();
    };
    schedule.system<Position, const Velocity>("split").block_rows(64).each_chunk(
        [&](kith::Chunk, std::span<Position> positions, std::span<const Velocity>) {
            positions[0].x = reinterpret_cast<std::uintptr_t>(positions.data()) % 64 == 0 ? 1 : -1;
            wait_for_all_three();
        });
    schedule.system("beside").reads<Velocity>().run([&] { wait_for_all_three(); });
    schedule.tick();
    CHECK(world.query<>("Position.x == 1")->count() == 2);
}

TEST_CASE("commands are played back by system and row, in whatever order the tasks ran") {
    kith::World world;
    Backwards executor;
    kith::Schedule schedule{world, executor};
    std::vector<int> expected;
    for (int i = 0; i < 200; ++i) world.spawn(Position{expected.emplace_back(i)});
    schedule.system<const Position>("rows").block_rows(64).each(
        [](Context& context, const Position& p) { context.commands().spawn(Health{p.x}); });
    schedule.system("once").run([&](Context& context) { context.commands().spawn(Health{expected.emplace_back(-1)}); });
    schedule.tick();
    std::vector<int> spawned;
    world.query<const Health>().each([&](const Health& health) { spawned.push_back(health.value); });
    CHECK(spawned == expected);
    CHECK(executor.tasks == 5);
}

TEST_CASE("a light stage stays on the calling thread until it grows") {
    kith::World world;
    Backwards executor;
    kith::Schedule schedule{world, executor, {.parallel_from_seconds = 1e9}};
    schedule.system<Position>("move").block_rows(64).each([](Position& p) { ++p.x; });
    const Entity first = world.spawn_many(128, Position{}).front();
    schedule.tick();
    schedule.tick();
    CHECK(executor.tasks == 2);
    world.spawn(Position{});
    schedule.tick();
    CHECK(executor.tasks == 5);
    CHECK(world.get<Position>(first)->x == 3);
}

TEST_CASE_FIXTURE(Simulation, "a system sees the commands of those that it is after, and not of its own stage") {
    int beside = 0;
    int after = 0;
    schedule.system("spawn").run([](Context& context) { context.commands().spawn(Marked{}); });
    schedule.system<Marked>("beside").serial().each([&] { ++beside; });
    schedule.system<Marked>("after").after("spawn").serial().each([&] { ++after; });
    schedule.tick();
    CHECK(beside == 0);
    CHECK(after == 1);
}

TEST_CASE_FIXTURE(Simulation, "a main-thread system runs on the thread that ticks") {
    world.spawn_many(500, Position{}, Velocity{});
    int here = 0;
    schedule.system<Velocity>("busy").block_rows(64).each([](Velocity& v) { ++v.x; });
    schedule.system<const Position>("draw").main_thread().block_rows(64).each(
        [&, caller = std::this_thread::get_id()](const Position&) { here += std::this_thread::get_id() == caller; });
    for (int i = 0; i < 10; ++i) schedule.tick();
    CHECK(here == 5000);
}

TEST_CASE_FIXTURE(Simulation, "a query with an order is visited in that order") {
    Entity last = world.spawn(Position{1});
    for (int i = 0; i < 200; ++i) last = world.spawn(Position{}).child_of(last);
    schedule.system<Position, const Position>("depth", "Position, Position(cascade)")
        .block_rows(64)
        .each([](Position& own, const Position& parent) { own.x = parent.x + 1; });
    schedule.tick();
    CHECK(world.get<Position>(last)->x == 201);
}

TEST_CASE_FIXTURE(Simulation, "a refused command is reported with its system, once the tick has ended") {
    const Entity entity = world.spawn();
    schedule.system("loop").run([&](Context& context) { context.commands().relate(entity, kith::ChildOf, entity); });
    schedule.system("later").after("loop").run([&](Context& context) { context.commands().add<Marked>(entity); });
    CHECK(outcome(schedule.try_tick()).starts_with("a command of system 'loop' was refused"));
    CHECK(world.has<Marked>(entity));
}

TEST_CASE_FIXTURE(Simulation, "an exception on a worker reaches the caller, and drops the commands of its stage") {
    for (int i = 0; i < 300; ++i) world.spawn(Position{i});
    bool throws = true;
    schedule.system<const Position>("s").block_rows(64).each([&](Context& context, const Position& p) {
        context.commands().spawn(Marked{});
        if (throws && p.x >= 100) throw std::runtime_error{std::to_string(p.x)};
    });
    CHECK_THROWS_WITH(schedule.tick(), "100");
    throws = false;
    schedule.tick();
    CHECK(world.query<Marked>().count() == 300);
}

}  // namespace threads_test
