// Deleting as one step of a larger edit, and asking first what that would take.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "kith/relations/detail/state.hpp"

namespace kith::detail {

/// Deletes live entities that are not built in, with their cleanup; or refuses, and changes nothing. The caller then
/// calls `finish`.
Result<> destroy(State& state, std::span<const Index> roots);

/// The entity and all that its deletion would take with it, or the reason why that would be refused. It stops once it
/// has found more than `most`. Nothing changes, and no observer hears of it.
Result<std::vector<Index>> doomed_with(State& state, Index entity, std::size_t most);

}  // namespace kith::detail
