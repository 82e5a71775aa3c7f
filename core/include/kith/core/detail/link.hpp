// An entry of an adjacency list.
#pragma once

#include <cstdint>

#include "kith/core/entity.hpp"

namespace kith::detail {

/// One end of a pair: the entity at the other end, and the position of the pair in that entity's list.
struct Link {
    Index entity;
    std::uint32_t twin;
};

}  // namespace kith::detail
