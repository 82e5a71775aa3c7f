// Checks a budget now and then.
#include "run/meter.hpp"

#include <algorithm>

namespace kith::detail::engine {

bool Meter::check() {
    constexpr std::uint64_t interval = 4096;
    if (stopped()) return false;
    if (budget_->steps != 0 && spent_ > budget_->steps) {
        stop_ = Stop::steps;
    } else if (budget_->seconds > 0 &&
               std::chrono::duration<double>{Clock::now() - start_}.count() > budget_->seconds) {
        stop_ = Stop::time;
    } else if (budget_->cancel && budget_->cancel()) {
        stop_ = Stop::cancelled;
    }
    const std::uint64_t steps_to_next = budget_->steps != 0 ? std::min(interval, budget_->steps - spent_) : interval;
    next_check_ = stopped() ? 0 : spent_ + steps_to_next;
    return !stopped();
}

Result<> Meter::outcome() const {
    switch (stop_) {
        case Stop::none: return {};
        case Stop::steps:
            return Error{ErrorCode::limit,
                         "the query used up its budget of " + std::to_string(budget_->steps) + " steps"};
        case Stop::time: return Error{ErrorCode::limit, "the query used up its budget of time"};
        case Stop::cancelled: break;
    }
    return Error{ErrorCode::cancelled, "the query was cancelled"};
}

}  // namespace kith::detail::engine
