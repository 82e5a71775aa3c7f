// The N of `#N`: a number that stays with an entity through saves and loads.
#pragma once

#include <cstdint>
#include <vector>

#include "kith/core/detail/entity_index.hpp"
#include "kith/core/detail/index_map.hpp"

namespace kith::detail {

/// An entity's label is computed from its handle, unless it took one from a file. A slot skips the generations whose
/// labels a file has taken, and a taken label is remembered after its entity dies, so no label is used twice.
class Labels {
public:
    explicit Labels(Allocator* allocator)
        : by_entity_{allocator}, by_label_{allocator}, first_generations_{allocator} {}

    [[nodiscard]] MemoryUse memory_use() const {
        return by_entity_.memory_use() + by_label_.memory_use() + first_generations_.memory_use();
    }

    [[nodiscard]] std::uint64_t of(Entity entity) const;
    /// Whether the entity's label came from a file.
    [[nodiscard]] bool is_from_file(Index entity) const { return by_entity_.find(entity) != nullptr; }
    /// The live entity with this label, or null.
    [[nodiscard]] Entity find(const EntityIndex& entities, std::uint64_t label) const;
    /// Whether no entity has had this label, nor has it been reserved.
    [[nodiscard]] bool is_unused(const EntityIndex& entities, std::uint64_t label) const;

    /// The label of an entity that took none from a file.
    [[nodiscard]] static std::uint64_t computed_for(Entity entity);
    /// The handle whose computed label this is, or null.
    [[nodiscard]] static Entity computed_from(std::uint64_t label);

    /// Keeps a label from the entities yet to be made. Reserve all of a file's before making any.
    void reserve(std::uint64_t label);
    /// The same, but a file may still take it.
    void avoid(std::uint64_t label);
    /// Keeps the new entities of a slot from having a generation below this handle's.
    void skip_generations_below(Entity first);
    /// For an entity about to be made in a reserved slot, which has one generation and so cannot skip a taken label.
    /// Gives it another if need be.
    void avoid_taken_label(Entity reserved);
    /// Gives a reserved label to an entity.
    void assign(std::uint64_t label, Entity entity);
    void forget(Index entity) {
        if (is_from_file(entity)) by_entity_.erase(entity);
    }

    /// How many live entities have a label from a file.
    [[nodiscard]] std::size_t size() const { return by_entity_.size(); }
    void shrink() { by_entity_.shrink(); }

    /// Every label that has been reserved, in ascending order.
    [[nodiscard]] std::vector<std::uint64_t> taken() const;
    /// The slots whose `first_generation` is above 0, in ascending order.
    [[nodiscard]] std::vector<Index> skipping_slots() const;
    /// Whether both of those are empty.
    [[nodiscard]] bool is_untouched() const { return by_label_.empty() && !zero_reserved_ && !skips_generations(); }
    /// Whether `first_generation` is above 0 for any slot.
    [[nodiscard]] bool skips_generations() const { return !first_generations_.empty(); }
    /// The lowest generation that a new entity in this slot may have.
    [[nodiscard]] std::uint32_t first_generation(Index slot) const { return first_generations_.get(slot); }

private:
    struct Taken {
        std::uint64_t label;
        bool present;

        explicit operator bool() const { return present; }
    };

    [[nodiscard]] const Entity* holder(std::uint64_t label) const;

    IndexMap<Taken> by_entity_;
    FlatMap<std::uint64_t, Entity> by_label_;
    Entity holder_of_zero_;  // 0 cannot be a key
    bool zero_reserved_ = false;
    IndexMap<std::uint32_t> first_generations_;
};

}  // namespace kith::detail
