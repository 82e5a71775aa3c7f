// Any bytes give a valid world that survives a save, or an error that changes nothing.
#include <cstdint>
#include <cstdlib>
#include <iostream>
#include <kith/kith.hpp>
#include <map>
#include <random>

#include "fuzz/json_mutation.hpp"
#include "fuzz/require.hpp"

namespace {

// C++ types under names that tests/serialization/data uses, with other fields, so that changed types are reached.
struct Vec {
    float x = 0;
    std::string z;
};
KITH_REFLECT(Vec, x, z);

struct Cargo {
    int tons = 0;
    std::map<kith::Entity, std::optional<Vec>> holds;
};
KITH_REFLECT(Cargo, tons, holds);

using fuzz::require;

// Returns whether the text loaded.
bool merge(kith::World& world, std::string_view text) {
    const kith::Result<std::string> before = kith::to_json(world);
    const bool loaded = bool{kith::from_json(world, text, {.max_value_bytes = 1U << 16U})};
    require(world.validate());
    if (!loaded && before) require(*kith::to_json(world) == *before, "a refused load changed the world");
    return loaded;
}

void check_round_trip(const kith::World& world) {
    const kith::Result<std::string> text = kith::to_json(world);
    // Lone values that stand for lists can nest deeper than a file may.
    if (!text && text.error().code == kith::ErrorCode::limit) return;
    require(text);
    kith::World copy;
    require(kith::from_json(copy, *text));
    require(copy.stats().entities == world.stats().entities && copy.stats().pairs == world.stats().pairs,
            "the copy has other entities or pairs");
}

}  // namespace

extern "C" std::size_t LLVMFuzzerMutate(std::uint8_t* data, std::size_t size, std::size_t max_size);

extern "C" std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size, std::size_t max_size,
                                               unsigned seed) {
    std::minstd_rand random{seed};
    if (random() % 4 == 0) return LLVMFuzzerMutate(data, size, max_size);
    const std::string_view text{reinterpret_cast<const char*>(data), size};
    return fuzz::with_a_value_moved(text, random).copy(reinterpret_cast<char*>(data), max_size);
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    const std::string_view text{reinterpret_cast<const char*>(data), size};
    kith::World world;
    if (size % 2 == 1) {
        world.component<Vec>();
        world.entity("Ann").set(world.entity("Ore"), Cargo{});
    }
    if (merge(world, text)) {
        check_round_trip(world);
        merge(world, text);
    }
    return 0;
}
