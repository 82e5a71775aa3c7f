// The field of a relation's values that a graph algorithm reads.
#pragma once

#include <string_view>

#include "kith/relations/world.hpp"

namespace kith::detail {

/// A numeric field, however nested.
struct Weight {
    const Type* type;
    std::size_t offset = 0;

    /// Its number in the value of one pair.
    [[nodiscard]] double of(const void* value) const;
};

Result<Weight> find_weight(const World& world, Entity relation, std::string_view field);

}  // namespace kith::detail
