// A reader that looks only at what its cursor names must keep a true copy of an id's values.
#include "kith/core/detail/value_cursor.hpp"

#include <doctest/doctest.h>

#include <map>
#include <random>

#include "kith/query/query.hpp"
#include "kith/relations/detail/state.hpp"
#include "kith/relations/snapshot.hpp"
#include "kith/relations/transaction.hpp"

namespace value_cursor_test {

using namespace kith;
using detail::Touched;

struct Level {
    int value = 0;
};
KITH_REFLECT(Level, value);
struct Marked {};

namespace {

using Values = std::map<Touched, int>;

Values scan(const World& world) {
    Values found;
    for (const Entity entity : world.entities()) {
        for (const Id id : world.ids(entity)) {
            if (id.first == world.id<Level>())
                found[{entity.index, id.second.index}] = static_cast<const Level*>(world.get_raw(entity, id))->value;
        }
    }
    return found;
}

struct Mirror {
    explicit Mirror(World& followed)
        : world{followed}, cursor{detail::state_of(followed).follow_values(followed.component<Level>())} {}

    // Returns how many values it was told to look at, or -1 for all.
    int catch_up() {
        if (cursor.is_current()) return 0;
        std::vector<Touched> touched;
        if (!cursor.pull(touched)) {
            values = scan(world);
            return -1;
        }
        const detail::Storage& storage = detail::state_of(world).storage();
        for (const Touched at : touched) {
            values.erase(at);
            if (!storage.entities.occupied(at.entity)) continue;
            if (const void* value = storage.value(at.entity, cursor.id().index, at.target))
                values[at] = static_cast<const Level*>(value)->value;
        }
        return static_cast<int>(touched.size());
    }

    World& world;
    detail::ValueCursor cursor;
    Values values;
};

void edit_at_random(World& world, std::mt19937& random, std::vector<Entity>& units, bool is_shared) {
    Entity& unit = units[random() % units.size()];
    if (!world.alive(unit)) unit = world.spawn();
    const Entity target = world.entity(random() % 2 == 0 ? "A" : "B");
    const Level level{static_cast<int>(random() % 100)};
    const auto raise = [](Level& written) { ++written.value; };
    switch (random() % (is_shared ? 6 : 10)) {
        case 0: return world.set(unit, level);
        case 1: return is_shared ? world.set(unit, level) : world.set(unit, target, level);
        case 2: return world.remove<Level>(unit);
        case 3: return world.destroy(unit);
        case 4: return world.add<Marked>(unit);
        case 5: return world.unrelate<Level>(unit, target);
        case 6:
            if (Level* own = world.get_mut<Level>(unit)) *own = level;
            return;
        case 7: return world.query<Level, Marked>().each(raise);
        case 8: return world.query<Level>("(Level, *)")->each(raise);
        default: return world.query<Level>("Level.value > 50")->each(raise);
    }
}

}  // namespace

TEST_CASE("a value cursor misses no write, in any kind of storage") {
    for (const Entity kind : {Tracked, Sparse, Shared, Partition, CanToggle}) {
        World world;
        world.add(world.component<Level>("Level"), kind);
        world.component<Marked>();
        Mirror mirror{world};
        std::mt19937 random{kind.index};
        std::vector<Entity> units(12);
        Snapshot start;
        world.check(start.take(world));
        for (int step = 0; step < 150; ++step) {
            if (step == 100) {
                world.check(start.restore(world));
                units.assign(units.size(), {});
            }
            edit_at_random(world, random, units, kind == Shared);
            if (step % 7 == 0) {
                const Transaction taken_back{world};
                edit_at_random(world, random, units, kind == Shared);
                mirror.catch_up();
            }
            mirror.catch_up();
            REQUIRE(mirror.values == scan(world));
        }
    }
}

TEST_CASE("a value cursor names only what was written") {
    World world;
    const std::vector<Entity> units = world.spawn_many(3000, Level{});
    Mirror mirror{world};
    CHECK(mirror.catch_up() == -1);
    world.query<const Level>().each([](const Level& /*level*/) {});
    world.add<Marked>(units[5]);
    CHECK(mirror.cursor.is_current());

    for (int frame = 0; frame < 50; ++frame) {
        for (std::size_t i = 0; i < 100; ++i) world.set(units[i * 7], Level{frame});
        CHECK(mirror.catch_up() == 100);
    }
    world.query<Level>().each([](Level& level) { ++level.value; });
    CHECK(mirror.catch_up() == -1);
}

TEST_CASE("a pull inside a loop gets the loop's rows again after it") {
    for (const std::size_t count : {10U, 1500U}) {
        World world;
        world.spawn_many(count, Level{});
        Mirror mirror{world};
        for (int round = 0; round < 3; ++round) {
            world.query<Level>().each([&](Level& level) {
                mirror.catch_up();
                level.value += mirror.cursor.writes().has_open_loop() ? 1 : 0;
            });
            mirror.catch_up();
            CHECK(mirror.values.begin()->second == round + 1);
            CHECK(mirror.values == scan(world));
        }
    }
}

TEST_CASE("writes take their short cut again once the last cursor has ended") {
    World world;
    detail::State& state = detail::state_of(world);
    const Entity id_entity = world.component<Level>();
    const detail::Index id = id_entity.index;
    {
        const Mirror mirror{world};
        CHECK(state.storage().id(id)->marks_writes());
    }
    state.shrink_to_fit();
    CHECK_FALSE(state.storage().id(id)->marks_writes());
}

}  // namespace value_cursor_test
