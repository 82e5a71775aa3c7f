// A user's first program: it builds a world, queries it by types and by text, and saves it.
#include <iostream>
#include <kith/kith.hpp>

struct Position {
    float x, y;
};
KITH_REFLECT(Position, x, y);

struct Velocity {
    float x, y;
};
KITH_REFLECT(Velocity, x, y);

struct Health {
    int value;
};
KITH_REFLECT(Health, value);

struct Ship {};
struct Planet {};
struct DockedTo {};

int main() {
    kith::World world;
    world.component<DockedTo>().add(kith::Exclusive);
    auto earth = world.entity("Sol.Earth").add<Planet>();
    auto ship = world.spawn(Position{0, 0}, Velocity{1, 0}, Health{15}, Ship{}).relate<DockedTo>(earth);
    world.spawn(Health{90}, Ship{}).relate<DockedTo>(earth);

    auto moving = world.query<Position, const Velocity>();
    moving.each([](Position& p, const Velocity& v) { p.x += v.x; });

    auto hurt = world.query<const Health>("(DockedTo, $planet), Planet($planet), Health.value < 20");
    if (!hurt) {
        std::cerr << hurt.error();
        return 1;
    }
    int rows = 0;
    bool right = ship.get<Position>()->x == 1;
    hurt->each([&](kith::Row row, const Health& health) {
        ++rows;
        right = right && row.entity() == ship && row.var("planet") == earth && health.value == 15;
    });
    if (rows != 1 || !right) {
        std::cerr << "expected one hurt ship, moved by 1 and docked to Earth\n";
        return 1;
    }

    if (auto saved = kith::save_json(world, "world.json"); !saved) {
        std::cerr << saved.error();
        return 1;
    }
}
