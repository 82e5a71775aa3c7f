// What a checksum tells apart, and what it does not.
#include <cmath>
#include <cstring>
#include <functional>
#include <set>

#include "fixtures.hpp"
#include "kith/serialization/save_snapshot.hpp"

namespace checksum_test {

using namespace kith;
using namespace saved;

struct Padded {
    bool on;
    double mass;
};
KITH_REFLECT(Padded, on, mass);

TEST_CASE("each kind of edit changes the checksum") {
    World world;
    world.component<Ship>().add(CanToggle);
    world.component<Aim>().add(Sparse);
    world.component<Stance>().add(Shared);
    const Entity parent = world.entity("Fleet").add(Ordered);
    const Entity a = world.spawn(Position{1, 2}).child_of(parent);
    const Entity b = world.spawn(Position{3, 4}).child_of(parent);
    std::set<std::uint64_t> seen{checksum(world)};
    const std::vector<std::function<void()>> edits{
        [&] { std::swap(*world.get_mut<Position>(a), *world.get_mut<Position>(b)); },
        [&] { world.get_mut<Position>(a)->x = std::nextafter(3.0F, 4.0F); },
        [&] { world.add<Ship>(a); },
        [&] { world.toggle<Ship>(a, false); },
        [&] { world.set(a, Aim{a}); },
        [&] { world.set(a, Aim{b}); },
        [&] { world.set(a, Stance::Passive); },
        [&] { world.set(a, Stance::Wary); },
        [&] { world.set(a, b, Health{1}); },
        [&] { world.set(a, b, Health{2}); },
        [&] { world.relate<Likes>(b, a); },
        [&] { world.set(b, Sample{.words = {"one"}}); },
        [&] { world.set(b, Sample{.words = {"two"}}); },
        [&] { world.set_name(a, "Wasp"); },
        [&] { world.set_order(parent, ChildOf, std::vector{b, a}); },
        [&] { world.set(world.id<Health>(), Health{1}); },
        [&] { world.set(world.id<Health>(), Health{2}); },
        [&] { world.spawn(); },
        [&] { world.destroy(b); }};
    for (const auto& edit : edits) {
        edit();
        CHECK_MESSAGE(seen.insert(checksum(world)).second, "edit ", &edit - edits.data());
    }
}

TEST_CASE("padding, the order of rows, transient ids and registered types leave the checksum as it is") {
    const auto checksum_of = [](bool is_client) {
        World world;
        if (is_client) {
            world.component<Sample>();
            world.component<Health>();
            world.component<Ship>().add(Transient);
        }
        std::vector<Entity> made;
        for (int i = 0; i < 600; ++i) {
            const Entity entity = made.emplace_back(world.spawn(Padded{}, Health{i}));
            Padded& padded = *world.get_mut<Padded>(entity);
            std::memset(&padded, is_client ? 0xAB : 0, sizeof padded);
            padded.on = true;
            padded.mass = i;
        }
        for (std::size_t i = 0; i < made.size() && is_client; i += 3) world.add<Ship>(made[i]);
        return checksum(world);
    };
    CHECK(checksum_of(true) == checksum_of(false));
}

}  // namespace checksum_test
