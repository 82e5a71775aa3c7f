// Any messages leave a replica's world valid, and one that is refused leaves it as it was.
//
// Random bytes never have the right checksum, so the input is a list of bodies, which this frames as a publisher would.
// Each starts with a byte: its length in the low seven bits, and in the top one whether it is a full state.
#include <cstdint>
#include <cstdlib>
#include <iostream>
#include <kith/changes/publisher.hpp>
#include <kith/changes/replica.hpp>
#include <kith/kith.hpp>
#include <kith/serialization/detail/bytes.hpp>
#include <map>

namespace {

struct Place {
    float x = 0;
    double y = 0;
    bool parked = false;
};
KITH_REFLECT(Place, x, y, parked);

struct Hold {
    std::string label;
    kith::Entity owner;
    std::map<kith::Entity, std::vector<std::optional<int>>> goods;
};
KITH_REFLECT(Hold, label, owner, goods);

struct Bond {
    std::int8_t strength = 0;
};
KITH_REFLECT(Bond, strength);

void require(bool condition, std::string_view broken) {
    if (condition) return;
    std::cerr << broken << '\n';
    std::abort();
}

kith::ReplicationSchema schema_in(kith::World& world) {
    const kith::Entity place = world.component<Place>().add(kith::CanToggle);
    return {.ids = {place, kith::ChildOf, world.component<Hold>().add(kith::Sparse),
                    world.component<Bond>().add(kith::Symmetric).add(kith::Exclusive),
                    world.entity("Owner").add({kith::OnDeleteTarget, kith::Delete}).add(kith::Partition),
                    world.entity("Guard").add({kith::OnDeleteTarget, kith::Panic}), kith::IsA, kith::Prefab},
            .quantized = {{place, "x", 0.01}},
            .common = {world.entity("a").add(kith::Final)},
            .names = true};
}

// What a real full state has between its number and its sections.
std::string schema_bytes() {
    kith::World world;
    kith::Publisher publisher{world, schema_in(world)};
    const std::string message = *publisher.next(publisher.subscribe(world.query<const Place>()));
    return message.substr(2, message.size() - 10);
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    static const std::string schema_block = schema_bytes();
    kith::World world;
    const kith::ReplicationSchema schema = schema_in(world);
    kith::Replica replica{world, schema, {.entities = 12, .state_bytes = 4096}};
    const std::size_t own_entities = world.stats().entities;
    std::string_view input{reinterpret_cast<const char*>(data), size};
    require(!replica.apply(input) || size > schema_block.size(), "a message without a schema was accepted");
    replica.expect_new_stream();

    std::uint64_t sequence = 0;
    std::uint64_t checksum = 0;
    std::string saved = *kith::to_json(world);
    while (!input.empty()) {
        const auto head = static_cast<std::uint8_t>(input[0]);
        const std::string_view body = input.substr(1, head & 0x7FU);
        input.remove_prefix(1 + body.size());
        const bool is_full = head >= 0x80 || sequence == 0;
        kith::detail::ByteWriter message;
        message.u8(is_full ? 0xF1 : 0xD1);
        message.varint(sequence + 1);
        if (is_full) message.raw(schema_block);
        message.raw(body);
        const std::uint64_t sum = kith::detail::xxhash(message.view(), is_full ? 0 : checksum);
        message.u64(sum);

        const bool is_accepted = bool{replica.apply(message.view())};
        const kith::Result<> valid = world.validate();
        require(bool{valid}, valid ? "" : valid.error().message);
        const kith::Result<std::string> now = kith::to_json(world);
        require(bool{now}, now ? "" : now.error().message);
        require(is_accepted || *now == saved, "a refused message changed the world");
        require(world.stats().entities == own_entities + replica.entities().size(),
                "an entity was lost or left behind");
        if (!is_accepted) continue;
        saved = *now;
        checksum = sum;
        ++sequence;
    }
    return 0;
}
