// Finds the goals that one side of a hash join is built from.
//
// In `Airport.city($a) == Airport.city($b), Hub($b)`, once `$a` is bound no goal that can run is linked to it. But the
// goals on `$b` are an island: they can run by themselves, once. Their rows go into a hash table by the value of the
// right side, and each `$a` looks up that of the left.
#pragma once

#include <algorithm>
#include <optional>
#include <vector>

#include "plan/progress.hpp"

namespace kith::detail::engine {

/// For an equality of which one side is bound and differs between rows, and the other is not bound yet: the place of
/// that other side in `equated`.
std::optional<std::size_t> side_to_build(const Progress& progress, const SizedGoal& sized);
/// The share of pairs of rows that an equality keeps. Without a sample, a value is taken to be a key of the built rows.
inline double share_of_equality(const SizedGoal& sized, double built_rows) {
    return sized.sampled_share.value_or(1 / std::max(built_rows, 1.0));
}
/// Adds the two sides of an equality to the join's keys.
void add_key(const Goal& equality, std::size_t built_side, JoinGoal& join);

/// How much of what can run apart an island takes in.
enum class IslandExtent : std::uint8_t {
    least,  ///< The goals that need no more slots than the equality does.
    whole,  ///< All that are connected to those.
};

/// The goals of the agenda that are to bind the equality's other side.
std::vector<const SizedGoal*> island_of(const Progress& progress, const SizedGoal& equality, IslandExtent extent);

}  // namespace kith::detail::engine
