// What goes through a world's allocator, what the statistics say of it, and what happens when it fails.
#include <new>
#include <optional>

#include "kith/query/memory_stats.hpp"
#include "kith/query/spatial_index.hpp"
#include "kith/query/value_index.hpp"
#include "kith/serialization/binary.hpp"
#include "out_of_memory/counting_allocator.hpp"
#include "support/busy_world.hpp"

namespace allocator_test {

using namespace kith;

struct alignas(256) Wide {
    int value = 0;
};
struct Paint {
    int colour = 0;
};
KITH_REFLECT(Wide, value);
KITH_REFLECT(Paint, colour);

namespace {

void register_types(World& world) {
    world.component<Position>();
    world.component<Health>().add(CanToggle);
    world.component<Aim>().add(Sparse);
    world.component<Paint>().add(Shared);
    world.component<Wide>();
    world.component<Likes>();
    world.component<Cargo>();
}

Entity define_heat(World& world) { return world.check(world.define("Heat", {.fields = {{"value", Primitive::f64}}})); }

// Every kind of storage, short and long names, a hub and many tables. No value owns memory of its own.
void populate(World& world, int count) {
    register_types(world);
    const Entity heat = define_heat(world);
    const Entity zone = world.entity("Zone").add(Partition);
    Entities made{world.entity("Hub")};
    made.reserve(count + 1);
    for (int i = 1; i <= count; ++i) {
        const Entity entity = world.spawn(Position{static_cast<float>(i % 97), static_cast<float>(i % 89)}, Health{i});
        world.set_name(entity, (i % 2 == 0 ? "n" : "a name that is too long to be kept in place ") + std::to_string(i));
        world.relate(entity, ChildOf, made[i / 8]);
        world.relate<Likes>(entity, made[0]);
        world.add(entity, heat);
        if (i % 3 == 0) world.set(entity, made[i / 2], Cargo{i});
        if (i % 4 == 0) world.set(entity, Aim{made[0]});
        if (i % 5 == 0) world.set(entity, Paint{i % 4});
        if (i % 7 == 0) world.relate(entity, zone, made[i % 5]);
        if (i % 50 == 0) world.set(entity, Wide{i});
        made.push_back(entity);
    }
}

const IdMemory& entry_of(const std::vector<IdMemory>& list, Entity id) {
    const auto found = std::ranges::find(list, id, &IdMemory::id);
    REQUIRE(found != list.end());
    return *found;
}

// Whether the action ran out of memory.
template <class Action>
bool runs_out(CountingAllocator& allocator, long failing, Action action) {
    allocator.allocations_left = failing;
    bool has_thrown = false;
    try {
        action();
    } catch (const std::bad_alloc&) {
        has_thrown = true;
    }
    allocator.allocations_left = -1;
    return has_thrown;
}

}  // namespace

TEST_CASE("nearly all of a large world goes through its allocator, as its statistics say, and all comes back") {
    CountingAllocator allocator;
    const std::size_t heap_before = global_heap::live_bytes;
    {
        World world{allocator};
        populate(world, 12'000);
        const ValueIndex by_health{world, &Health::value};
        const SpatialIndex by_place{world, "Position"};
        const auto changed = world.check(world.query<Health>("changed|Health"));
        changed.each([](Health& health) { ++health.value; });
        for (const Entity child : world.children(world.lookup("Hub")).to_vector())
            world.get_mut<Position>(child)->x = 3;
        CHECK(by_health.count(2) == 1);

        const std::size_t on_heap = global_heap::live_bytes - heap_before;
        CAPTURE(on_heap);
        CHECK(on_heap < allocator.live_bytes / 25);
        const MemoryStats stats = memory_stats(world);
        CHECK(stats.total.reserved <= allocator.live_bytes);
        CHECK(stats.total.reserved >= allocator.live_bytes - 1024);
        CHECK((stats.total.used > stats.total.reserved / 4 && stats.total.used < stats.total.reserved));
        world.query<const Wide>().each(
            [](const Wide& wide) { CHECK(reinterpret_cast<std::uintptr_t>(&wide) % 256 == 0); });

        const std::size_t peak = allocator.live_bytes;
        world.destroy(world.lookup("Hub"));
        world.check(shrink_to_fit(world));
        CHECK((by_health.size() == 0 && by_place.size() == 0));
        CHECK(allocator.live_bytes < peak / 8);
    }
    CHECK(allocator.has_all_back());
}

TEST_CASE("statistics give the bytes of each component, relation and index") {
    World world;
    populate(world, 700);
    const ValueIndex by_health{world, &Health::value};
    const SpatialIndex by_place{world, "Position"};
    const MemoryStats stats = memory_stats(world);

    const IdMemory& positions = entry_of(stats.components, world.id<Position>());
    CHECK((positions.count == 700 && positions.bytes.used == 700 * sizeof(Position)));
    CHECK(entry_of(stats.components, world.id<Aim>()).bytes.used > 175 * sizeof(Aim));
    CHECK(entry_of(stats.components, world.id<Paint>()).count == 140);
    CHECK(entry_of(stats.relations, world.id<Cargo>()).count == 233);
    CHECK(entry_of(stats.relations, world.id<Likes>()).bytes.used > 700 * 2 * sizeof(detail::Index));
    for (const auto* list : {&stats.components, &stats.relations}) {
        CHECK(
            std::ranges::is_sorted(*list, std::greater{}, [](const IdMemory& entry) { return entry.bytes.reserved; }));
        CHECK(
            std::ranges::all_of(*list, [](const IdMemory& entry) { return entry.bytes.used <= entry.bytes.reserved; }));
    }
    REQUIRE(stats.indexes.size() == 2);
    CHECK(
        (stats.indexes[0].field == "value" && !stats.indexes[0].is_spatial && stats.indexes[0].bytes.used > 700 * 16));
    CHECK((stats.indexes[1].component == world.id<Position>() && stats.indexes[1].is_spatial));
    CHECK(memory_stats(World{}).components.empty());
    CHECK(memory_stats(World{}).relations.empty());
}

TEST_CASE("a load of either format, a restore and a transfer use the allocator of the world that they fill") {
    World original;
    populate(original, 400);
    const auto binary = original.check(to_binary(original));
    const std::string as_text{reinterpret_cast<const char*>(binary.data()), binary.size()};
    for (const std::string& file : {original.check(to_json(original)), as_text}) {
        CountingAllocator first;
        CountingAllocator second;
        const auto is_all_from = [](const World& world, const CountingAllocator& allocator) {
            return memory_stats(world).total.reserved == allocator.live_bytes;
        };
        {
            World distant{second};
            register_types(distant);
            define_heat(distant);
            distant.entity("Zone");
            {
                World loaded{first};
                register_types(loaded);
                loaded.check(from_bytes(loaded, file));
                CHECK(is_all_from(loaded, first));
                // A binary file keeps its handles only if it goes in by columns, which the world takes over.
                CHECK((file != as_text || loaded.entities() == original.entities()));
                {
                    Snapshot snapshot;
                    loaded.check(snapshot.take(loaded));
                    loaded.destroy(loaded.lookup("Hub"));
                    loaded.check(shrink_to_fit(loaded));
                    loaded.check(snapshot.restore(loaded));
                }
                CHECK(is_all_from(loaded, first));
                loaded.check(transfer(loaded, loaded.lookup("Hub"), distant));
            }
            CHECK(first.has_all_back());
            CHECK(is_all_from(distant, second));
            CHECK(distant.query("Position")->count() == 400);
            CHECK(distant.validate());
        }
        CHECK(second.has_all_back());
    }
}

TEST_CASE("a snapshot and an index that outlive their world give their memory back to its allocator") {
    CountingAllocator allocator;
    Snapshot snapshot;
    std::optional<ValueIndex> by_text;
    {
        World world{allocator};
        populate(world, 100);
        world.spawn(Label{"a text that is too long to be kept in place"});
        by_text.emplace(world, &Label::text);
        world.check(snapshot.take(world));
    }
    by_text.reset();
    CHECK(allocator.live_bytes > 100 * sizeof(Position));
    const World other;
    other.check(snapshot.take(other));
    CHECK(allocator.has_all_back());
}

TEST_CASE("a world with an allocator acts as one without, and an edit for which it has no memory changes nothing") {
    int taken_back = 0;
    for (unsigned seed = 1; seed <= 4; ++seed) {
        CAPTURE(seed);
        CountingAllocator allocator;
        try {
            busy::BusyWorld busy{seed, &allocator};
            REQUIRE(busy.text() == busy::BusyWorld{seed}.text());
            for (int edit = 0; edit < 40; ++edit) {
                busy.world.spawn_many(busy.world.stats().entities < 30 ? 4 : 0);  // so that picking makes none
                const std::string before = busy.text();
                const std::mt19937 random = busy.random();
                for (long failing = 0; runs_out(allocator, failing, [&] { busy.edit(); }); ++failing, ++taken_back) {
                    REQUIRE(busy.text() == before);
                    busy.random() = random;
                }
            }
            CHECK(busy.world.validate());
        } catch (const Error& error) {
            CHECK(error.code == ErrorCode::limit);  // an edit that cannot be taken back has broken the world
        }
        CHECK(allocator.has_all_back());
    }
    CHECK(taken_back > 100);
}

TEST_CASE("a world, a snapshot or an index that cannot be made leaks nothing, and can be tried again") {
    CountingAllocator allocator;
    for (long failing = 0; runs_out(allocator, failing, [&] { const World world{allocator}; }); ++failing)
        CHECK(allocator.has_all_back());
    {
        World world{allocator};
        populate(world, 30);
        Snapshot snapshot;
        for (long failing = 0; runs_out(allocator, failing, [&] { world.check(snapshot.take(world)); }); failing += 3)
            CHECK(snapshot.empty());
        const auto look_up = [&] {
            const std::size_t found =
                ValueIndex{world, &Health::value}.count(7) + SpatialIndex{world, "Position"}.size();
            CHECK(found == 31);
        };
        long failing = 0;
        while (runs_out(allocator, failing, look_up)) ++failing;
        CHECK(failing > 10);
    }
    CHECK(allocator.has_all_back());
}

}  // namespace allocator_test
