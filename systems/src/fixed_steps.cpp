// Keeps each fixed-step group's remainder in the world, under the group's name.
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

void register_fixed_steps(World& world) { world.component<FixedSteps>().add(Singleton); }

std::size_t take_steps(World& world, const ScheduleEntry& group, double delta) {
    if (!world.singleton<FixedSteps>()) world.set_singleton(FixedSteps{});
    std::vector<StepRemainder>& remainders = world.singleton_mut<FixedSteps>()->remainders;
    auto left = std::ranges::find(remainders, group.name, &StepRemainder::group);
    if (left == remainders.end()) left = remainders.insert(left, {group.name});

    // Without the slack, rounding would make three ticks of 0.3 s fall short of nine steps of 0.1 s.
    constexpr double slack = 1e-9;
    const double seconds = left->seconds + delta;
    const double steps = std::floor(seconds / *group.step + slack);
    left->seconds = std::max(0.0, seconds - steps * *group.step);
    if (!(steps >= 1)) return 0;  // a loaded remainder may be anything
    return steps < static_cast<double>(group.max_steps) ? static_cast<std::size_t>(steps) : group.max_steps;
}

double seconds_left(const World& world, const ScheduleEntry& group) {
    const auto* steps = world.singleton<FixedSteps>();
    if (!steps) return 0;
    const auto left = std::ranges::find(steps->remainders, group.name, &StepRemainder::group);
    return left == steps->remainders.end() ? 0 : left->seconds;
}

}  // namespace detail
}  // namespace kith
