// One value of a prefab changes, and its 50,000 instances follow: by a loop of `set`, by `edit_prefabs`, and by a
// reload of the prefab's file. Each time is for all the instances, and all three end in the same state.
// The loop and the edit are also timed for a number and for a string of a part.
#include <algorithm>
#include <string>

#include "kith/changes/loaded_file.hpp"
#include "kith/relations/prefabs.hpp"
#include "kith/scratch_file.hpp"
#include "kith/workloads.hpp"

namespace bench {

struct Motto {
    std::string value;
};
KITH_REFLECT(Motto, value);

namespace {

constexpr int retunings = 50;

std::string tank_file(int health) {
    return R"({"kith": 1, "entities": [{"name": "Tank", "tags": ["Prefab"], "components": {)"
           R"("Position": {}, "Velocity": {}, "Health": {"value": )" +
           std::to_string(health) + "}}}]}";
}

struct Battalion : Scene {
    explicit Battalion(const Options& options) : Scene{options.scaled(50'000)}, loaded{load_tank()} {
        for (Id i = 0; i < size(); ++i) entities[i] = world.spawn(position_of(i)).is_a(tank());
    }

    kith::LoadedFile load_tank() {
        world.component<Position>("Position");
        world.component<Velocity>("Velocity");
        world.component<Health>("Health");
        return world.check(kith::LoadedFile::open(world, file.path));
    }

    [[nodiscard]] Entity tank() const { return world.lookup("Tank"); }

    // The file is written before each change, outside its time.
    template <class Retune>
    Result time_retuning(Retune retune) {
        double best = std::numeric_limits<double>::infinity();
        for (int health = 1; health <= retunings; ++health) {
            file.write(tank_file(health));
            best = std::min(best, driver::time_once([&] { retune(health); }));
        }
        Checksum sum;
        for (Id i = 0; i < size(); ++i) sum.add(i, static_cast<std::uint64_t>(world.get<Health>(entities[i])->value));
        return {best, sum.value()};
    }

    ScratchFile file{tank_file(0)};
    kith::LoadedFile loaded;
};

Result prefab_set_loop(const Options& options) {
    Battalion tanks{options};
    return tanks.time_retuning([&](int health) {
        for (const Entity entity : tanks.entities) tanks.world.set(entity, Health{health});
    });
}

Result prefab_edit(const Options& options) {
    Battalion tanks{options};
    const Entity tank = tanks.tank();
    return tanks.time_retuning([&](int health) {
        tanks.world.check(kith::edit_prefabs(tanks.world, [&] { tanks.world.set(tank, Health{health}); }));
    });
}

Result prefab_reload(const Options& options) {
    Battalion tanks{options};
    return tanks.time_retuning([&](int) { tanks.world.check(tanks.loaded.reload()); });
}

enum class Retuning : std::uint8_t { by_loop, by_edit };

Health health_of(int turn) { return {turn}; }
Motto motto_of(int turn) { return {std::to_string(turn)}; }

template <Retuning How, auto ValueOf>
Result retune_guns(const Options& options) {
    using Value = decltype(ValueOf(0));
    Scene guns{options.scaled(50'000)};
    kith::World& world = guns.world;
    const Entity tank = world.prefab("Tank");
    const Entity gun = world.prefab("Tank.Gun").set(ValueOf(0));
    world.prefab("Tank.Radar");
    for (Entity& entity : guns.entities) entity = world.spawn().is_a(tank).child("Gun");

    int turn = 0;
    const double ns = time_best(retunings, [&] {
        const Value value = ValueOf(++turn);
        if constexpr (How == Retuning::by_edit) {
            world.check(kith::edit_prefabs(world, [&] { world.set(gun, value); }));
        } else {
            for (const Entity entity : guns.entities) world.set(entity, value);
        }
    });
    const auto has_followed = [&](Entity entity) { return world.get<Value>(entity)->value == ValueOf(turn).value; };
    return {ns, static_cast<std::uint64_t>(std::ranges::count_if(guns.entities, has_followed))};
}

}  // namespace

driver::Workloads prefab_workloads() {
    return driver::only_for("kith", {{"prefab_set_loop", prefab_set_loop},
                                     {"prefab_edit", prefab_edit},
                                     {"prefab_reload", prefab_reload},
                                     {"prefab_part_loop", retune_guns<Retuning::by_loop, health_of>},
                                     {"prefab_part_edit", retune_guns<Retuning::by_edit, health_of>},
                                     {"prefab_string_loop", retune_guns<Retuning::by_loop, motto_of>},
                                     {"prefab_string_edit", retune_guns<Retuning::by_edit, motto_of>}});
}

}  // namespace bench
