// Finds the index, if there is one, on what a query reads.
#pragma once

#include "expression/bound.hpp"
#include "index/key_index.hpp"
#include "index/point_index.hpp"

namespace kith::detail::engine {

/// A spatial index, and which of its coordinates a field is.
struct IndexedAxis {
    PointIndex* index = nullptr;
    std::size_t axis = 0;
};

KeyIndex* key_index_on(const State& state, Index component, const Place& place);
IndexedAxis point_index_with(const State& state, Index component, const Place& place);
/// Null unless these are fields, and all the coordinates of one index in its order.
PointIndex* point_index_on(const State& state, std::span<const Bound> coordinates);

}  // namespace kith::detail::engine
