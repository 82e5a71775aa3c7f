// Edits of many entities at once. Each is checked as a whole first: it all happens, or none of it does.
#pragma once

#include <span>

#include "kith/relations/world.hpp"

namespace kith {

/// Deletes these entities, with cleanup.
Result<> destroy_each(World& world, std::span<const Entity> entities);
/// Deletes every entity that owns an id. Either half of a pair may be `Any`.
Result<> destroy_all(World& world, Id id);
/// Removes an id from every entity. Either half of a pair may be `Any`.
Result<> remove_all(World& world, Id id);
/// Adds `(relation, target)` to each source.
Result<> relate_all(World& world, std::span<const Entity> sources, Entity relation, Entity target);

/// Gives back now the memory that a world gives back by itself within some thousands of edits: that of tables, pairs,
/// sparse values, names and observers which have gone.
Result<> shrink_to_fit(World& world);

}  // namespace kith
