// How a grid divides space, and how it chooses that from its points.
#pragma once

#include <algorithm>
#include <cstdint>
#include <limits>
#include <span>

#include "kith/core/detail/hints.hpp"

namespace kith::detail::engine {

/// From `low` to `high`, both included.
struct Extent {
    double low = std::numeric_limits<double>::infinity();
    double high = -std::numeric_limits<double>::infinity();

    void include(double x) {
        low = std::min(low, x);
        high = std::max(high, x);
    }
    /// The distance to the nearer end, or 0 inside.
    [[nodiscard]] double gap_to(double x) const { return std::max({low - x, x - high, 0.0}); }
};

/// The extent of some numbers without the smallest and the largest, which may be outliers, and with a margin.
Extent usual_extent(std::span<const double> sample);
/// Chooses for each axis a number of cells, so that they are about as long as wide, and at most `total` in all.
void choose_cell_counts(std::span<const Extent> extents, std::size_t total, std::span<std::uint32_t> counts);

/// Cells of one length. The first and the last reach to infinity.
template <class Real>
class GridAxis {
public:
    GridAxis() = default;
    GridAxis(Extent extent, std::uint32_t cells)
        : origin_{cells > 1 ? nearest_real(extent.low) : 0},
          scale_{cells > 1 ? nearest_real(cells / (extent.high - extent.low)) : 0},
          last_{static_cast<Real>(cells - 1)},
          cells_{cells} {}

    [[nodiscard]] std::uint32_t cells() const { return cells_; }

    /// However it rounds, a larger number never gets an earlier cell. That is all that a search relies on.
    [[nodiscard]] KITH_INLINE std::uint32_t cell_of(Real x) const {
        const Real cell = (x - origin_) * scale_;
        const Real from_first = cell > 0 ? cell : 0;  // also for the NaN of infinity times 0
        return static_cast<std::uint32_t>(static_cast<std::int32_t>(from_first < last_ ? from_first : last_));
    }
    [[nodiscard]] std::uint32_t cell_of_bound(double x) const { return cell_of(nearest_real(x)); }

    /// No more than the distance from `x` to any number in the cell.
    [[nodiscard]] double gap(double x, std::uint32_t cell) const {
        const double at = (x - origin_) * scale_;
        const double rounding = 1e-6 * cells_;
        const double below = cell != 0 ? cell - at : 0;
        const double above = cell + 1 != cells_ ? at - (cell + 1) : 0;
        const double between = std::max(below, above) - rounding;
        return between > 0 ? between / scale_ : 0;
    }

private:
    static Real nearest_real(double x) {
        constexpr double largest = std::numeric_limits<Real>::max();
        return static_cast<Real>(std::clamp(x, -largest, largest));
    }

    Real origin_ = 0;
    Real scale_ = 0;
    Real last_ = 0;
    std::uint32_t cells_ = 1;
};

}  // namespace kith::detail::engine
