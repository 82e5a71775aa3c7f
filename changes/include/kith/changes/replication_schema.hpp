// What a publisher sends, and all that a replica accepts.
#pragma once

#include <string>
#include <vector>

#include "kith/core/entity.hpp"

namespace kith {

/// Floats that travel as whole multiples of a step.
struct Quantized {
    Entity component = {};
    /// A float, or a part that holds floats, such as `at` or `at.x`. Empty for all of the component's.
    std::string field = {};
    double step = 0;
};

/// Each side makes one from its own world, with the same entries in the same order. A replica refuses a publisher whose
/// schema differs.
struct ReplicationSchema {
    /// Components, tags and relations. Of the built-in ones: `ChildOf`, `IsA`, `Prefab` and `Disabled`.
    std::vector<Entity> ids = {};
    std::vector<Quantized> quantized = {};
    /// Entities that both sides have already, such as factions and prefabs. Pairs and fields may point at them though
    /// they are out of view. The ids themselves, and the constants of enums among them, need not be listed.
    std::vector<Entity> common = {};
    /// Whether names are sent too.
    bool names = false;
};

}  // namespace kith
