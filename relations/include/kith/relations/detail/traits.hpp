// Traits as bits. They are ordinary tags and pairs on an entity, cached in its `IdRecord` for the checks of each edit.
#pragma once

#include <cstdint>

#include "kith/core/detail/id_record.hpp"
#include "kith/relations/builtins.hpp"

namespace kith::detail {

using Traits = std::uint64_t;

/// The bit of a built-in tag; for `With` and `OneOf`, also of any pair of theirs.
template <class... Builtin>
constexpr Traits bit(Builtin... builtin) {
    return ((Traits{1} << builtin.index) | ...);
}

// The policies other than the defaults. `bit(Inherit)` and `bit(DontInherit)` are those of `OnInstantiate`.
inline constexpr Traits deletes_users = Traits{1} << 56U;
inline constexpr Traits guarded_by_users = Traits{1} << 57U;
inline constexpr Traits deletes_sources = Traits{1} << 58U;
inline constexpr Traits guarded_by_sources = Traits{1} << 59U;

/// Either of these forbids cycles.
inline constexpr Traits no_cycles = bit(Acyclic, Traversable);

/// Whether ids that start with this entity declare traits.
constexpr bool is_trait(Index first) { return first >= Exclusive.index && first <= OnInstantiate.index; }

/// The one edit of built-in entities that is allowed: a world chooses how its hierarchy and its instances are stored.
constexpr bool is_storage_choice(Index entity, Index first, Index second) {
    return (entity == ChildOf.index || entity == IsA.index) && first == Partition.index && second == 0;
}

/// The bit that owning an id gives an entity, or 0.
Traits trait_of(Index first, Index second);

/// Why a trait is not written as it should be, or null.
const char* malformed_trait(Index first, Index second);

/// Why these traits cannot go together on an id of this type (null for a tag), or null.
const char* trait_conflict(Traits traits, const Type* type);

/// The traits that cannot change while an entity has the id.
inline constexpr Traits fixed_in_use =
    bit(Exclusive, Symmetric, Transitive, Reflexive, Acyclic, Traversable, With, OneOf, Singleton, Relationship, Target,
        CanToggle, Partition, Sparse, Shared, Cleanup, Tracked, Inherit, DontInherit);

/// How an id with these traits is stored. A type that cannot be moved is sparse.
Layout layout_of(Traits traits, const Type* type);

}  // namespace kith::detail
