// The time that fixed steps and intervals have yet to use. It is a singleton of the world, so snapshots and saves hold
// it.
#pragma once

#include <cstddef>
#include <optional>

#include "schedule_entry.hpp"

namespace kith::detail {

/// Registers the singleton's type, so that a load finds it.
void register_fixed_steps(World& world);

/// Adds the singleton if the world lacks it. The two calls below need it, and so can run while the world is locked.
void ensure_fixed_steps(World& world);

/// Gives a fixed-step group more time, and takes back the whole steps that it is to run now.
std::size_t take_steps(World& world, ScheduleEntry& group, double delta);

/// Decides whether an entry runs, now that `delta` more has passed. If so, gives the seconds that the run covers.
std::optional<double> take_turn(World& world, ScheduleEntry& entry, double delta, Timing timing);

/// Drops the leftover time of an entry that is being removed.
void forget_remainder(World& world, const ScheduleEntry& entry);

/// Less than one step.
double seconds_left(const World& world, const ScheduleEntry& group);

}  // namespace kith::detail
