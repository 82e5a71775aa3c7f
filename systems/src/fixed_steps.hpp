// The time that fixed-step groups have yet to use. It is a singleton of the world, so snapshots and saves hold it.
#pragma once

#include <cstddef>

#include "schedule_entry.hpp"

namespace kith::detail {

/// Registers the singleton's type, so that a load finds it.
void register_fixed_steps(World& world);

/// Gives a fixed-step group more time, and takes back the whole steps that it is to run now.
std::size_t take_steps(World& world, const ScheduleEntry& group, double delta);

/// Less than one step.
double seconds_left(const World& world, const ScheduleEntry& group);

}  // namespace kith::detail
