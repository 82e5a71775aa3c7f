// Copies of an entity or a subtree.
#pragma once

#include "kith/relations/world.hpp"

namespace kith {

/// What a clone takes in.
struct CloneOptions {
    /// Whether descendants are copied too, with their names.
    bool children = true;
};

/// Makes an unnamed sibling with copies of what the entity owns, less traits, singletons and `Cleanup` components.
/// Pairs and entity fields that point inside the subtree point to the copies.
Result<EntityRef> clone(World& world, Entity entity, CloneOptions options = {});

}  // namespace kith
