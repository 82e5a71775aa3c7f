// The weight of a row: how many rows of the answer it stands for, in a plan that only counts them.
#pragma once

#include <cstdint>

#include "run/node.hpp"

namespace kith::detail::engine {

/// Sums and products of weights stop here, so it means "this many or more".
inline constexpr std::uint64_t too_many_rows = ~std::uint64_t{0};

constexpr std::uint64_t add_weights(std::uint64_t a, std::uint64_t b) { return a + b < a ? too_many_rows : a + b; }

/// The weights of a batch. The columns hold each less one, so that a row which no step has weighed counts once.
class Weights {
public:
    Weights(const Plan& plan, const Batch& batch) : low_{batch[plan.weight.low]}, high_{batch[plan.weight.high]} {}

    std::uint64_t operator[](std::size_t row) const { return (std::uint64_t{high_[row]} << 32U | low_[row]) + 1; }

    static void store(std::uint64_t weight, Index& low, Index& high) {
        low = static_cast<Index>(weight - 1);
        high = static_cast<Index>((weight - 1) >> 32U);
    }

private:
    const Index* low_;
    const Index* high_;
};

/// The rows that a batch stands for.
inline std::uint64_t total_weight(const Plan& plan, const Batch& batch) {
    if (plan.weight.low == 0) return batch.size;
    const Weights weights{plan, batch};
    std::uint64_t total = 0;
    for (std::size_t row = 0; row < batch.size; ++row) total = add_weights(total, weights[row]);
    return total;
}

}  // namespace kith::detail::engine
