// A grid that fits itself to its points.
//
// The points lie in one array, sorted by cell, so a search scans one stretch of it for each row of cells that it
// touches. Each cell that has points is built with a hole, into which a newcomer goes. A hole's position is NaN, so it
// fails every test without a branch of its own.
//
//     cell       0         1     2       3
//     points   [ _ a b c |     | _ d |       ]        cell 1 is empty
//     starts     0         4     4       6    6       cell 3 is crowded: its points are in a grid of their own
//
// The cells cover where most points are, and those at the border take the rest. So an outlier stretches nothing, and a
// cluster gets cells of its own size.
#pragma once

#include <array>
#include <cmath>
#include <functional>
#include <numeric>

#include "index/grid_axis.hpp"
#include "kith/core/detail/allocated.hpp"
#include "kith/core/detail/flat_array.hpp"
#include "kith/core/entity.hpp"

namespace kith::detail::engine {

template <class Real, std::size_t axes>
class PointGrid {
public:
    using Position = std::array<Real, axes>;
    using Box = std::array<Extent, axes>;
    using Center = std::array<double, axes>;

    struct Point {
        Position at;
        Index entity;  ///< 0 for a hole.
    };
    using Run = std::span<const Point>;
    static constexpr Point hole{{std::numeric_limits<Real>::quiet_NaN()}, 0};

    /// One cell that has no grid of its own.
    struct Cell {
        PointGrid* grid;
        std::uint32_t number;

        [[nodiscard]] bool contains(const Point* point) const {
            const Point* points = grid->points_.data();
            return !std::less{}(point, points + grid->starts_[number]) &&
                   std::less{}(point, points + grid->starts_[number + 1]);
        }
    };

    /// A cell that gets a grid of its own.
    struct Crowd {
        std::uint32_t cell;
        std::uint32_t count;
    };

    /// What builds work in. It also keeps some grids that have gone out of use, for the sake of their memory.
    struct Workspace {
        explicit Workspace(Allocator* allocator) : cells{allocator}, crowds{allocator}, spare_grids(allocator) {}

        [[nodiscard]] std::size_t bytes() const {
            MemoryUse use = cells.memory_use() + crowds.memory_use() + memory_use_of(spare_grids);
            for (const PointGrid& grid : spare_grids) use += grid.memory_use();
            return use.reserved;
        }
        /// The grids that it adds must be built.
        void resize(Vector<PointGrid>& grids, std::size_t count) {
            constexpr std::size_t most_spare = 64;
            for (; grids.size() > count; grids.pop_back()) {
                if (spare_grids.size() < most_spare) spare_grids.push_back(std::move(grids.back()));
            }
            for (; grids.size() < count && !spare_grids.empty(); spare_grids.pop_back())
                grids.push_back(std::move(spare_grids.back()));
            while (grids.size() < count) grids.emplace_back(cells.allocator());
        }

        FlatArray<std::uint32_t> cells;
        FlatArray<Crowd> crowds;  // of each build that is running, the innermost last
        Vector<PointGrid> spare_grids;
    };

    explicit PointGrid(Allocator* allocator)
        : starts_{allocator}, points_{allocator}, children_(allocator), children_before_{allocator} {}

    /// Replaces its points with these finite ones.
    void build(Run points, Workspace& workspace, unsigned depth = 0) {
        const bool is_first_build = std::exchange(built_with_, points.size()) == 0;
        fit_axes(points);
        count_points(points, workspace.cells);
        FlatArray<Crowd>& crowds = workspace.crowds;
        const std::size_t first_crowd = crowds.size();
        if (depth < deepest && starts_.size() > 2) find_crowds(crowds);
        const std::uint32_t slots = place_points(points, workspace.cells, {crowds.begin() + first_crowd, crowds.end()});

        workspace.resize(children_, crowds.size() - first_crowd);
        memory_use_of_children_ = {};
        const Point* waiting = points_.data() + slots;
        for (std::size_t i = 0; i < children_.size(); waiting += crowds[first_crowd + i++].count) {
            children_[i].build({waiting, crowds[first_crowd + i].count}, workspace, depth + 1);
            memory_use_of_children_ += children_[i].memory_use();
        }
        crowds.resize(first_crowd);
        // A grid that is built again and again keeps the room in which its crowds wait.
        const std::size_t most_kept = is_first_build ? 2 * std::size_t{slots} : 4 * points_.size() + 1024;
        points_.resize(slots);
        if (points_.capacity() > most_kept) points_.shrink();
    }

    [[nodiscard]] MemoryUse memory_use() const {
        return starts_.memory_use() + points_.memory_use() + memory_use_of(children_) + children_before_.memory_use() +
               memory_use_of_children_;
    }
    /// How many points the last `build` had.
    [[nodiscard]] std::size_t built_with() const { return built_with_; }

    /// Calls `visit(Point&)` for each point.
    template <class Visit>
    void each_point(Visit&& visit) const {
        for (Point& point : points_) {
            if (point.entity != 0) visit(point);
        }
        for (const PointGrid& child : children_) child.each_point(visit);
    }

    // ---- Searching. Each calls `visit(Run)` with stretches that include every point sought, and others. ----

    template <class Visit>
    void each_run_in(const Box& box, Visit& visit) const {
        std::array<std::uint32_t, 3> first{};
        std::array<std::uint32_t, 3> last{};
        for (std::size_t axis = 0; axis < axes; ++axis) {
            if (box[axis].high < bounds_[axis].low || box[axis].low > bounds_[axis].high) return;
            first[axis] = axes_[axis].cell_of_bound(box[axis].low);
            last[axis] = axes_[axis].cell_of_bound(box[axis].high);
        }
        for (std::uint32_t z = first[2]; z <= last[2]; ++z) {
            for (std::uint32_t y = first[1]; y <= last[1]; ++y) {
                const std::uint32_t row = (z * axes_[1].cells() + y) * axes_[0].cells();
                visit(run_of(row + first[0], row + last[0]));
                for (const PointGrid& child : children_of(row + first[0], row + last[0])) child.each_run_in(box, visit);
            }
        }
    }

    /// Seeks the points whose squared distance is at most `reach`, which `visit` may lower. Near rows come first.
    template <class Visit>
    void each_run_near(const Center& center, const double& reach, Visit& visit) const {
        double gaps = 0;
        for (std::size_t axis = 0; axis < axes; ++axis) gaps += square(bounds_[axis].gap_to(center[axis]));
        if (gaps <= reach * leeway) spread<axes - 1>(center, reach, 0, 0, visit);
    }

    /// About this many slots that are likely to be near.
    [[nodiscard]] Run run_around(const Center& center, std::size_t slots) const {
        std::uint32_t cell = 0;
        for (std::size_t axis = axes; axis-- > 0;)
            cell = cell * axes_[axis].cells() + axes_[axis].cell_of_bound(center[axis]);
        if (const auto child = children_of(cell, cell); !child.empty()) return child[0].run_around(center, slots);
        const std::size_t first = starts_[cell] - std::min<std::size_t>(starts_[cell], slots / 2);
        return {points_.data() + first, std::min(slots, points_.size() - first)};
    }

    // ---- Editing ----

    /// The cell for a point that is about to be put there.
    [[nodiscard]] Cell cell_for(const Position& at) {
        for (PointGrid* grid = this;;) {
            for (std::size_t axis = 0; axis < axes; ++axis) grid->bounds_[axis].include(at[axis]);
            const std::uint32_t cell = cell_of(grid->axes_, at);
            if (grid->children_of(cell, cell).empty()) return {grid, cell};
            grid = &grid->children_[grid->children_before_[cell]];
        }
    }

    /// A hole in the cell, which it takes from a neighbour if need be. Each cell in between then passes one point from
    /// one of its ends to the other, and `moved(Point&)` hears of that. Null if the cell is crowded or no hole is near.
    template <class Moved>
    [[nodiscard]] Point* make_room(std::uint32_t cell, Moved moved) {
        constexpr std::uint32_t furthest = 64;  // in slots, and in cells
        const std::uint32_t begin = starts_[cell];
        if (starts_[cell + 1] - begin > most_in_cell) return nullptr;
        const auto fill = [&](std::uint32_t gap, std::uint32_t from) {
            if (gap != from) moved(points_[gap] = points_[from]);
            return from;
        };

        const auto last_cell =
            static_cast<std::uint32_t>(std::min<std::size_t>(cell + furthest + 1, starts_.size() - 1));
        for (std::uint32_t slot = begin; slot < std::min(starts_[last_cell], begin + 2 * furthest); ++slot) {
            if (points_[slot].entity != 0) continue;
            std::uint32_t owner = cell;
            while (starts_[owner + 1] <= slot) ++owner;
            for (; owner > cell; --owner) slot = fill(slot, starts_[owner]++);
            return &points_[slot];
        }
        const std::uint32_t lowest =
            std::max(starts_[cell - std::min(cell, furthest)], begin - std::min(begin, furthest));
        for (std::uint32_t slot = begin; slot-- > lowest;) {
            if (points_[slot].entity != 0) continue;
            std::uint32_t owner = cell;
            while (starts_[owner] > slot) --owner;
            for (; owner < cell; ++owner) slot = fill(slot, --starts_[owner + 1]);
            return &points_[slot];
        }
        return nullptr;
    }

private:
    static constexpr std::size_t points_per_cell = 5;
    static constexpr std::uint32_t most_in_cell = 64;
    static constexpr unsigned deepest = 8;
    /// Squared distances are compared with this much to spare, which covers all rounding.
    static constexpr double leeway = 1 + 1e-9;

    static double square(double x) { return x * x; }

    [[nodiscard]] KITH_INLINE static std::uint32_t cell_of(const std::array<GridAxis<Real>, axes>& along,
                                                           const Position& at) {
        std::uint32_t cell = 0;
        for (std::size_t axis = axes; axis-- > 0;) cell = cell * along[axis].cells() + along[axis].cell_of(at[axis]);
        return cell;
    }
    [[nodiscard]] KITH_INLINE Run run_of(std::uint32_t first_cell, std::uint32_t last_cell) const {
        return {points_.data() + starts_[first_cell], points_.data() + starts_[last_cell + 1]};
    }
    [[nodiscard]] KITH_INLINE std::span<const PointGrid> children_of(std::uint32_t first_cell,
                                                                     std::uint32_t last_cell) const {
        if (KITH_LIKELY(children_.empty())) return {};
        return {children_.data() + children_before_[first_cell], children_.data() + children_before_[last_cell + 1]};
    }

    // Goes outwards along an axis, and then along each earlier one. `spent` is the squared distance along later ones.
    template <std::size_t axis, class Visit>
    void spread(const Center& center, const double& reach, double spent, std::uint32_t outer, Visit& visit) const {
        const GridAxis<Real>& along = axes_[axis];
        const std::uint32_t row = outer * along.cells();
        if constexpr (axis == 0) {
            const double half =
                std::isinf(reach * leeway) ? HUGE_VAL : std::sqrt(std::max(reach * leeway - spent, 0.0)) + 1e-150;
            const std::uint32_t first = row + along.cell_of_bound(center[0] - half);
            const std::uint32_t last = row + along.cell_of_bound(center[0] + half);
            visit(run_of(first, last));
            for (const PointGrid& child : children_of(first, last)) child.each_run_near(center, reach, visit);
        } else {
            const auto enter = [&](std::uint32_t cell) {
                const double further = spent + square(along.gap(center[axis], cell));
                if (further > reach * leeway) return false;
                spread<axis - 1>(center, reach, further, row + cell, visit);
                return true;
            };
            const std::uint32_t home = along.cell_of_bound(center[axis]);
            for (std::uint32_t cell = home; cell < along.cells() && enter(cell);) ++cell;
            for (std::uint32_t cell = home; cell > 0 && enter(cell - 1);) --cell;
        }
    }

    void fit_axes(Run points) {
        Position low;
        Position high;
        low.fill(std::numeric_limits<Real>::infinity());
        high.fill(-std::numeric_limits<Real>::infinity());
        for (const Point& point : points) {
            for (std::size_t axis = 0; axis < axes; ++axis) {
                low[axis] = std::min(low[axis], point.at[axis]);
                high[axis] = std::max(high[axis], point.at[axis]);
            }
        }
        Box covered{};
        for (std::size_t axis = 0; axis < axes; ++axis) {
            bounds_[axis] = {low[axis], high[axis]};
            if (!points.empty()) covered[axis] = sampled_extent(points, axis);
        }
        // Nearly all points may be in one place. The rest must then be told from them.
        if (std::ranges::none_of(covered, [](Extent extent) { return extent.low < extent.high; })) covered = bounds_;
        std::array<std::uint32_t, axes> counts{};
        choose_cell_counts(covered, points.size() / points_per_cell, counts);
        for (std::size_t axis = 0; axis < axes; ++axis) axes_[axis] = {covered[axis], counts[axis]};
    }

    // The steps are large and prime, so that the sample is fair to points that were made in rows.
    [[nodiscard]] Extent sampled_extent(Run points, std::size_t axis) const {
        std::array<double, 256> sample{};
        const std::size_t count = std::clamp<std::size_t>(points.size() / 8, 16, sample.size());
        for (std::size_t i = 0; i < count; ++i)
            sample[i] = points[static_cast<std::size_t>(i * std::uint64_t{2654435761} % points.size())].at[axis];
        const Extent usual = usual_extent({sample.data(), count});
        return {std::max(usual.low, bounds_[axis].low), std::min(usual.high, bounds_[axis].high)};
    }

    // Finds the cell of each point, and counts the points of each cell in the place of its end in `starts_`.
    void count_points(Run points, FlatArray<std::uint32_t>& cells) {
        std::size_t cell_count = 1;
        for (const GridAxis<Real>& axis : axes_) cell_count *= axis.cells();
        starts_.clear();
        starts_.resize(cell_count + 1);
        cells.clear();
        std::uint32_t* cell = cells.extend(points.size());
        const std::array<GridAxis<Real>, axes> along = axes_;  // a copy, which the stores cannot change
        for (const Point& point : points) *cell++ = cell_of(along, point.at);
        std::uint32_t* counts = starts_.data() + 1;
        for (const std::uint32_t number : cells) ++counts[number];
    }

    // Takes the crowded cells' points out of the counts.
    void find_crowds(FlatArray<Crowd>& crowds) {
        children_before_.clear();
        for (std::uint32_t cell = 0; cell + 1 < starts_.size(); ++cell) {
            if (KITH_LIKELY(starts_[cell + 1] <= most_in_cell)) continue;
            crowds.push_back({cell, std::exchange(starts_[cell + 1], 0)});
            children_before_.resize(starts_.size());
            children_before_[cell + 1] = 1;
        }
        std::partial_sum(children_before_.begin(), children_before_.end(), children_before_.begin());
    }

    // Sorts the points by cell, and returns the number of slots. Those of the crowds come after the slots, in order.
    // Meanwhile the end of each cell is where its next point goes.
    std::uint32_t place_points(Run points, const FlatArray<std::uint32_t>& cells, std::span<const Crowd> crowds) {
        points_.clear();
        Point* placed = points_.extend(points.size() + starts_.size());
        std::uint32_t* next = starts_.data() + 1;
        std::uint32_t slots = 0;
        for (std::uint32_t& end : std::span{next, starts_.size() - 1}) {
            const std::uint32_t count = end;
            placed[slots] = hole;
            slots += count != 0 ? 1 : 0;
            end = slots;
            slots += count;
        }
        std::uint32_t waiting = slots;
        for (const Crowd& crowd : crowds) next[crowd.cell] = std::exchange(waiting, waiting + crowd.count);
        const std::uint32_t* cell = cells.data();
        for (const Point& point : points) placed[next[*cell++]++] = point;
        for (const Crowd& crowd : crowds) starts_[crowd.cell + 1] = starts_[crowd.cell];
        return slots;
    }

    std::array<GridAxis<Real>, axes> axes_;
    Box bounds_;                       // of all points, those of its children too
    FlatArray<std::uint32_t> starts_;  // of each cell in `points_`, and then their end
    FlatArray<Point> points_;
    Vector<PointGrid> children_;                // in the order of their cells
    FlatArray<std::uint32_t> children_before_;  // as `starts_`, if there are any
    std::size_t built_with_ = 0;
    MemoryUse memory_use_of_children_;
};

}  // namespace kith::detail::engine
