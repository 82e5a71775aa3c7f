// All that the inspector shows of one entity.
#pragma once

#include "call.hpp"
#include "reply.hpp"

namespace kith::inspector {

/// Its cost has a bound, whatever the entity has: long lists are counted and cut, and large values left out.
[[nodiscard]] Reply describe_entity(const Call& call);

}  // namespace kith::inspector
