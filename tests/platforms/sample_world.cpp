// Saves a world that has whatever might be written differently on another platform. `tools/dev platforms` compares the
// files byte for byte. Nothing here leaves an order of evaluation to the compiler.
#include <cmath>
#include <cstdint>
#include <iostream>
#include <kith/kith.hpp>
#include <kith/serialization/binary.hpp>
#include <limits>
#include <map>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

namespace sample {

struct Numbers {
    float single = 0;
    double real = 0;
    std::int64_t least = std::numeric_limits<std::int64_t>::min();
    std::uint64_t most = std::numeric_limits<std::uint64_t>::max();
    std::int8_t tiny = -128;
};
KITH_REFLECT(Numbers, single, real, least, most, tiny);

enum class Stance : std::uint8_t { Passive, Wary = 200 };
KITH_REFLECT(Stance, Passive, Wary);

struct Orders {
    Stance stance = Stance::Passive;
    kith::Entity target;
    std::optional<std::string> note;
    std::vector<double> waypoints;
    std::map<std::string, int> ranks;
    std::unordered_map<int, std::string> calls;
};
KITH_REFLECT(Orders, stance, target, note, waypoints, ranks, calls);

// Compilers spell the arguments of a template differently.
template <class T>
struct Box {
    T value;
};
KITH_REFLECT(Box<std::int64_t>, value);
KITH_REFLECT(Box<std::string>, value);

struct Cargo {
    std::int32_t tons = 0;
};
KITH_REFLECT(Cargo, tons);

struct Ship {};
struct Allied {};

void add_numbers(kith::World& world) {
    using Limits = std::numeric_limits<double>;
    for (const double real : {0.1, -0.0, 1e-12, 1e21, 123456789.125, 1.0 / 3, Limits::denorm_min(), Limits::max(),
                              Limits::infinity(), -Limits::infinity(), Limits::quiet_NaN()}) {
        const bool fits = !std::isfinite(real) || std::abs(real) < 1e30;
        world.spawn(Numbers{fits ? static_cast<float>(real) : std::numeric_limits<float>::max(), real});
    }
}

// Siblings are saved by name, and `char` is signed on some platforms only.
void add_names(kith::World& world) {
    const kith::Entity names = world.entity("Names");
    for (const char* name :
         {"z", "A", "a.b", "two words", "42", "#7", "T<a,b>", "\xC3\xA9", "\xE5\xAE\x87", "line\nend"})
        world.set_name(world.spawn().child_of(names), name);
}

void add_fleet(kith::World& world) {
    world.component<Allied>().add(kith::Symmetric);
    world.component<Ship>().add(kith::CanToggle);
    const kith::Entity ore = world.entity("Goods.Ore");
    const kith::Entity fleet = world.entity("Fleet").add(kith::Ordered);
    const kith::Entity frigate = world.prefab("Frigate").add<Ship>();
    world.prefab("Frigate.Turret").set(Box<std::int64_t>{-1}).set(Box<std::string>{"\"quoted\"\r\n"});

    Orders orders{Stance::Wary, {}, "hold", {0.5, 1e100}, {{"b", 2}, {"\xC3\xA9", 3}, {"a", 1}}};
    for (int i = 0; i < 40; ++i) {
        const kith::EntityRef ship = world.spawn().is_a(frigate).child_of(fleet);
        orders.calls[i * 37 % 101] = std::to_string(i);
        ship.set(orders).set(ore, Cargo{i});
        if (world.alive(orders.target)) ship.relate<Allied>(orders.target);
        if (i % 3 == 0) ship.toggle<Ship>(false);
        if (i % 7 == 6) ship.destroy();
        orders.target = ship;
    }
}

}  // namespace sample

int main(int argc, char** argv) {
    if (argc < 2) {
        std::cerr << "usage: kith_sample_world FILE...\n";
        return 2;
    }
    kith::World world;
    sample::add_numbers(world);
    sample::add_names(world);
    sample::add_fleet(world);
    const std::uint64_t sum = kith::checksum(world);
    world.entity("Checksum").set(sample::Numbers{.most = sum});

    // Reading must not depend on the platform either.
    for (int i = 1; i < argc; ++i) {
        world.check(kith::save_file(world, argv[i]));
        kith::World loaded;
        loaded.check(kith::load_file(loaded, argv[i]));
        if (loaded.check(kith::to_json(loaded)) != world.check(kith::to_json(world))) return 1;
    }
    return 0;
}
