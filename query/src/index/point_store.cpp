// Keeps points in grids as they move.
//
// A point that stays in its cell is written in place. One that leaves takes a hole in its new cell. If there is none,
// as when a crowd gathers, it goes to a small extra grid. Extra grids are merged whenever one grows near the size of
// the one before it, so there are few, and each point is rebuilt a logarithmic number of times before all are rebuilt
// as one.
#include "index/point_store.hpp"

#include <algorithm>
#include <cstring>

#include "index/point_grid.hpp"

namespace kith::detail::engine {
namespace {

bool are_all(std::span<const Place> places, TypeKind kind) {
    return std::ranges::all_of(places, [&](const Place& place) { return place.type->kind() == kind; });
}

/// `Real` is float if the coordinates are, which halves the memory. Distances are always worked out in doubles.
template <class Real, std::size_t axes>
class GridStore final : public PointStore {
public:
    GridStore(const State& state, IndexedValues& values, std::vector<Place> places)
        : PointStore{std::move(places), state.storage().allocator()},
          state_{state},
          values_{values},
          grids_(allocator()),
          slots_{allocator()},
          are_reals_{are_all(coordinates, real_kind)},
          gathered_{allocator()},
          workspace_{allocator()} {
        std::ranges::transform(coordinates, offsets_.begin(), &Place::offset);
        clear();
    }

    [[nodiscard]] std::size_t size() const override { return size_; }

    void within(const Center& center, double radius, std::size_t most, FoundEntities& out) const override {
        if (!(radius >= 0) || !is_finite(center)) return;
        const double half = radius * (1 + 1e-9) + 1e-150;  // whatever passes the test is in the box, despite rounding
        typename Grid::Box box;
        for (std::size_t axis = 0; axis < axes; ++axis) box[axis] = {center[axis] - half, center[axis] + half};
        search(box, most, out, [from = center, reach = radius * radius](const Point& point) {
            return squared_distance(point, from) <= reach;
        });
    }

    void inside(const Box& wanted, std::size_t most, FoundEntities& out) const override {
        typename Grid::Box box;
        std::copy_n(wanted.begin(), axes, box.begin());
        if (!std::ranges::all_of(box, [](Extent extent) { return extent.low <= extent.high; })) return;
        search(box, most, out, [box](const Point& point) {
            unsigned passed = 1;
            for (std::size_t axis = 0; axis < axes; ++axis)
                passed &= unsigned{point.at[axis] >= box[axis].low} & unsigned{point.at[axis] <= box[axis].high};
            return passed != 0;
        });
    }

    // Any `count` points tell how far the search must reach at most, so it starts with some that are likely to be near.
    [[nodiscard]] std::vector<Neighbour> nearest(const Center& center, std::size_t count) const override {
        count = std::min(count, size_);
        std::vector<Neighbour> best;  // a heap, with the furthest on top
        if (count == 0 || !is_finite(center)) return best;
        best.reserve(count + 1);
        double reach = HUGE_VAL;
        const auto visit = [&](Run run) {
            for (const Point& point : run) {
                const Neighbour found{squared_distance(point, center), point.entity};
                if (!(found.squared_distance <= reach)) continue;
                best.push_back(found);
                std::push_heap(best.begin(), best.end());
                if (best.size() > count) {
                    std::pop_heap(best.begin(), best.end());
                    best.pop_back();
                }
                if (best.size() == count) reach = best.front().squared_distance;
            }
        };
        typename Grid::Center from;
        std::copy_n(center.begin(), axes, from.begin());
        visit(grids_[0].run_around(from, 2 * count + 8));
        best.clear();
        for (const Grid& grid : grids_) grid.each_run_near(from, reach, visit);
        std::sort_heap(best.begin(), best.end());
        return best;
    }

    void each_point(FunctionRef<void(Index, const Center&)> visit) const override {
        for (const Grid& grid : grids_) {
            grid.each_point([&](const Point& point) {
                Center at{};
                std::ranges::copy(point.at, at.begin());
                visit(point.entity, at);
            });
        }
    }

private:
    using Grid = PointGrid<Real, axes>;
    using Point = typename Grid::Point;
    using Position = typename Grid::Position;
    using Run = typename Grid::Run;
    using Workspace = typename Grid::Workspace;

    static constexpr TypeKind real_kind = std::is_same_v<Real, float> ? TypeKind::f32 : TypeKind::f64;

    [[nodiscard]] Allocator* allocator() const { return state_.storage().allocator(); }

    template <class Numbers>
    KITH_INLINE static bool is_finite(const Numbers& at) {
        unsigned finite = 1;
        for (std::size_t axis = 0; axis < axes; ++axis) finite &= unsigned{std::isfinite(at[axis])};
        return finite != 0;
    }

    KITH_INLINE static double squared_distance(const Point& point, const Center& center) {
        double sum = 0;
        for (std::size_t axis = 0; axis < axes; ++axis) {
            const double apart = point.at[axis] - center[axis];
            sum = axis == 0 ? apart * apart : sum + apart * apart;
        }
        return sum;
    }

    template <class Passes>
    void search(const typename Grid::Box& box, std::size_t most, FoundEntities& out, Passes passes) const {
        const auto visit = [&](Run run) {
            if (out.size() > most) return;
            Index* next = out.room_for(run.size());
            for (const Point& point : run) {
                *next = point.entity;
                next += passes(point) ? 1 : 0;
            }
            out.keep_up_to(next);
        };
        for (const Grid& grid : grids_) grid.each_run_in(box, visit);
    }

    // ---- Reading the world ----

    [[nodiscard]] KITH_INLINE Position position_in(const void* value) const {
        Position at;
        for (std::size_t axis = 0; axis < axes; ++axis) {
            if (real_kind == TypeKind::f32 || are_reals_) {
                std::memcpy(&at[axis], at_offset(value, offsets_[axis]), sizeof(Real));
            } else {
                at[axis] = static_cast<Real>(read_scalar(state_, coordinates[axis], value).to_real());
            }
        }
        return at;
    }

    void gather(const ValueRun run) {
        Point* next = gathered_.extend(run.entities.size());
        for (std::size_t i = 0; i < run.entities.size(); ++i) {
            const Position at = position_in(run.at(i));
            if (KITH_LIKELY(is_finite(at))) {
                *next++ = {at, run.entities[i]};
            } else {
                unplaced.insert(run.entities[i]);
                gathered_.pop_back();
            }
        }
    }

    // ---- Keeping up ----

    [[nodiscard]] MemoryUse memory_use() const override {
        MemoryUse use = memory_use_of(grids_) + slots_.memory_use() + unplaced.memory_use();
        for (const Grid& grid : grids_) use += grid.memory_use();
        return use + MemoryUse{0, gathered_.memory_use().reserved + workspace_.bytes()};
    }

    void drop_grids() {
        grids_.clear();
        slots_ = {};
        workspace_ = Workspace{allocator()};
    }

    void clear() override {
        drop_grids();
        gathered_.clear();
        build_all();
    }

    void rebuild() override {
        unplaced.clear();
        gathered_.clear();
        if (!coordinates.empty()) values_.each_run([&](const ValueRun& run) { gather(run); });
        build_all();
    }

    void build_all() {
        size_ = gathered_.size();
        if (gathered_.capacity() / 4 > size_ + 16) {
            gathered_.shrink();
            drop_grids();
        }
        workspace_.resize(grids_, 1);
        grids_[0].build({gathered_.data(), size_}, workspace_);
        slots_.clear();
    }

    void update(std::span<const Touched> touched) override {
        if (touched.size() * price_of_move > price_of_building_point * size_ + 256 || coordinates.empty()) {
            rebuild();
            return;
        }
        // A world in which everything moves in each frame never needs these.
        if (slots_.empty()) note_slots(grids_[0]);
        gathered_.clear();
        for (const Touched value : touched) look_again(value.entity);

        std::size_t extra = gathered_.size();
        for (const Grid& grid : std::span{grids_}.subspan(1)) extra += grid.built_with();
        const std::size_t built = grids_[0].built_with();
        if (extra > built / 8 + 32 || 2 * size_ + 32 < built) {
            rebuild();
        } else if (!gathered_.empty()) {
            add_extra_grid();
        }
    }

    // A point that finds no room is gathered.
    void look_again(Index entity) {
        Point* old = slots_.get(entity);
        if (old == &gathered_marker_) return;
        const void* value = values_.find({entity, 0});
        const Position at = value ? position_in(value) : Grid::hole.at;
        if (old && old->at == at) return;
        if (KITH_UNLIKELY(!is_finite(at))) return take_out(entity, old, value != nullptr);
        if (!old) {
            unplaced.erase(entity);
            ++size_;
        }

        const typename Grid::Cell cell = grids_[0].cell_for(at);
        if (old && cell.contains(old)) {
            old->at = at;
            return;
        }
        if (old) *old = Grid::hole;
        Point* room = cell.grid->make_room(cell.number, [&](Point& moved) { slots_.at(moved.entity) = &moved; });
        if (room) {
            *room = {at, entity};
        } else {
            gathered_.push_back({at, entity});
        }
        slots_.ensure(entity) = room ? room : &gathered_marker_;
    }

    void take_out(Index entity, Point* old, bool has_value) {
        if (has_value) {
            unplaced.insert(entity);
        } else {
            unplaced.erase(entity);
        }
        if (!old) return;
        *old = Grid::hole;
        slots_.erase(entity);
        --size_;
    }

    void add_extra_grid() {
        while (grids_.size() > 1 && grids_.back().built_with() <= 4 * gathered_.size()) {
            grids_.back().each_point([&](const Point& point) { gathered_.push_back(point); });
            workspace_.resize(grids_, grids_.size() - 1);
        }
        workspace_.resize(grids_, grids_.size() + 1);
        grids_.back().build({gathered_.data(), gathered_.size()}, workspace_);
        note_slots(grids_.back());
    }

    void note_slots(const Grid& grid) {
        grid.each_point([&](Point& point) { slots_.ensure(point.entity) = &point; });
    }

    const State& state_;
    IndexedValues& values_;

    Vector<Grid> grids_;      // the main one, then the extra ones from the largest down
    IndexMap<Point*> slots_;  // of every point, or empty until it is needed
    std::size_t size_ = 0;

    std::array<std::size_t, axes> offsets_{};
    bool are_reals_;

    FlatArray<Point> gathered_;  // for the next build
    Point gathered_marker_{};    // stands in `slots_` for their slots meanwhile
    Workspace workspace_;
};

template <class Real>
std::unique_ptr<PointStore> make_grid_store(const State& state, IndexedValues& values, std::vector<Place> coordinates) {
    if (coordinates.size() == 3) return std::make_unique<GridStore<Real, 3>>(state, values, std::move(coordinates));
    return std::make_unique<GridStore<Real, 2>>(state, values, std::move(coordinates));
}

}  // namespace

std::unique_ptr<PointStore> PointStore::make(const State& state, IndexedValues& values,
                                             std::vector<Place> coordinates) {
    const auto make_one = are_all(coordinates, TypeKind::f32) ? make_grid_store<float> : make_grid_store<double>;
    return make_one(state, values, std::move(coordinates));
}

}  // namespace kith::detail::engine
