// The positions that a spatial index holds, for one layout of their coordinates.
#pragma once

#include <array>
#include <memory>
#include <utility>
#include <vector>

#include "index/found_entities.hpp"
#include "index/grid_axis.hpp"
#include "index/indexed_values.hpp"
#include "resolve/values.hpp"

namespace kith::detail::engine {

/// Searches find only finite positions, and ignore a third axis that the store lacks.
class PointStore {
public:
    using Center = std::array<double, 3>;
    using Box = std::array<Extent, 3>;

    struct Neighbour {
        double squared_distance;
        Index entity;

        friend bool operator<(Neighbour a, Neighbour b) {
            return a.squared_distance != b.squared_distance ? a.squared_distance < b.squared_distance
                                                            : a.entity < b.entity;
        }
    };

    /// As `WorldIndex::Price`.
    static constexpr std::uint64_t price_of_move = 16;
    static constexpr std::uint64_t price_of_building_point = 3;

    /// An empty one, for two or three coordinates. With none, it stays empty.
    static std::unique_ptr<PointStore> make(const State& state, IndexedValues& values, std::vector<Place> coordinates);
    PointStore(const PointStore&) = delete;
    PointStore& operator=(const PointStore&) = delete;
    virtual ~PointStore() = default;

    /// The number of finite positions.
    [[nodiscard]] virtual std::size_t size() const = 0;
    // These append in no particular order. Once they have found more than `most` they may stop.
    virtual void within(const Center& center, double radius, std::size_t most, FoundEntities& out) const = 0;
    virtual void inside(const Box& box, std::size_t most, FoundEntities& out) const = 0;
    /// Nearest first.
    [[nodiscard]] virtual std::vector<Neighbour> nearest(const Center& center, std::size_t count) const = 0;
    /// Every entity with its position, in no particular order.
    virtual void each_point(FunctionRef<void(Index, const Center&)> visit) const = 0;

    // As those of `WorldIndex`.
    virtual void update(std::span<const Touched> touched) = 0;
    virtual void rebuild() = 0;
    virtual void clear() = 0;
    [[nodiscard]] virtual MemoryUse memory_use() const = 0;

    /// Where the coordinates lie in the component.
    const std::vector<Place> coordinates;
    /// The entities with a coordinate that is NaN or infinite.
    IndexSet unplaced;

protected:
    PointStore(std::vector<Place> places, Allocator* allocator) : coordinates{std::move(places)}, unplaced{allocator} {}
};

}  // namespace kith::detail::engine
