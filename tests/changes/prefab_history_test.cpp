// Whatever follows a world's changes sees those that a prefab edit makes to instances.
#include <doctest/doctest.h>

#include "kith/changes/history.hpp"
#include "kith/kith.hpp"
#include "kith/query/value_index.hpp"
#include "kith/relations/prefabs.hpp"

namespace prefab_history_test {

using namespace kith;

struct Armour {
    int front = 0;
    int rear = 0;
};
KITH_REFLECT(Armour, front, rear);

TEST_CASE("a prefab edit is one step of a history, with all that its instances took") {
    World world;
    const EntityRef tank = world.prefab("Tank").set(Armour{1, 1});
    const EntityRef flag = world.prefab("Tank.Flag");
    const EntityRef mine = world.entity("Mine").is_a(tank).set(Armour{9, 1});
    const Entity my_flag = mine.child("Flag");
    History history{world};
    std::vector<std::string> saves{*to_json(world)};
    const auto step = [&](auto edits) {
        world.check(edit_prefabs(world, edits));
        world.check(history.commit());
        saves.push_back(*to_json(world));
    };
    step([&] { tank.set(Armour{2, 2}); });
    step([&] {
        flag.destroy();
        world.prefab("Tank.Radar").set(Armour{3, 3});
    });
    CHECK(mine.get<Armour>()->rear == 2);
    CHECK(mine.child("Radar"));

    for (const std::size_t save : {1U, 0U}) {
        world.check(history.undo());
        CHECK(*to_json(world) == saves[save]);
    }
    CHECK(mine.child("Flag") == my_flag);
    for (const std::size_t save : {1U, 2U}) {
        world.check(history.redo());
        CHECK(*to_json(world) == saves[save]);
    }
}

TEST_CASE("an index and an observer see the plain values that instances take") {
    World world;
    const EntityRef tank = world.prefab("Tank").set(Armour{1, 1});
    const EntityRef mine = world.spawn().is_a(tank);
    world.spawn().is_a(tank).set(Armour{9, 1});
    ValueIndex by_front{world, &Armour::front};
    CHECK(by_front.find(1) == mine.entity());
    world.check(edit_prefabs(world, [&] { tank.set(Armour{2, 1}); }));
    CHECK(by_front.find(2) == mine.entity());

    std::vector<Entity> heard;
    const ObserverId observer =
        world.observe<Armour>(Trigger::set, [&](const Event& event) { heard.push_back(event.entity); });
    world.check(edit_prefabs(world, [&] { tank.set(Armour{3, 1}); }));
    CHECK(heard == std::vector<Entity>{tank, mine});
    world.unobserve(observer);
}

}  // namespace prefab_history_test
