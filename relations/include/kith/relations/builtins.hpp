// The entities that every world starts with. Add a trait to a component or a relation as you would any tag.
#pragma once

#include "kith/core/entity.hpp"

namespace kith {

/// The wildcard, in removals, bulk edits and observers. It is no entity, and never alive.
inline constexpr Entity Any{1, detail::reserved_generation};
/// The hierarchy: exclusive and acyclic. Children die with their parent.
inline constexpr Entity ChildOf{2, detail::reserved_generation};
/// Makes the source an instance, a variant or a subtype of the target.
inline constexpr Entity IsA{3, detail::reserved_generation};
/// A template. Queries skip it unless they name this tag.
inline constexpr Entity Prefab{4, detail::reserved_generation};
/// Queries skip the entity unless they name this tag.
inline constexpr Entity Disabled{5, detail::reserved_generation};
/// The sources of this target keep their order.
inline constexpr Entity Ordered{6, detail::reserved_generation};
/// The entity was destroyed, and lingers with its `Cleanup` components. Only the world adds it.
inline constexpr Entity Destroyed{7, detail::reserved_generation};
/// A source has at most one target: a new one replaces the old.
inline constexpr Entity Exclusive{8, detail::reserved_generation};
/// Adding, setting or removing a pair does the same at its other end.
inline constexpr Entity Symmetric{9, detail::reserved_generation};
/// Queries follow the relation any number of steps. It may have cycles.
inline constexpr Entity Transitive{10, detail::reserved_generation};
/// Queries take each entity to be related to itself.
inline constexpr Entity Reflexive{11, detail::reserved_generation};
/// A pair that would close a cycle is refused.
inline constexpr Entity Acyclic{12, detail::reserved_generation};
/// Acyclic, and queries may search `up` it.
inline constexpr Entity Traversable{13, detail::reserved_generation};
/// `(With, X)`: adding this id also adds X; adding this relation also adds `(X, target)`.
inline constexpr Entity With{14, detail::reserved_generation};
/// Targets must be children of the relation; as `(OneOf, X)`, children of X.
inline constexpr Entity OneOf{15, detail::reserved_generation};
/// Nothing may have this entity as a base.
inline constexpr Entity Final{16, detail::reserved_generation};
/// Says that the id is meant to have subtypes. Queries match subtypes with or without it.
inline constexpr Entity Inheritable{17, detail::reserved_generation};
/// Only the component's own entity may have it, and queries look for it there.
inline constexpr Entity Singleton{18, detail::reserved_generation};
/// May be used only as the relation of a pair.
inline constexpr Entity Relationship{19, detail::reserved_generation};
/// May be used only as the target of a pair.
inline constexpr Entity Target{20, detail::reserved_generation};
/// The id can be switched off without moving the entity.
inline constexpr Entity CanToggle{21, detail::reserved_generation};
/// Each pair of this relation is part of a table's key, and its values are a column. `ChildOf` and `IsA` can have it
/// too.
inline constexpr Entity Partition{22, detail::reserved_generation};
/// Stored outside the tables: adding and removing move nothing, and addresses are stable.
inline constexpr Entity Sparse{23, detail::reserved_generation};
/// Entities with equal values share one copy, and sit in contiguous rows.
inline constexpr Entity Shared{24, detail::reserved_generation};
/// Outlives `destroy`: the entity lingers until its last such component is removed.
inline constexpr Entity Cleanup{25, detail::reserved_generation};
/// Changes are tracked for each entity, not for each block of rows.
inline constexpr Entity Tracked{26, detail::reserved_generation};
/// The id is never saved, and snapshots and clones leave it out if it cannot be copied.
inline constexpr Entity Transient{27, detail::reserved_generation};
/// With `Remove`, `Delete` or `Panic`: what deleting this id does to the entities that have it.
inline constexpr Entity OnDelete{28, detail::reserved_generation};
/// With `Remove`, `Delete` or `Panic`: what deleting a target does to its sources.
inline constexpr Entity OnDeleteTarget{29, detail::reserved_generation};
/// With `Override`, `Inherit` or `DontInherit`: what an instance gets of this id.
inline constexpr Entity OnInstantiate{30, detail::reserved_generation};
/// They lose the id. The default.
inline constexpr Entity Remove{31, detail::reserved_generation};
/// They are deleted too.
inline constexpr Entity Delete{32, detail::reserved_generation};
/// The whole deletion is refused.
inline constexpr Entity Panic{33, detail::reserved_generation};
/// It gets its own copy. The default.
inline constexpr Entity Override{34, detail::reserved_generation};
/// It reads its base's, until it is given its own.
inline constexpr Entity Inherit{35, detail::reserved_generation};
/// It gets nothing.
inline constexpr Entity DontInherit{36, detail::reserved_generation};

/// Whether the entity is one of the above.
constexpr bool is_builtin(Entity entity) { return entity.index != 0 && entity.index <= DontInherit.index; }

}  // namespace kith
