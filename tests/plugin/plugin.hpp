// A shared library of hidden visibility, which has its own record of each C++ type.
#pragma once

#include <string>

#include "kith/relations/world.hpp"

namespace plugin {

struct Score {
    std::string player;
    int points = 0;
};
KITH_REFLECT(Score, player, points);

/// Adds a point to the entity's `Score`, which it gets if it has none.
[[gnu::visibility("default")]] void award(kith::World& world, kith::Entity entity);
/// Registers a type called `Local` that is private to the library's source file.
[[gnu::visibility("default")]] kith::Entity register_local(kith::World& world);
/// The address of the library's record of `Score`.
[[gnu::visibility("default")]] const void* score_record();

}  // namespace plugin
