// How long the inspector may still hold up the program.
#pragma once

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <cstdint>

#include "kith/query/options.hpp"

namespace kith::inspector {

/// The budget of one `poll`, whose clock starts when it is made. Zero seconds, or zero steps, are no limit.
class Allowance {
public:
    Allowance(double seconds, std::uint64_t steps) : seconds_{seconds}, steps_{steps} {}

    [[nodiscard]] double elapsed() const { return std::chrono::duration<double>{Clock::now() - start_}.count(); }
    /// Whether this share of the time has gone.
    [[nodiscard]] bool is_past(double share = 1) const { return seconds_ > 0 && elapsed() >= seconds_ * share; }
    /// Whether work that can be put off should wait for the next `poll`, after so many steps. It leaves most of the
    /// time unused, and always allows a few steps.
    [[nodiscard]] bool ends_slice(std::uint64_t steps) const {
        constexpr std::uint64_t steps_between_looks = 256;
        constexpr double share_of_a_slice = 0.2;
        return steps != 0 && (steps == steps_ || (steps % steps_between_looks == 0 && is_past(share_of_a_slice)));
    }
    /// Whether the time is up, as one more row is handled. It looks only now and then, as a query does.
    [[nodiscard]] bool is_past_at_row(std::size_t row) const {
        constexpr std::size_t rows_between_looks = 64;
        return (row + 1) % rows_between_looks == 0 && is_past();
    }
    /// What is left, for a query.
    [[nodiscard]] Budget rest() const {
        constexpr double least = 1e-9;  // zero would be no limit
        return {steps_, seconds_ > 0 ? std::max(seconds_ - elapsed(), least) : 0};
    }
    /// How many things fit in the whole time, for work that cannot be stopped halfway and so is measured beforehand.
    [[nodiscard]] std::size_t affords(double things_per_second) const {
        constexpr double fewest = 1000;
        constexpr double most = 1e9;
        return static_cast<std::size_t>(seconds_ > 0 ? std::clamp(seconds_ * things_per_second, fewest, most) : most);
    }

private:
    using Clock = std::chrono::steady_clock;

    Clock::time_point start_ = Clock::now();
    double seconds_;
    std::uint64_t steps_;
};

}  // namespace kith::inspector
