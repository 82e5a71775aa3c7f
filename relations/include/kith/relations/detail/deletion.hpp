// What a deletion would take, for a tool that asks first.
#pragma once

#include <cstddef>
#include <vector>

#include "kith/relations/detail/state.hpp"

namespace kith::detail {

/// The entity and all that its deletion would take with it, or the reason why that would be refused. It stops once it
/// has found more than `most`. Nothing changes, and no observer hears of it.
Result<std::vector<Index>> doomed_with(State& state, Index entity, std::size_t most);

}  // namespace kith::detail
