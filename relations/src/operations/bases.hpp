// What an entity passes on to its copies, and which bases have anything to pass on.
#pragma once

#include "kith/core/buffer.hpp"
#include "kith/relations/detail/state.hpp"

namespace kith::detail {

/// Nearest first.
using Bases = Buffer<Index, 16>;

// The traits of the ids that a copy does not get.
inline constexpr Traits kept_from_clone = bit(Singleton, Cleanup);
inline constexpr Traits kept_from_part = kept_from_clone | bit(DontInherit);
inline constexpr Traits kept_from_instance = kept_from_part | bit(Inherit);

/// Traits and the parent are never passed on.
inline bool is_passed_on(const Gate& gate, Index first, Traits kept_back) {
    return !is_trait(first) && first != ChildOf.index && (gate.traits(first) & kept_back) == 0;
}

/// Whether all that the entity has is in its table, but for its parent, and for its bases unless those count.
bool has_only_columns(const State& state, Index entity, bool bases_count);

/// The base, then those above it that may give an instance something more, nearest first.
Bases giving_bases(State& state, Index base);

}  // namespace kith::detail
