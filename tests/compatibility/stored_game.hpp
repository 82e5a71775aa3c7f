// The C++ types of the program that wrote the stored files named `game`. Between them they have every kind of field and
// of storage.
#pragma once

#include <array>
#include <cstdint>
#include <kith/changes/replication_schema.hpp>
#include <kith/kith.hpp>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <tuple>
#include <unordered_set>
#include <utility>
#include <variant>
#include <vector>

namespace stored {

struct Place {
    float x = 0, y = 0;

    bool operator==(const Place&) const = default;
};
KITH_REFLECT(Place, x, y);

enum class Stance : std::int8_t { Fleeing = -3, Calm = 0, Wary = 100 };
KITH_REFLECT(Stance, Fleeing, Calm, Wary);

enum class Gear : std::uint16_t { Radar = 1, Warp = 256 };
KITH_REFLECT_FLAGS(Gear, Radar, Warp);

/// Of a fixed size, with padding that a file leaves out.
struct Numbers {
    bool b = false;
    std::int64_t i64 = 0;
    std::int8_t i8 = 0;
    std::int16_t i16 = 0;
    std::int32_t i32 = 0;
    std::uint8_t u8 = 0;
    std::uint16_t u16 = 0;
    std::uint32_t u32 = 0;
    std::uint64_t u64 = 0;
    float f32 = 0;
    double f64 = 0;

    bool operator==(const Numbers&) const = default;
};
KITH_REFLECT(Numbers, b, i64, i8, i16, i32, u8, u16, u32, u64, f32, f64);

/// Stored as its `Place`, by a codec.
struct Beacon {
    Place hidden;
};

struct Hold {
    std::string label;
    kith::Entity owner;
    Stance stance = Stance::Calm;
    Gear gear{};
    Place home;
    std::array<std::int16_t, 2> ends{};
    std::array<std::uint8_t, 17> bays{};  // too long for a message to take apart
    std::vector<std::string> crew;
    std::optional<std::optional<std::int32_t>> fuel;
    std::map<kith::Entity, std::int32_t> debts;
    std::pair<std::int32_t, std::string> flag;
    std::tuple<bool, float> trim;
    std::variant<std::monostate, std::int32_t, std::string> order;
    std::set<std::int32_t> decks;
    std::unordered_set<std::string> calls;

    bool operator==(const Hold&) const = default;
};
KITH_REFLECT(Hold, label, owner, stance, gear, home, ends, bays, crew, fuel, debts, flag, trim, order, decks, calls);

struct Chain {
    std::unique_ptr<Chain> next;
};
KITH_REFLECT(Chain, next);

struct Shield {
    float power = 0;
};
KITH_REFLECT(Shield, power);

struct Armor {
    std::int32_t plates = 0;
};
KITH_REFLECT(Armor, plates);

struct Mesh {
    std::string file;
};
KITH_REFLECT(Mesh, file);

struct Stunned {
    std::int32_t ticks = 0;
};
KITH_REFLECT(Stunned, ticks);

struct Cargo {
    std::int32_t tons = 0;
};
KITH_REFLECT(Cargo, tons);

struct Owes {
    std::string reason;
};
KITH_REFLECT(Owes, reason);

struct Road {
    double km = 0;
};
KITH_REFLECT(Road, km);

struct Ship {};
struct Follows {};
struct Hovered {};

/// What the program did before it played, or loaded.
inline void set_up(kith::World& world) {
    world.component<Place>();
    world.component<Numbers>();
    world.component<Beacon>().codec<Place>([](const Beacon& beacon) { return beacon.hidden; },
                                           [](const Place& place) { return Beacon{place}; });
    world.component<Hold>();
    world.component<Chain>();
    world.component<Shield>().add(kith::CanToggle);
    world.component<Armor>().add({kith::OnInstantiate, kith::Inherit});
    world.component<Mesh>().add(kith::Shared);
    world.component<Stunned>().add(kith::Sparse);
    world.component<Cargo>().add(kith::Partition);
    world.component<Owes>().add(kith::Sparse);
    world.component<Road>().add(kith::Symmetric);
    world.component<Ship>().add(kith::CanToggle);
    world.component<Follows>();
    world.component<Hovered>().add(kith::Transient);
    world.add(kith::IsA, kith::Partition);
}

inline kith::ReplicationSchema schema_in(kith::World& world) {
    return {.ids = {world.id<Place>(), world.id<Numbers>(), world.id<Beacon>(), world.id<Hold>(), world.id<Shield>(),
                    world.id<Armor>(), world.id<Mesh>(), world.id<Stunned>(), world.id<Cargo>(), world.id<Owes>(),
                    world.id<Road>(), world.id<Ship>(), world.id<Follows>(), world.id<Stance>(), kith::ChildOf,
                    kith::IsA, kith::Prefab, kith::Disabled},
            .quantized = {{world.id<Place>(), "", 0.25}, {world.id<Hold>(), "home.y", 0.5}},
            .common = {world.entity("Ore")},
            .names = true};
}

/// The values of `Fleet.Ajax` before the stored delta.
inline constexpr Numbers first_numbers{true,       INT64_MIN,  INT8_MIN,   INT16_MIN, INT32_MIN, UINT8_MAX,
                                       UINT16_MAX, UINT32_MAX, UINT64_MAX, 0.1F,      1e-300};

inline Hold first_hold(const kith::World& world) {
    return {.label = "\"\xC3\xA9\"\n",
            .owner = world.lookup("Fleet.Bell"),
            .stance = Stance::Fleeing,
            .gear = Gear::Warp,
            .home = {1, 2},
            .ends = {-1, 300},
            .bays = {1, 2, 3},
            .crew = {"Ann", ""},
            .fuel = std::make_optional(std::optional<std::int32_t>{}),
            .debts = {{world.lookup("Ore"), 5}},
            .flag = {7, "seven"},
            .trim = {true, 0.5F},
            .order = std::string{"hold fire"},
            .decks = {-1, 2, 256},
            .calls = {"b", "a", "long"}};
}

}  // namespace stored
