// Any JSON or bytes give a delta or an error. A delta can be written and read again, and it either leaves a valid world
// that survives a save and an undo, or is refused and changes nothing. The checksum of bytes is made right first.
#include "kith/changes/delta.hpp"

#include <cstdint>
#include <cstdlib>
#include <iostream>
#include <kith/kith.hpp>

#include "fuzz/json_mutation.hpp"
#include "fuzz/require.hpp"
#include "kith/changes/history.hpp"
#include "kith/changes/merge.hpp"
#include "kith/serialization/binary.hpp"
#include "kith/serialization/detail/bytes.hpp"

namespace {

using kith::Delta;
using kith::Entity;
using kith::World;

constexpr std::size_t checksum_bytes = 8;

using fuzz::require;

// It has every trait and every kind of type.
void load_base(World& world) {
    static const std::string text = [] {
        World loaded;
        require(kith::load_json(loaded, KITH_SOURCE_DIR "/tests/serialization/data/version1.json"));
        return *kith::to_json(loaded);
    }();
    require(kith::from_json(world, text));
}

bool is_bytes(std::string_view input) { return input.starts_with('\x89') && input.size() > checksum_bytes; }

kith::Result<Delta> read_delta(std::string_view input) {
    if (!is_bytes(input)) return Delta::from_json(input);
    kith::detail::ByteWriter sealed;
    sealed.raw(input.substr(0, input.size() - checksum_bytes));
    sealed.u64(kith::detail::xxhash(sealed.view()));
    return Delta::from_bytes(sealed.view());
}

void edit_at_random(World& world, std::minstd_rand& random) {
    std::vector<Entity> all = world.entities();
    if (all.empty()) return;
    const auto any = [&] { return all[random() % all.size()]; };
    const Entity builtin{static_cast<std::uint32_t>(kith::ChildOf.index + random() % 35), kith::ChildOf.generation};
    const Entity entity = any();
    const std::vector<kith::Id> ids = world.ids(entity);
    const kith::Id owned = ids.empty() ? kith::Id{any()} : ids[random() % ids.size()];
    switch (random() % 9) {
        case 0: return static_cast<void>(world.try_destroy(entity));
        case 1: return static_cast<void>(world.try_add(entity, random() % 2 == 0 ? any() : builtin));
        case 2: return static_cast<void>(world.try_relate(entity, random() % 2 == 0 ? any() : kith::ChildOf, any()));
        case 3: return static_cast<void>(world.try_remove(entity, owned));
        case 4: return static_cast<void>(world.try_set_name(entity, std::string(random() % 3, 'n')));
        case 5: return static_cast<void>(world.try_toggle(entity, owned.first, random() % 2 == 0));
        case 6: return static_cast<void>(world.try_spawn({&owned, 1}));
        case 7: return static_cast<void>(kith::set_json(world, entity, owned, R"({"i8": 3, "who": ["Ann", "Bob"]})"));
        default: return static_cast<void>(kith::set_json(world, entity, owned, std::to_string(random() % 9)));
    }
}

std::string random_delta(std::minstd_rand& random) {
    World before;
    World after;
    load_base(before);
    load_base(after);
    for (auto edits = 1 + random() % 8; edits != 0; --edits) edit_at_random(after, random);
    const Delta delta = *kith::diff(before, after);
    return *(random() % 2 == 0 ? delta.to_json() : delta.to_binary());
}

// Lone values that stand for lists can nest deeper than a file may.
bool is_too_deep(const kith::Result<std::string>& text) { return !text && text.error().code == kith::ErrorCode::limit; }

void check_round_trips(const Delta& delta) {
    for (const bool as_json : {true, false}) {
        const kith::Result<std::string> written = as_json ? delta.to_json() : delta.to_binary();
        if (is_too_deep(written)) return;
        require(written);
        // Bytes can list one path twice, which only applying them finds out.
        const kith::Result<Delta> again = read_delta(*written);
        if (!as_json) require(again);
    }
    static_cast<void>(delta.differences());
    if (const kith::Result<Delta> joined = delta.then(delta.inverted())) static_cast<void>(joined->to_json());
}

// Whatever a delta made of the base, merging that with other edits gives a valid world.
void check_merge(const World& theirs, std::size_t seed) {
    World base;
    World ours;
    load_base(base);
    load_base(ours);
    std::minstd_rand random{static_cast<unsigned>(seed)};
    for (int edits = 0; edits < 4; ++edits) edit_at_random(ours, random);
    require(kith::merge(ours, base, theirs));
    require(ours.validate());
}

void check_applying(const Delta& delta, std::size_t seed) {
    World world;
    load_base(world);
    const std::string before = *kith::to_json(world);
    kith::History history{world};
    const bool is_applied = static_cast<bool>(delta.apply(world));
    require(world.validate());
    const kith::Result<std::string> after = kith::to_json(world);
    if (!is_applied) return require(*after == before, "a refused delta changed the world");
    if (is_too_deep(after)) return;
    require(after);
    World copy;
    require(kith::from_json(copy, *after));
    check_merge(copy, seed);

    require(history.commit());
    require(history.undo());
    require(world.validate());
    require(*kith::to_json(world) == before, "an undo gave another world");
    require(history.redo());
    require(*kith::to_json(world) == *after, "a redo gave another world");
}

}  // namespace

extern "C" std::size_t LLVMFuzzerMutate(std::uint8_t* data, std::size_t size, std::size_t max_size);

// Few mutants fit the world, so some are new deltas that do.
extern "C" std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size, std::size_t max_size,
                                               unsigned seed) {
    std::minstd_rand random{seed};
    const std::string_view input{reinterpret_cast<const char*>(data), size};
    const bool is_new = random() % 32 == 0;
    if (!is_new && (is_bytes(input) || random() % 4 == 0)) return LLVMFuzzerMutate(data, size, max_size);
    const std::string mutant = is_new ? random_delta(random) : fuzz::with_a_value_moved(input, random);
    return mutant.copy(reinterpret_cast<char*>(data), max_size);
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    const kith::Result<Delta> delta = read_delta({reinterpret_cast<const char*>(data), size});
    // A few bytes can ask for many values of a megabyte each, which would only slow the search.
    constexpr std::size_t most_memory = 1U << 16U;
    if (!delta || delta->memory() > most_memory) return 0;
    check_round_trips(*delta);
    check_applying(size % 8 == 0 ? delta->inverted() : *delta, size);
    return 0;
}
