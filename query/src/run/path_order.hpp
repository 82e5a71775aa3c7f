// Orders entities by their paths.
#pragma once

#include <cstdint>
#include <span>

#include "kith/relations/detail/state.hpp"

namespace kith::detail::engine {

/// For each of the entities, less zeros, a number above 0 that orders them as their paths do, bytewise. It costs a sort
/// of the entities and their ancestors, however long the paths are.
IndexMap<std::uint32_t> rank_paths(const State& state, std::span<const Index> entities);

}  // namespace kith::detail::engine
