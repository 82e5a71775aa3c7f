// A scene hierarchy made from prefabs: tanks whose parts follow them, share their meshes and die with them.
#include <iostream>
#include <kith/kith.hpp>
#include <string>

struct Offset {  // from the parent
    float x = 0, y = 0;
};
KITH_REFLECT(Offset, x, y);

struct Place {  // in the scene
    float x = 0, y = 0;
};
KITH_REFLECT(Place, x, y);

struct Mesh {
    std::string file;
};
KITH_REFLECT(Mesh, file);

struct Health {
    int value = 0;
};
KITH_REFLECT(Health, value);

struct FiresFrom {};

namespace {

void make_prefabs(kith::World& world) {
    world.component<Offset>().relate(kith::With, world.component<Place>());
    world.component<Mesh>().relate(kith::OnInstantiate, kith::Inherit);

    const auto tank = world.prefab("Tank").set(Health{100}).set(Mesh{"hull.obj"});
    world.prefab("Tank.Turret").set(Offset{0, 1}).set(Mesh{"turret.obj"});
    const auto barrel = world.prefab("Tank.Turret.Barrel").set(Offset{2, 0}).set(Mesh{"barrel.obj"});
    tank.relate<FiresFrom>(barrel);  // each instance will point at its own barrel

    // A variant gets its own copies of the values and the parts, which it can then change.
    world.prefab("HeavyTank").is_a(tank).set(Health{250});
    world.prefab("HeavyTank.Turret").set(Mesh{"heavy_turret.obj"});
}

// `cascade` gives parents before their children, so one pass places everything.
void update_places(kith::World& world) {
    const auto query = world.query<const Offset, Place, const Place*>("Offset, Place, ?Place(cascade)");
    query->each([](const Offset& offset, Place& place, const Place* parent) {
        place = parent ? Place{parent->x + offset.x, parent->y + offset.y} : Place{offset.x, offset.y};
    });
}

void print_tree(const kith::World& world, kith::Entity root) {
    kith::Graph{world, kith::ChildOf, kith::Direction::down}.depth_first(
        root, [&](kith::Entity node, std::size_t depth) {
            const Place& place = *world.get<Place>(node);
            std::cout << std::string(2 * depth, ' ') << world.name(node) << " at " << place.x << ", " << place.y;
            if (const Mesh* mesh = world.get<Mesh>(node)) std::cout << " (" << mesh->file << ")";
            std::cout << '\n';
            return kith::Walk::proceed;
        });
}

}  // namespace

int main() {
    kith::World world;
    make_prefabs(world);

    const auto convoy = world.entity("Convoy").add(kith::Ordered).set(Offset{100, 0});
    world.entity("Convoy.Scout").is_a(world.lookup("Tank")).set(Offset{10, 0});
    const auto leader = world.entity("Convoy.Leader").is_a(world.lookup("HeavyTank")).set(Offset{0, 5});
    update_places(world);
    print_tree(world, convoy);
    std::cout << "The leader fires from " << world.path(leader.target<FiresFrom>()) << "\n\n";

    world.observe<Health>(kith::Trigger::set, [](const kith::Event& event, const Health& health) {
        if (health.value > 0) return;
        std::cout << event.world.path(event.entity) << " is wrecked\n";
        event.commands.destroy(event.entity);
    });

    // Edits that are found during iteration wait in a buffer.
    kith::Commands blast;
    world.query<const Health>().each(
        [&](kith::Entity tank, const Health& health) { blast.set(tank, Health{health.value - 120}); });
    blast.flush(world);

    convoy.set(Offset{200, 0});
    update_places(world);
    print_tree(world, convoy);

    const Place& muzzle = *world.get<Place>(leader.target<FiresFrom>());
    return convoy.children().size() == 1 && muzzle.x == 202 && muzzle.y == 6 ? 0 : 1;
}
