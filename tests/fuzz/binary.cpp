// Any binary file gives a valid world that survives a save, or an error that changes nothing. The header of each input
// is made right first, so that mutations get past the checksum.
#include <cstdint>
#include <cstdlib>
#include <iostream>
#include <kith/kith.hpp>
#include <map>
#include <random>

#include "fuzz/require.hpp"
#include "kith/serialization/binary.hpp"
#include "kith/serialization/detail/bytes.hpp"

namespace {

// C++ types under names that tests/serialization/data uses: one as it is there, and one with other fields.
struct Vec {
    float x = 0, y = 0;
};
KITH_REFLECT(Vec, x, y);

struct Cargo {
    std::int8_t tons = 0;
    std::map<kith::Entity, std::optional<Vec>> holds;
};
KITH_REFLECT(Cargo, tons, holds);

constexpr std::size_t header_size = 32;
constexpr std::size_t most_value_bytes = 1U << 16U;

using fuzz::require;

std::string sealed(std::string_view body) {
    kith::detail::ByteWriter file;
    file.raw("\x89kith\r\n\x1A");
    file.u64(1);
    file.u64(body.size());
    file.u64(kith::detail::xxhash(body));
    file.raw(body);
    return std::string{file.view()};
}

// Returns whether the file loaded.
bool load(kith::World& world, std::string_view file, bool migrates) {
    kith::LoadOptions options{.max_value_bytes = most_value_bytes};
    if (migrates) options.migrate = [](kith::Migration& old) { old.drop("x"); };
    const kith::Result<kith::SavedBytes> before = kith::to_binary(world);
    const bool loaded = bool{kith::from_bytes(world, file, options)};
    require(world.validate());
    if (!loaded && before)
        require(kith::to_binary(world)->view() == before->view(), "a refused load changed the world");
    return loaded;
}

void check_round_trips(const kith::World& world) {
    const kith::Result<kith::SavedBytes> bytes = kith::to_binary(world);
    require(bytes);
    kith::World exact;
    const kith::Result<kith::LoadReport> report = kith::from_bytes(exact, *bytes);
    require(report);
    require(report->exact && kith::checksum(exact) == kith::checksum(world), "the copy is not exact");

    const kith::Result<std::string> text = kith::to_json(world);
    require(text);
    kith::World copy;
    require(kith::from_json(copy, *text));
}

// The free list and the lists of pairs must be fit for use, too.
void edit(kith::World& world) {
    for (int i = 0; i < 3; ++i) world.spawn();
    for (const kith::Entity entity : world.entities()) {
        if (entity.index % 3 == 0) static_cast<void>(world.try_destroy(entity));
    }
    require(world.validate());
}

// The places that seem to hold the index of an entity: as a `u32`, or else as a varint of two bytes.
std::vector<std::uint8_t*> likely_indexes(std::uint8_t* data, std::size_t size, bool as_varint) {
    std::vector<std::uint8_t*> places;
    for (std::uint8_t* at = data + header_size; at + 4 <= data + size; ++at) {
        const auto number = kith::detail::load_fixed<std::uint32_t>(reinterpret_cast<const char*>(at));
        if (as_varint ? at[0] >= 0x80 && at[1] == 4 : at[0] != 0 && number < 1024) places.push_back(at);
    }
    return places;
}

}  // namespace

extern "C" std::size_t LLVMFuzzerMutate(std::uint8_t* data, std::size_t size, std::size_t max_size);

// Changing bytes seldom leaves the structure whole, so most mutations put one entity in place of another, or swap two.
extern "C" std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size, std::size_t max_size,
                                               unsigned seed) {
    std::minstd_rand random{seed};
    if (size < header_size || random() % 3 == 0) return LLVMFuzzerMutate(data, size, max_size);
    if (random() % 8 == 0) data[0] = static_cast<std::uint8_t>(random());
    const std::vector<std::uint8_t*> places = likely_indexes(data, size, random() % 3 == 0);
    if (places.empty()) return LLVMFuzzerMutate(data, size, max_size);
    std::uint8_t* const from = places[random() % places.size()];
    std::uint8_t* const to = places[random() % places.size()];
    const bool swaps = random() % 2 == 0;
    for (int i = 0; i < 2; ++i) {
        const std::uint8_t old = std::exchange(to[i], from[i]);
        if (swaps) from[i] = old;
    }
    return size;
}

// The first byte of the header, which is not otherwise used, chooses what the world has before the load.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    if (size < header_size) return 0;
    const std::string file = sealed({reinterpret_cast<const char*>(data) + header_size, size - header_size});
    const auto chosen = [&](unsigned bit) { return ((data[0] ^ 0x89U) >> bit & 1U) != 0; };
    kith::World world;
    if (chosen(0)) world.component<Vec>();
    if (chosen(1)) world.component<Cargo>();
    if (chosen(2)) world.entity("Vec").add(kith::Ordered).relate(kith::With, world.entity("Stance"));
    if (chosen(3)) world.destroy(world.spawn());
    if (chosen(4)) world.observe(kith::Trigger::add, kith::Any, [](const kith::Event&) {});
    if (!load(world, file, chosen(5))) return 0;
    check_round_trips(world);
    if (chosen(6)) load(world, file, false);
    edit(world);
    return 0;
}
