// A game for the page's test: its values change every frame, and it has something of each kind that the page shows.
// usage: kith_test_game PORT [CROWD]. It prints the inspector's address, and runs until a signal ends it.
#include <chrono>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <map>
#include <optional>
#include <string>
#include <thread>
#include <variant>
#include <vector>

#include "kith/inspector/inspector.hpp"
#include "kith/kith.hpp"
#include "kith/systems/schedule.hpp"

struct Position {
    float x = 0, y = 0;
};
KITH_REFLECT(Position, x, y);

struct Hull {
    int value = 100, max = 100;
};
KITH_REFLECT(Hull, value, max);

struct Armour {
    int front = 30, rear = 10;
};
KITH_REFLECT(Armour, front, rear);

struct Age {
    std::int64_t frames = 0;
};
KITH_REFLECT(Age, frames);

enum class Stance { peaceful, wary, aggressive };
KITH_REFLECT(Stance, peaceful, wary, aggressive);

struct Orders {
    Stance stance = Stance::wary;
    bool cloaked = false;
    std::string note;
    kith::Entity target;
    std::vector<int> stops;
};
KITH_REFLECT(Orders, stance, cloaked, note, target, stops);

struct Ledger {
    std::uint64_t serial = UINT64_MAX;
    std::optional<float> fuel;
    std::map<std::string, int> stock;
    std::map<int, bool> cabins{{0, true}};
    std::variant<int, std::string> berth;
};
KITH_REFLECT(Ledger, serial, fuel, stock, cabins, berth);

struct Cargo {
    int tons = 0;
};
KITH_REFLECT(Cargo, tons);

struct Ship {};
struct Planet {};
struct Elite {};
struct Doomed {};
struct DockedTo {};

namespace {

using kith::Entity;
using kith::World;

void build_fleet(World& world) {
    world.component<Armour>().relate(kith::OnInstantiate, kith::Inherit);
    world.component<DockedTo>().add(kith::Exclusive);
    world.component<Elite>().add(kith::CanToggle);
    const Entity frigate = world.prefab("Prefabs.Frigate").add<Ship>().set(Hull{}).set(Armour{});
    world.entity("Prefabs.Frigate.Turret");
    std::vector<Entity> planets;
    for (const std::string name : {"Venus", "Earth", "Mars", "Jupiter"}) {
        planets.push_back(world.entity("Sol." + name).add<Planet>());
    }
    world.entity("Sol.Earth.Luna");
    int number = 0;
    for (const std::string name :
         {"Albatross", "Black Swan", "Heron", "Kestrel", "Osprey", "Petrel", "Shrike", "Tern"}) {
        const Entity ship = world.entity("Fleet." + name).is_a(frigate).set(Position{}).set(Age{});
        world.get_mut<Hull>(ship)->value = 100 - number * 37 % 90;
        world.relate<DockedTo>(ship, planets[static_cast<std::size_t>(number++) % planets.size()]);
    }
    const Entity ore = world.entity("Goods.Ore");
    const Orders orders{.note = "hold the line", .target = world.lookup("Fleet.Heron"), .stops = {3, 7}};
    world.set(world.entity("Fleet.Kestrel").set(orders), ore, Cargo{40});
    world.entity("Fleet.Tern").set(Ledger{.stock = {{"ore", 4}}});
    world.entity("Fleet.Mothball").add(kith::Disabled);
}

// A parent of many, and a path a thousand deep.
void build_crowd(World& world, int size) {
    const Entity crowd = world.entity("Crowd");
    for (int i = size; i-- > 0;) {
        const Entity member = world.spawn().relate(kith::ChildOf, crowd);
        world.set_name(member, "n" + std::to_string(100'000 + i).substr(1));
    }
    Entity above = world.entity("Abyss");
    for (int depth = 1; depth <= 1000; ++depth) {
        above = world.spawn().relate(kith::ChildOf, above);
        world.set_name(above, "fathom_" + std::to_string(depth));
    }
}

void add_systems(kith::Schedule& schedule) {
    schedule.system<Age>("age").each([](Age& age) { ++age.frames; });
    schedule.system<Position, const Age>("orbit").each([](Entity ship, Position& position, const Age& age) {
        const double angle = static_cast<double>(age.frames) / 200 + ship.index;
        position = {static_cast<float>(std::round(900 * std::cos(angle)) / 10),
                    static_cast<float>(std::round(900 * std::sin(angle)) / 10)};
    });
    schedule.system<Doomed>("reap").each(
        [](kith::Context& context, Entity doomed) { context.commands().destroy(doomed); });
    schedule.system<Orders, const Age>("patrol").each([](Orders& orders, const Age& age) {
        if (!orders.stops.empty()) orders.stops[0] = static_cast<int>(age.frames % 1000);
    });
}

}  // namespace

int main(int count, char** arguments) {
    World world;
    build_fleet(world);
    if (count > 2) build_crowd(world, std::stoi(arguments[2]));
    kith::Schedule schedule{world};
    add_systems(schedule);
    // The budget is generous, as the test's machine may be busy, and this program not optimised.
    const int port = count > 1 ? std::stoi(arguments[1]) : 0;
    auto inspector = world.check(
        kith::Inspector::start(world, {.port = port, .allow_edits = true, .query_seconds = 1, .schedule = &schedule}));
    std::puts(inspector.url().c_str());
    std::fflush(stdout);
    for (;;) {
        schedule.tick(1.0 / 60);
        inspector.poll();
        std::this_thread::sleep_for(std::chrono::milliseconds{16});
    }
}
