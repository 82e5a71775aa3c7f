// Deleting as one step of a larger edit.
#pragma once

#include <span>

#include "kith/relations/detail/state.hpp"

namespace kith::detail {

/// Deletes live entities that are not built in, with their cleanup; or refuses, and changes nothing. The caller then
/// calls `finish`.
Result<> destroy(State& state, std::span<const Index> roots);

}  // namespace kith::detail
