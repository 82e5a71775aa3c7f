// Moves entities from one world to another: the way to build part of a world on another thread.
//
// Definitions never move. They are the types, the entities with a path of names that serve as ids or have traits, the
// constants of enums, and the ancestors of these. A C++ type is matched by its type and any other definition by its
// path. One that the destination lacks is declared there with its traits; a run-time type must be defined beforehand.
//
// A pair or an entity field that points at something which does not move points at its match afterwards. If it has
// none, the pair is dropped and the field becomes null.
//
// The destination's observers hear of each id once, when all is in place. In the source nothing counts as deleted: no
// policy applies, nothing lingers, and observers hear only of the pairs that the remaining entities lose.
#pragma once

#include <cstddef>
#include <vector>

#include "kith/relations/world.hpp"

namespace kith {

/// Where the entities arrive.
struct TransferOptions {
    /// If not null, the entity of the destination that the roots become children of.
    Entity parent;
};

/// An entity's handle in the source, now dead, and in the destination.
struct Transferred {
    Entity from;
    Entity to;
};

/// What a transfer did.
struct TransferReport {
    /// Sorted by `from`.
    std::vector<Transferred> moved;
    /// The pairs dropped and the fields made null.
    std::size_t dropped_references = 0;

    /// What an entity of the source became, or null if it did not move.
    [[nodiscard]] Entity entity(Entity from) const;
};

/// Moves an entity and its descendants. No other thread may be using either world. An error changes neither.
Result<TransferReport> transfer(World& from, Entity root, World& to, TransferOptions options = {});

/// As `transfer`, for every entity. A prefab, or an entity that has only a name, stays if the destination has its path.
Result<TransferReport> transfer_all(World& from, World& to, TransferOptions options = {});

}  // namespace kith
