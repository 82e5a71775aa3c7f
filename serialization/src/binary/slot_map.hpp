// Which slot each entity of a binary file takes in a fresh world.
#pragma once

#include <vector>

#include "binary/binary_file.hpp"
#include "kith/relations/detail/image.hpp"
#include "load/file_entities.hpp"

namespace kith::detail::files {

/// Whether the world has only been set up: it has C++ types and named entities, no slot has been freed, no label has
/// been taken, no pair has a value and no transaction is open.
[[nodiscard]] bool is_fresh_for(const BinaryFile& binary, const State& state);

/// The file's entities that the world may have already, or that the options may rename, going by their names alone.
[[nodiscard]] std::vector<Index> possible_residents(const BinaryFile& binary, const State& state,
                                                    const LoadOptions& options);

/// An entity keeps its slot, unless a C++ type is in the way. Take a file with Position in slot 37, Health in 38 and
/// Sol in 513, and a world that has registered Health alone, in 37. Health goes to 37, Position to the next reserved
/// slot that is free, 38, and Sol stays.
class SlotMap {
public:
    SlotMap(const BinaryFile& binary, const State& state) : binary_{binary}, world_{state.storage().entities} {}

    /// `declared` is the entity of each record. False if the file's entities cannot keep their handles: one is renamed,
    /// or the world has an entity in another slot than the file does.
    [[nodiscard]] bool match(std::span<const Index> declared, const StagedFile& file, const FileEntities& planned);

    [[nodiscard]] KITH_INLINE Index of(Index saved) const {
        const Index moved = moved_.get(saved);
        return moved != 0 ? moved : saved;
    }
    [[nodiscard]] FlatArray<Index> of(const StoredNumbers& saved) const;
    /// What a handle in a field becomes. A dead one stays as it is, so that a game sees what it would have seen.
    [[nodiscard]] Entity of(Entity saved) const;
    /// Whether the world has an entity in this slot before the load.
    [[nodiscard]] KITH_INLINE bool is_resident(Index slot) const {
        return slot < world_.span() && world_.occupied(slot);
    }

    [[nodiscard]] bool moves_any() const { return !moved_.empty(); }
    /// Whether tables and entities come in the order that they did.
    [[nodiscard]] bool keeps_order() const { return keeps_order_; }
    /// How many of the file's entities the world has, built-ins aside.
    [[nodiscard]] std::size_t matched() const { return matched_; }
    /// Fills in the generations and the free list.
    void describe_slots(Image& image) const;

private:
    [[nodiscard]] bool is_issued(Index slot) const { return world_.issued({slot, reserved_generation}); }
    [[nodiscard]] Index next_reserved_slot(Index from) const;

    const BinaryFile& binary_;
    const EntityIndex& world_;
    IndexMap<Index> moved_;  // each into a reserved slot
    std::size_t matched_ = 0;
    bool keeps_order_ = true;
};

}  // namespace kith::detail::files
