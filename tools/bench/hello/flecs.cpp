// The same program as kith.cpp, for flecs.
#include <flecs.h>

struct Position {
    float x, y;
};
struct Velocity {
    float x, y;
};

int main() {
    flecs::world world;
    world.entity().set(Position{0, 0}).set(Velocity{1, 2});
    world.query<Position, const Velocity>().each([](Position& p, const Velocity& v) { p.x += v.x, p.y += v.y; });
}
