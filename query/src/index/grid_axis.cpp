#include "index/grid_axis.hpp"

#include <cmath>

namespace kith::detail::engine {

Extent usual_extent(std::span<const double> sample) {
    Extent outer;
    Extent inner;
    for (const double x : sample) {
        inner.low = std::min(inner.low, std::max(outer.low, x));
        inner.high = std::max(inner.high, std::min(outer.high, x));
        outer.include(x);
    }
    const double margin = (inner.high / 2 - inner.low / 2) * (4 / static_cast<double>(sample.size()));
    return {inner.low - margin, inner.high + margin};
}

// An axis that is shorter than a cell gets one cell, and the others share the total: a flat world in three dimensions
// has a flat grid. Lengths are multiplied as logarithms, which cannot overflow.
void choose_cell_counts(std::span<const Extent> extents, std::size_t total, std::span<std::uint32_t> counts) {
    constexpr double most_cells = 1U << 22U;  // a float counts them exactly
    const auto log_length = [](Extent extent) { return std::log(std::clamp(extent.high - extent.low, 0.0, 1e300)); };
    double log_side = -std::numeric_limits<double>::infinity();
    for (std::size_t round = 0; round < extents.size(); ++round) {
        double log_volume = -std::log(static_cast<double>(std::max<std::size_t>(total, 1)));
        double long_axes = 0;
        for (const Extent extent : extents) {
            if (log_length(extent) <= log_side) continue;
            log_volume += log_length(extent);
            ++long_axes;
        }
        if (long_axes != 0) log_side = std::max(log_side, log_volume / long_axes);
    }
    for (std::size_t axis = 0; axis < extents.size(); ++axis) {
        const double length = log_length(extents[axis]);
        counts[axis] =
            static_cast<std::uint32_t>(length > log_side ? std::min(std::exp(length - log_side), most_cells) : 1);
    }
}

}  // namespace kith::detail::engine
