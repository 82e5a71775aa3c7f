// Finds the `IsA` pairs of a file that were probably meant to instantiate.
#pragma once

#include "kith/serialization/load.hpp"
#include "terminal.hpp"

namespace kith::cli {

/// Warns, once for each prefab, of the entities that have a plain `IsA` pair to it and lack its parts. A saved instance
/// may have lost a part in play, so one that has some of the parts and all of the prefab's own ids is passed over.
void warn_of_bare_instances(const Streams& streams, const World& world, const LoadReport& loaded);

}  // namespace kith::cli
