// What each system touches, and what follows: who may run beside it, and whether its rows may be split.
#pragma once

#include <vector>

#include "schedule_entry.hpp"

namespace kith::detail {

Footprint footprint_of(const ScheduleEntry& system);

/// Refuses a system whose query writes what can no longer be written in place.
Result<> check_writable(const World& world, const ScheduleEntry& system);

/// Says in the system's footprint whether threads share its rows. Refuses one that would be split although two rows
/// could touch one value, and one of them write it.
Result<> decide_split(const World& world, ScheduleEntry& system);

/// The components that one system writes and the other touches.
std::vector<Entity> contested(const Footprint& a, const Footprint& b);

/// Refuses a read or write of any entity's value that the system's footprint does not make safe.
Result<> check_access(const World& world, const ScheduleEntry& system, Entity component, bool writes);

}  // namespace kith::detail
