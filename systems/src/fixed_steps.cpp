// Keeps the remainder of each fixed step and interval in the world, under the name of its group or system.
#include "fixed_steps.hpp"

#include <algorithm>
#include <cmath>

namespace kith {

struct StepRemainder {
    std::string group;
    double seconds = 0;
};
KITH_REFLECT(StepRemainder, group, seconds);

struct FixedSteps {
    std::vector<StepRemainder> remainders;
};
KITH_REFLECT(FixedSteps, remainders);

namespace detail {
namespace {

double& remainder_of(World& world, ScheduleEntry& entry) {
    std::vector<StepRemainder>& remainders = world.singleton_mut<FixedSteps>()->remainders;
    if (entry.remainder_hint >= remainders.size() || remainders[entry.remainder_hint].group != entry.name) {
        const auto found = std::ranges::find(remainders, entry.name, &StepRemainder::group);
        entry.remainder_hint = static_cast<std::size_t>(found - remainders.begin());
        if (found == remainders.end()) remainders.push_back({entry.name});
    }
    return remainders[entry.remainder_hint].seconds;
}

// Adds `delta` to the remainder, and takes the whole periods out of it. A loaded remainder may be anything.
double take_periods(double& remainder, double delta, double period) {
    // Without the slack, rounding would make three ticks of 0.3 s fall short of nine steps of 0.1 s.
    constexpr double slack = 1e-9;
    const double seconds = remainder + delta;
    const double periods = std::floor(seconds / period + slack);
    remainder = std::max(0.0, seconds - periods * period);
    return periods >= 1 ? periods : 0;
}

}  // namespace

void register_fixed_steps(World& world) { world.component<FixedSteps>().add(Singleton); }

void ensure_fixed_steps(World& world) {
    if (!world.singleton<FixedSteps>()) world.set_singleton(FixedSteps{});
}

std::size_t take_steps(World& world, ScheduleEntry& group, double delta) {
    const double steps = take_periods(remainder_of(world, group), delta, *group.step);
    return steps < static_cast<double>(group.max_steps) ? static_cast<std::size_t>(steps) : group.max_steps;
}

std::optional<double> take_turn(World& world, ScheduleEntry& entry, double delta, Timing timing) {
    if ((timing == Timing::when_due && !entry.is_on) || !entry.conditions_hold(world)) return std::nullopt;
    if (timing == Timing::now || !entry.interval) return delta;
    const double seconds = take_periods(remainder_of(world, entry), delta, *entry.interval) * *entry.interval;
    if (seconds == 0) return std::nullopt;
    return std::isfinite(seconds) ? seconds : *entry.interval;
}

void forget_remainder(World& world, const ScheduleEntry& entry) {
    FixedSteps* steps = world.singleton_mut<FixedSteps>();
    if (steps) std::erase_if(steps->remainders, [&](const StepRemainder& left) { return left.group == entry.name; });
}

double seconds_left(const World& world, const ScheduleEntry& group) {
    const auto* steps = world.singleton<FixedSteps>();
    if (!steps) return 0;
    const auto left = std::ranges::find(steps->remainders, group.name, &StepRemainder::group);
    return left == steps->remainders.end() ? 0 : left->seconds;
}

}  // namespace detail
}  // namespace kith
