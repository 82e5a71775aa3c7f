// The program whose compile time flatness.py measures.
#include <kith/kith.hpp>

struct Position {
    float x, y;
};
struct Velocity {
    float x, y;
};

int main() {
    kith::World world;
    world.spawn(Position{0, 0}, Velocity{1, 2});
    world.query<Position, const Velocity>().each([](Position& p, const Velocity& v) { p.x += v.x, p.y += v.y; });
}
