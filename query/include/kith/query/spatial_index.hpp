// Finds entities by where they are.
#pragma once

#include <cstddef>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "kith/query/detail/indexed_member.hpp"

namespace kith {

namespace detail::engine {
class PointIndex;
}

/// An index on a component or a field that is two or three numbers: a reflected struct, or an array. It fits itself to
/// the points, and has nothing to tune. A position with a coordinate that is NaN or infinite is never found.
///
/// What it holds, when it is right, and which threads may use it are as for a `ValueIndex`. Pairs are not indexed.
class SpatialIndex {
public:
    /// An index on two numbers ignores `z`.
    struct Point {
        Point() = default;
        /// From numbers of any types, so that `{at.x, at.y}` serves for a position on a grid too.
        template <class X, class Y, class Z = double>
            requires(std::is_arithmetic_v<X> && std::is_arithmetic_v<Y> && std::is_arithmetic_v<Z>)
        Point(X first, Y second, Z third = 0)
            : x{static_cast<double>(first)}, y{static_cast<double>(second)}, z{static_cast<double>(third)} {}

        double x = 0;
        double y = 0;
        double z = 0;
    };

    /// On a component, as in `SpatialIndex{world, world.component<Position>()}`, or on its field at a path such as
    /// "pose.at".
    SpatialIndex(World& world, Entity component, std::string_view path = {})
        : SpatialIndex{world.unwrap(make(world, component, path))} {}
    /// On a component or a field as a query names it, such as "Position" or "Body.at".
    SpatialIndex(World& world, std::string_view field) : SpatialIndex{world.unwrap(make(world, field))} {}
    /// On a data member: `SpatialIndex{world, &Body::at}`.
    template <Component C, class Member>
    SpatialIndex(World& world, Member C::* member) : SpatialIndex{world, detail::IndexedMember{world, member}} {}
    /// As the constructors, but these return a refusal.
    static Result<SpatialIndex> make(World& world, Entity component, std::string_view path = {});
    static Result<SpatialIndex> make(World& world, std::string_view field);

    SpatialIndex(SpatialIndex&& other) noexcept : index_{std::exchange(other.index_, nullptr)} {}
    SpatialIndex& operator=(SpatialIndex&& other) noexcept {
        std::swap(index_, other.index_);
        return *this;
    }
    ~SpatialIndex();

    // Results are ordered by the entities' slots, unless stated. They are found before the first call of `visit`, which
    // may therefore edit the world, and then be given an entity that it has destroyed.

    /// The entities at a distance of `radius` or less.
    [[nodiscard]] std::vector<Entity> within(Point center, double radius) const;
    /// The same, without allocating for a few hundred.
    void each_within(Point center, double radius, FunctionRef<void(Entity)> visit) const;
    /// The entities in a box, or on its sides. Its corners may be infinite.
    [[nodiscard]] std::vector<Entity> inside(Point low, Point high) const;
    /// At most this many entities, the nearest first, and equally near ones by slot.
    [[nodiscard]] std::vector<Entity> nearest(Point center, std::size_t count) const;
    /// Visits once each two entities at a distance of `radius` or less, the one with the lower slot first. The pairs
    /// are found on the way, so the world is locked as in a query's loop, and `visit` must not write the component.
    void each_pair(double radius, FunctionRef<void(Entity, Entity)> visit) const;
    /// The number of finite positions.
    [[nodiscard]] std::size_t size() const;

private:
    SpatialIndex(World& world, const detail::IndexedMember& member);
    explicit SpatialIndex(detail::engine::PointIndex* index) : index_{index} {}

    detail::engine::PointIndex* index_;
};

}  // namespace kith
