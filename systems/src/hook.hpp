// Runs a part of a tick inside the schedule's hook.
#pragma once

#include <utility>

#include "kith/systems/schedule.hpp"

namespace kith::detail {

/// The work is done once, however often the hook asks for it, so that no hook can change what a tick does.
template <class Work>
void run_in_zone(const ScheduleHook& hook, const ScheduleZone& zone, Work&& work) {
    bool has_begun = false;
    const auto once = [&] {
        if (!std::exchange(has_begun, true)) work();
    };
    if (hook) hook(zone, once);
    once();
}

}  // namespace kith::detail
