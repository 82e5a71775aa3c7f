// What `changed|` and `added|` ask of one entity.
#pragma once

#include "run/node.hpp"

namespace kith::detail::engine {

/// Whether the goal's id, which the entity has, was changed or added since the last run, as the goal's prefix asks.
/// For a pair, a `target` of 0 stands for any.
bool is_newer(const RunContext& run, const StampGoal& goal, Index entity, Index target);

}  // namespace kith::detail::engine
