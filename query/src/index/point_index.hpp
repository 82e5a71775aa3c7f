// The inside of a spatial index.
#pragma once

#include <array>
#include <memory>

#include "index/found_entities.hpp"
#include "index/grid_axis.hpp"
#include "index/world_index.hpp"

namespace kith::detail::engine {

/// The two or three numbers that a value consists of; else nothing.
std::vector<Place> coordinates_in(const Place& whole);

/// Searches need a `refresh` first. They find only finite positions, and ignore a third axis that the index lacks.
class PointIndex : public WorldIndex {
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

    static Result<std::unique_ptr<PointIndex>> make(State& state, const IndexedField& field);

    /// Where the coordinates lie in the component. Empty while it has no type that suits the index.
    [[nodiscard]] std::span<const Place> coordinates() const { return coordinates_; }
    /// The number of finite positions.
    [[nodiscard]] virtual std::size_t size() const = 0;
    /// The entities with a coordinate that is NaN or infinite.
    [[nodiscard]] const IndexSet& unplaced() const { return unplaced_; }

    // These append in no particular order. Once they have found more than `most` they may stop.
    virtual void within(const Center& center, double radius, std::size_t most, FoundEntities& out) const = 0;
    virtual void inside(const Box& box, std::size_t most, FoundEntities& out) const = 0;
    /// Nearest first.
    [[nodiscard]] virtual std::vector<Neighbour> nearest(const Center& center, std::size_t count) const = 0;
    /// Every entity with its position, in no particular order.
    virtual void each_point(FunctionRef<void(Index, const Center&)> visit) const = 0;

protected:
    using WorldIndex::WorldIndex;

    std::vector<Place> coordinates_;
    IndexSet unplaced_{allocator()};
};

}  // namespace kith::detail::engine
