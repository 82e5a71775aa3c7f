// A schema that has been checked against its world.
#pragma once

#include <optional>
#include <vector>

#include "kith/relations/detail/state.hpp"
#include "replication/value_parts.hpp"

namespace kith::detail::replication {

/// One replicated component, tag or relation. Messages name it by its place in the schema.
struct Channel {
    /// The parts of its values, or for a `target` other than 0 those of its pairs. Null if they have none.
    [[nodiscard]] const ValueParts* parts_for(Index target) const {
        return parts && (target == 0 || !type->is_enum()) ? &*parts : nullptr;
    }

    Entity id;
    const Type* type = nullptr;
    std::optional<ValueParts> parts;
    /// Of its name, its type and its steps.
    std::uint32_t fingerprint = 0;
};

struct Channels {
    static Result<Channels> of(const State& state, const ReplicationSchema& schema);

    /// Takes on each type that has replaced an id's, as when a scope is released. Refuses one that is sent differently.
    Result<> follow_types(const State& state);
    /// The place of an id, if it is replicated.
    [[nodiscard]] std::optional<std::uint32_t> find(Entity id) const;

    std::vector<Channel> all;
    /// Each entity that both sides have, once: the ids, the constants of enums, and then those that the schema lists.
    std::vector<Entity> common;
    /// Of the names of those.
    std::uint32_t shared_fingerprint = 0;
    bool has_names = false;
    std::vector<Quantized> quantized = {};
};

}  // namespace kith::detail::replication
