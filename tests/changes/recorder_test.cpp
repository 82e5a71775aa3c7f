// What a recorder hears of, and what it makes of that.
#include "changes/components.hpp"
#include "changes/support.hpp"
#include "kith/relations/transaction.hpp"
#include "kith/systems/executor.hpp"
#include "kith/systems/schedule.hpp"

namespace recorder_test {

using namespace changes_support;

TEST_CASE("a recording is the net change, down to the field") {
    World world;
    world.component<Unit>("Unit");
    const Entity wasp = world.entity("Wasp").set(Unit{});
    const Entity hurt = world.entity("Hurt");
    Recorder recorder{world};

    world.set(wasp, Unit{.health = 60});
    world.get_mut<Unit>(wasp)->at.y = 2;
    world.add(wasp, hurt);
    world.remove(wasp, hurt);
    world.destroy(world.spawn(Unit{}));
    world.set_name(wasp, "Hornet");
    CHECK(lines_of(unwrapped(recorder.take())) ==
          "Hornet|path|Wasp|Hornet\nHornet|Unit.at.y|0|2\nHornet|Unit.health|100|60\n");

    world.set(wasp, *world.get<Unit>(wasp));
    world.get_mut<Unit>(wasp);
    {
        const Transaction taken_back{world};
        world.destroy(wasp);
        CHECK(mentions(message_of(recorder.take()), "transaction"));
    }
    CHECK(unwrapped(recorder.take()).empty());
}

TEST_CASE("what loops write is found in every kind of storage, frame after frame") {
    for (const Entity trait : {Inheritable, Sparse, Tracked, CanToggle, Partition}) {
        for (const bool as_pair : {false, true}) {
            CAPTURE(trait.index);
            CAPTURE(as_pair);
            World world;
            world.component<Point>("Point").add(trait);
            const Entity goal = world.entity("Goal");
            const Id id = as_pair ? Id{world.id<Point>(), goal} : Id{world.id<Point>()};
            std::vector<Entity> units;
            units.reserve(200);
            for (int i = 0; i < 200; ++i) units.push_back(unwrapped(world.try_spawn({&id, 1})));
            world.add(units[7], world.entity("Chosen"));
            const auto chosen = unwrapped(world.query<Point>(as_pair ? "(Point, Goal), Chosen" : "Point, Chosen"));
            const auto all = unwrapped(world.query<Point>(as_pair ? "(Point, Goal)" : "Point"));
            Recorder recorder{world};

            for (int frame = 0; frame < 3; ++frame) {
                const std::string before = saved(world);
                chosen.each([](Point& point) { point.x += 1; });
                if (frame == 1) all.each([](Point&) {});
                if (frame == 2) world.destroy(units[7]);
                const Delta delta = unwrapped(recorder.take());
                CHECK(delta.differences().size() == (frame == 2 ? 3U : 1U));
                CHECK(lines_of(delta) == lines_of(through_bytes(delta)));
                World copy;
                unwrapped(from_json(copy, saved(world)));
                REQUIRE(message_of(delta.inverted().apply(copy)) == "");
                CHECK(saved(copy) == before);
            }
        }
    }
}

TEST_CASE("systems on several threads give the delta that one thread does") {
    const auto record = [](unsigned threads) {
        World world;
        world.spawn_many(3000, Point{}, Unit{});
        ThreadPool pool{threads};
        Schedule schedule{world, pool, {.parallel_from_seconds = 0}};
        schedule.system<Point>("move").each([](Entity entity, Point& point) {
            if (entity.index % 100 == 0) point.x += 1;
        });
        schedule.system<Unit>("hurt").each([](Entity entity, Unit& unit) {
            if (entity.index % 150 == 0) --unit.health;
        });
        Recorder recorder{world};
        schedule.tick();
        CHECK(unwrapped(recorder.take()).differences().size() == 49);
        schedule.tick();
        return unwrapped(unwrapped(recorder.take()).to_binary());
    };
    CHECK(record(1) == record(4));
}

TEST_CASE("what leaves by a transfer is recorded with the values that it had") {
    World world;
    World elsewhere;
    const Entity wasp = world.entity("Wasp").set(Unit{.motto = "a motto that is too long for a short string"});
    const std::string before = saved(world);
    Recorder recorder{world};
    REQUIRE(transfer(world, wasp, elsewhere));
    REQUIRE(unwrapped(recorder.take()).inverted().apply(world));
    CHECK(world.alive(wasp));
    CHECK(saved(world) == before);
}

TEST_CASE("registering a C++ type is no change, and Transient ids are recorded but not written") {
    World world;
    const Entity wasp = world.entity("Wasp");
    Recorder recorder{world};
    world.component<Point>();
    CHECK(unwrapped(recorder.take()).empty());

    world.component<Unreflected>("Cache").add(Transient);
    unwrapped(recorder.take());
    world.set(wasp, Unreflected{"kept"});
    const Delta delta = unwrapped(recorder.take());
    CHECK_FALSE(delta.empty());
    CHECK(through_json(delta).empty());
    CHECK(through_bytes(delta).empty());
}

}  // namespace recorder_test
