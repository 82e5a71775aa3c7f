// Each kind of storage, together with queries, observers, prefabs, commands, snapshots, files and threads.
#include <algorithm>
#include <mutex>

#include "fixture.hpp"
#include "kith/kith.hpp"
#include "kith/relations/snapshot.hpp"

struct Path {
    kith::Buffer<Entity, 2> stops;
};
KITH_REFLECT(Path, stops);

namespace storage_kinds_test {
namespace {

struct Lock {
    std::mutex mutex;
    int uses = 0;
};

// 300 entities with a Position of their number. Every third has a Health of 0 to 3, and each follows one of the first
// two.
struct Crowd : Simulation {
    std::vector<Entity> all;

    explicit Crowd(Entity health_trait = {}, Entity follows_trait = {}) {
        if (health_trait) world.add(world.id<Health>(), health_trait);
        if (follows_trait) world.add(world.id<Follows>(), follows_trait);
        for (int i = 0; i < 300; ++i) {
            all.push_back(world.spawn(Position{i}));
            if (i % 3 == 0) world.set(all[i], Health{i % 4});
        }
        for (int i = 2; i < 300; ++i) world.relate<Follows>(all[i], all[i % 2]);
    }

    std::size_t count(const char* text) { return world.query<>(text)->count(); }
};

// Runs a test on a crowd of each kind.
template <class Test>
void for_each_kind(Test test) {
    using namespace kith;
    for (const Entity trait : {Entity{}, Sparse, CanToggle, Shared, Cleanup, Tracked, Partition}) {
        Crowd crowd{trait == Partition ? Entity{} : trait, trait == Partition ? trait : Entity{}};
        INFO("kind: ", crowd.world.path(trait));
        test(crowd);
        CHECK(outcome(crowd.world.validate()) == "ok");
    }
}

}  // namespace

TEST_CASE("every kind of storage answers queries alike") {
    for_each_kind([](Crowd& crowd) {
        crowd.world.relate(crowd.all[1], kith::ChildOf, crowd.all[3]);
        CHECK(crowd.count("Position, Health") == 100);
        CHECK(crowd.count("Position, !Health") == 200);
        CHECK(crowd.count("Position, ?Health") == 300);
        CHECK(crowd.count("Position, Health || Velocity") == 100);
        CHECK(crowd.count("Health.value == 3") == 25);
        CHECK(crowd.count("(Follows, $leader), Health($leader)") == 149);
        CHECK(crowd.count("Health, (Follows, $leader), Position.x($leader) == 1") == 50);
        CHECK(crowd.world.query<>("Position, Health(up)")->first() == crowd.all[1]);
        CHECK(crowd.world.query<>("Health, Position |> sort Health.value desc, Position.x")->first() == crowd.all[3]);
        int sum = 0;
        crowd.world.query<const Position, const Health*>().each(
            [&](const Position& p, const Health* health) { sum += health && health->value == p.x % 4; });
        CHECK(sum == 100);
    });
}

TEST_CASE("every kind of storage is read by split systems, edited by their commands, and observed") {
    for_each_kind([](Crowd& crowd) {
        int added = 0;
        int removed = 0;
        auto& world = crowd.world;
        const auto adding =
            world.observe<Health>(kith::Trigger::add, [&](const kith::Event&, const Health& h) { added += h.value; });
        const auto removing = world.observe<Health>(kith::Trigger::remove, [&](const kith::Event&) { ++removed; });
        crowd.schedule.system<Position, const Health*>("swap").block_rows(64).each(
            [&](Context& context, Entity entity, Position& position, const Health* health) {
                position.x = health ? health->value : -1;
                health ? context.commands().remove<Health>(entity) : context.commands().set(entity, Health{7});
                context.commands().relate<Follows>(entity, crowd.all[5]);
            });
        crowd.schedule.tick();
        CHECK(added == 1400);
        CHECK(removed == 100);
        CHECK(crowd.count("Position.x == -1, Health.value == 7, (Follows, $x), Position.x($x) == -1") == 200);
        CHECK(crowd.count("Position.x == 3, !Health") == 25);
        world.unobserve(adding);
        world.unobserve(removing);
    });
}

TEST_CASE("every kind of storage but Shared is written by split systems") {
    for_each_kind([](Crowd& crowd) {
        const auto added =
            crowd.schedule.system<Health>("heal", "Position").block_rows(64).try_each([](Health& h) { h.value += 10; });
        crowd.schedule.tick();
        const bool shared = crowd.world.has(crowd.world.id<Health>(), kith::Shared);
        CHECK(static_cast<bool>(added) == !shared);
        CHECK(crowd.count("Health.value == 13") == (shared ? 0 : 25));
    });
}

TEST_CASE("every kind of storage but Cleanup is copied from a prefab") {
    for_each_kind([](Crowd& crowd) {
        const Entity orc = crowd.world.prefab("Orc").set(Health{50}).relate<Follows>(crowd.all[9]);
        crowd.schedule.system("spawn").run(
            [&](Context& c) { c.commands().relate(c.commands().spawn(), kith::IsA, orc); });
        crowd.schedule.tick();
        CHECK(crowd.count("Health.value == 50") == (crowd.world.has(crowd.world.id<Health>(), kith::Cleanup) ? 0 : 1));
        CHECK(crowd.count("(Follows, $x), Position.x($x) == 9") == 1);
    });
}

TEST_CASE("every kind of storage comes back from a snapshot and from a file") {
    for_each_kind([](Crowd& crowd) {
        if (crowd.world.has(crowd.world.id<Health>(), kith::CanToggle)) crowd.world.toggle<Health>(crowd.all[3], false);
        crowd.world.destroy(crowd.all[6]);
        const std::size_t healthy = crowd.count("Health");
        const std::string saved = *kith::to_json(crowd.world);
        kith::Snapshot snapshot;
        REQUIRE(snapshot.take(crowd.world));
        for (int i = 10; i < 200; ++i) crowd.world.set(crowd.all[i], Health{i});
        crowd.world.destroy(crowd.all[0]);
        REQUIRE(snapshot.restore(crowd.world));
        CHECK(*kith::to_json(crowd.world) == saved);

        Simulation loaded{1};
        REQUIRE(outcome(kith::from_json(loaded.world, saved)) == "ok");
        CHECK(loaded.world.query<const Health>().count() == healthy);
        CHECK(*kith::to_json(loaded.world) == saved);
    });
}

TEST_CASE_FIXTURE(Simulation, "a sparse value keeps its address, and an immovable one is sparse") {
    const Entity first = world.spawn().emplace<Lock>();
    const Lock* address = world.get<Lock>(first);
    for (const Entity entity : world.spawn_many(300, Position{})) world.emplace<Lock>(entity);
    schedule.system<Lock>("use").block_rows(64).each([](Context& context, Entity entity, Lock& lock) {
        ++lock.uses;
        context.commands().add<Marked>(entity);
    });
    schedule.tick();
    CHECK(world.get<Lock>(first) == address);
    CHECK(address->uses == 1);
    CHECK(world.query<const Lock, Marked>().count() == 301);
}

TEST_CASE("systems skip a component that is toggled off, which keeps its value") {
    Crowd crowd{kith::CanToggle};
    crowd.schedule.system<Health>("drain").block_rows(64).each([](Context& context, Entity entity, Health& health) {
        if (--health.value < 0) context.commands().toggle<Health>(entity, false);
    });
    for (const std::size_t left : {75, 50, 25, 0, 0}) {
        crowd.schedule.tick();
        CHECK(crowd.count("Health") == left);
    }
    CHECK(crowd.world.get<Health>(crowd.all[3])->value == -1);
}

TEST_CASE("equal shared values come as one batch") {
    Crowd crowd{kith::Shared};
    std::vector<std::size_t> batches;
    crowd.schedule.system<const Position, const Health>("draw").main_thread().each_chunk(
        [&](kith::Chunk, std::span<const Position> positions, std::span<const Health> shared) {
            batches.insert(batches.end(), {positions.size(), shared.size()});
        });
    crowd.schedule.tick();
    CHECK(batches == std::vector<std::size_t>{25, 1, 25, 1, 25, 1, 25, 1});
}

TEST_CASE("the sources of one target of a partition come as one batch") {
    Crowd crowd{{}, kith::Partition};
    auto followers = *crowd.world.query<const Position>("!Health, (Follows, $leader)");
    followers.bind("leader", crowd.all[1]);
    std::vector<std::size_t> batches;
    crowd.schedule.system("draw", std::move(followers))
        .serial()
        .each_chunk([&](kith::Chunk chunk, std::span<const Position>) { batches.push_back(chunk.size()); });
    crowd.schedule.tick();
    CHECK(batches == std::vector<std::size_t>{99});
}

TEST_CASE("a destroyed entity lingers with its cleanup components until a system removes them") {
    Crowd crowd{kith::Cleanup};
    int released = 0;
    crowd.schedule.system("kill", "Position.x < 30").each([](Context& c, Entity e) { c.commands().destroy(e); });
    crowd.schedule.system<const Health>("release", "Destroyed")
        .after("kill")
        .main_thread()
        .each([&](Context& context, Entity entity, const Health&) {
            released += !context.world().has<Position>(entity);
            context.commands().remove<Health>(entity);
        });
    crowd.schedule.tick();
    CHECK(released == 10);
    CHECK(std::ranges::count_if(crowd.all, [&](Entity entity) { return crowd.world.alive(entity); }) == 270);
}

TEST_CASE("buffers grow in split systems, and their entities survive prefabs, commands, snapshots and files") {
    Crowd crowd;
    const Entity walker = crowd.world.prefab("Walker").set(Path{{crowd.all[7]}});
    for (const Entity entity : crowd.all) crowd.world.relate(entity, kith::IsA, walker);
    crowd.schedule.system<Path>("walk").block_rows(64).each([](Entity e, Path& path) { path.stops.push_back(e); });
    kith::Snapshot snapshot;
    for (int i = 0; i < 3; ++i) crowd.schedule.tick();
    REQUIRE(snapshot.take(crowd.world));
    crowd.schedule.tick();
    REQUIRE(snapshot.restore(crowd.world));

    kith::Commands commands;
    const Entity goal = commands.spawn(Position{-5});
    commands.set(crowd.all[0], Path{{goal, goal, goal}});
    commands.flush(crowd.world);

    Simulation loaded{1};
    loaded.world.component<Path>();
    REQUIRE(outcome(kith::from_json(loaded.world, *kith::to_json(crowd.world))) == "ok");
    int right = 0;
    loaded.world.query<const Position, const Path>().each([&](const Position& position, const Path& path) {
        const int last = loaded.world.get<Position>(path.stops.back())->x;
        right += position.x == 0 ? last == -5 : path.stops.size() == 4 && last == position.x;
    });
    CHECK(right == 300);
}

TEST_CASE("a system that asks for changes sees what others wrote, and all after a restore") {
    for (const Entity trait : {Entity{}, kith::Tracked}) {
        Crowd crowd{trait};
        std::size_t changed = 0;
        std::size_t added = 0;
        crowd.schedule.system<const Health>("read").block_rows(64).each([](const Health&) {});
        crowd.schedule.system<Health>("hurt", "Marked").each([](Health& health) { --health.value; });
        crowd.schedule.system<const Health>("changed", "changed|Health").serial().each([&](const Health&) {
            ++changed;
        });
        crowd.schedule.system("added", "added|Health").serial().each([&] { ++added; });
        const auto tick = [&] {
            changed = added = 0;
            crowd.schedule.tick();
            return std::pair{changed, added};
        };
        using Counts = std::pair<std::size_t, std::size_t>;
        CHECK(tick() == Counts{100, 100});
        CHECK(tick() == Counts{0, 0});
        crowd.world.get_mut<Health>(crowd.all[0])->value = 9;
        CHECK(tick() == Counts{trait ? 1 : 64, 0});
        const Entity newcomer = crowd.world.spawn(Health{}, Marked{});
        CHECK(tick() == Counts{1, 1});
        CHECK(tick() == Counts{1, 0});
        crowd.world.destroy(newcomer);

        kith::Snapshot snapshot;
        REQUIRE(snapshot.take(crowd.world));
        REQUIRE(snapshot.restore(crowd.world));
        CHECK(tick().first == 100);
    }
}

}  // namespace storage_kinds_test
