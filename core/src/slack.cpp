#include "kith/core/detail/slack.hpp"

#include <algorithm>
#include <utility>

namespace kith::detail {

bool Slack::is_due(std::size_t size) {
    constexpr std::uint32_t small = 256;
    constexpr int most_patience = 4096;
    const auto now = static_cast<std::uint32_t>(size);
    peak_ = std::max(peak_, now);
    if (peak_given_up_ != 0 && now > peak_given_up_ / 2) {
        patience_ = static_cast<std::uint16_t>(std::min(8 * patience_, most_patience));
        peak_given_up_ = 0;
    }
    const bool is_falling = std::exchange(last_size_, now) > now + small;
    if (peak_ <= small || now >= peak_ / 4 || is_falling) {
        calls_settled_ = 0;
        return false;
    }
    if (++calls_settled_ <= patience_) return false;
    peak_given_up_ = std::exchange(peak_, now);
    return true;
}

}  // namespace kith::detail
