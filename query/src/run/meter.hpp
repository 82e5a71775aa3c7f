// Counts the work of a run against its budget.
#pragma once

#include <chrono>
#include <cstdint>

#include "kith/query/options.hpp"

namespace kith::detail::engine {

class Meter {
public:
    /// Null for a run without limits.
    explicit Meter(const Budget* budget = nullptr) : budget_{budget} {
        if (!budget) return;
        if (budget->seconds > 0) start_ = Clock::now();
        next_check_ = 0;
    }

    /// False once the run must stop, and from then on.
    bool spend(std::uint64_t steps) { return (spent_ += steps) < next_check_ || check(); }
    /// Checks the budget now.
    bool poll() { return !budget_ || check(); }
    [[nodiscard]] std::uint64_t spent() const { return spent_; }
    [[nodiscard]] bool has_budget() const { return budget_ != nullptr; }
    [[nodiscard]] bool stopped() const { return stop_ != Stop::none; }
    /// Why it stopped, if it did.
    [[nodiscard]] Result<> outcome() const;

private:
    using Clock = std::chrono::steady_clock;
    enum class Stop : std::uint8_t { none, steps, time, cancelled };

    bool check();

    const Budget* budget_;
    Clock::time_point start_;
    std::uint64_t spent_ = 0;
    std::uint64_t next_check_ = UINT64_MAX;
    Stop stop_ = Stop::none;
};

}  // namespace kith::detail::engine
