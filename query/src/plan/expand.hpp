// The steps that meet one goal, given the slots that are bound, and what they are likely to cost.
#pragma once

#include <array>
#include <optional>
#include <vector>

#include "plan/plan.hpp"

namespace kith::detail::engine {

/// A goal with the counts that its estimates need.
struct SizedGoal {
    SizedGoal(Plan& plan, const Goal& sized);

    const Goal* goal;
    /// The entities or pairs that meet it.
    double size = 0;
    double sources = 0;
    double targets = 0;
    /// For a pair: no source has two targets.
    bool exclusive = false;
    /// For a goal that tests values: the share of a sample that passed.
    std::optional<double> sampled_share;
    /// For an equality of values: the slots that each side reads, other than the fixed ones.
    std::array<std::vector<Slot>, 2> equated;
    /// All that it or its bodies read or bind, other than the fixed ones.
    std::vector<Slot> slots;
};

/// Estimates stop here, so that they stay finite.
inline constexpr double most_estimated_rows = 1e100;
/// What is kept for more entities than this does not fit in the cache.
inline constexpr double cached_entities = 32768;
/// The time that is lost when it is not there, in the unit of costs. The misses of a batch overlap.
inline constexpr double cache_miss = 8;

/// What is known of the rows at one point of a pipeline.
struct Estimate {
    /// For each slot, how many entities it is drawn from; 0 while it is unbound.
    std::vector<double> domains;
    double rows = 1;
    double cost = 0;
    /// The slot whose entities come in the order in which they lie in memory, if any.
    Slot in_order = 0;
    Demand::Kind demand = Demand::Kind::rows;
    /// For each slot, how many of the goals that are left have it, and one more if the demand does.
    std::vector<std::uint32_t> readers;

    [[nodiscard]] bool bound(Slot slot) const { return domains[slot] != 0; }
};

/// Whether the goal can run without a slot having to range over all entities.
bool can_run(const Goal& goal, const Estimate& estimate);

/// Whether its steps could give more than one row for a row that they take.
bool may_multiply(const Plan& plan, const SizedGoal& sized, const Estimate& estimate);

/// Moves the estimate past a goal, and adds its steps, less their bodies, if there is a pipeline.
void expand(const Plan& plan, const SizedGoal& sized, Estimate& estimate, Pipeline* pipeline);

}  // namespace kith::detail::engine
