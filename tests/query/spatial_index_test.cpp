// A spatial index against a scan, on points that suit a grid badly.
#include "kith/query/spatial_index.hpp"

#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>
#include <random>

#include "kith/query/query.hpp"
#include "kith/relations/snapshot.hpp"
#include "reference/scenario.hpp"

namespace spatial_index_test {

using namespace kith;
using Entities = std::vector<Entity>;
using Point = SpatialIndex::Point;

struct Flat {
    float x, y;

    static Flat from(Point at) { return {static_cast<float>(at.x), static_cast<float>(at.y)}; }
    [[nodiscard]] Point point() const { return {x, y}; }
};
KITH_REFLECT(Flat, x, y);

struct Deep {
    double x, y, z;

    static Deep from(Point at) { return {at.x, at.y, at.z}; }
    [[nodiscard]] Point point() const { return {x, y, z}; }
};
KITH_REFLECT(Deep, x, y, z);

struct Tile {
    int height = 0;
    std::array<std::int16_t, 2> at{};
};

namespace {

double squared_distance(Point a, Point b) {
    return (a.x - b.x) * (a.x - b.x) + (a.y - b.y) * (a.y - b.y) + (a.z - b.z) * (a.z - b.z);
}

enum class Shape { even, clusters, lattice, line, pile, wild };

template <class Position>
class Crowd {
public:
    Crowd(unsigned seed, Shape shape, Entity storage) : random_{seed}, shape_{shape}, index_{make_index(storage)} {
        for (Entity& unit : units_) unit = world_.spawn(position());
        world_.check(start_.take(world_));
    }

    void edit() {
        const auto way = random_() % 16;
        if (way == 0) return world_.check(start_.restore(world_));
        if (way == 1 && !world_.has(world_.id<Position>(), Shared))
            return world_.query<Position>().each([&](Position& written) { written = position(); });
        // Now and then all go to one place, where there is no room for them.
        const Position meeting = position();
        for (int i = 0; i < 12; ++i) {
            const Entity unit = units_[random_() % units_.size()];
            if (random_() % 8 == 0) {
                world_.remove<Position>(unit);
            } else {
                world_.set(unit, way < 7 ? meeting : position());
            }
        }
    }

    void check() {
        const Point center = position().point();
        const Point corner = position().point();
        const double radius =
            random_() % 2 == 0 ? std::floor(between(0, 12)) : std::sqrt(squared_distance(center, corner));
        const bool is_finite = std::isfinite(center.x + center.y + center.z);
        const Point low{std::min(center.x, corner.x), std::min(center.y, corner.y), std::min(center.z, corner.z)};
        const Point high{std::max(center.x, corner.x), std::max(center.y, corner.y), HUGE_VAL};
        Entities within;
        Entities inside;
        std::vector<std::pair<double, Entity>> by_distance;
        for (const Entity unit : units_) {
            const Point at = world_.has<Position>(unit) ? world_.get<Position>(unit)->point() : Point{NAN, NAN};
            if (!std::isfinite(at.x + at.y + at.z)) continue;
            if (at.x >= low.x && at.x <= high.x && at.y >= low.y && at.y <= high.y && at.z >= low.z)
                inside.push_back(unit);
            if (!is_finite) continue;
            if (squared_distance(at, center) <= radius * radius) within.push_back(unit);
            by_distance.emplace_back(squared_distance(at, center), unit);
        }
        REQUIRE((index_.within(center, radius) == within));
        REQUIRE((index_.inside(low, high) == inside));
        Entities visited;
        index_.each_within(center, radius, [&](Entity unit) { visited.push_back(unit); });
        REQUIRE((visited == within));

        const std::size_t count = std::min<std::size_t>(by_distance.size(), 1 + random_() % 9);
        std::ranges::partial_sort(by_distance, by_distance.begin() + static_cast<std::ptrdiff_t>(count));
        Entities nearest;
        for (std::size_t i = 0; i < count; ++i) nearest.push_back(by_distance[i].second);
        REQUIRE((index_.nearest(center, std::max<std::size_t>(count, 1)) == nearest));
    }

private:
    SpatialIndex make_index(Entity storage) { return {world_, world_.component<Position>().add(storage).entity()}; }

    double between(double low, double high) {
        return low + (high - low) * static_cast<double>(random_() % 100'000) / 1e5;
    }

    // Braces are evaluated in order.
    Position position() {
        const Point any{between(0, 100), between(0, 100), between(0, 100)};
        const auto rarely = random_() % 40;
        const double cluster = static_cast<double>(rarely % 3) * 1e4;
        switch (shape_) {
            case Shape::even: return Position::from(any);
            case Shape::clusters: return Position::from({cluster + any.x / 9, cluster + any.y / 9, any.z / 9});
            case Shape::lattice: return Position::from({std::floor(any.x / 8), std::floor(any.y / 8), 3});
            case Shape::line: return Position::from({-5, any.y * any.y * any.y, 0});
            case Shape::pile: return Position::from(rarely < 2 ? any : Point{1, 1, 1});
            case Shape::wild: break;
        }
        const std::array<Point, 4> odd{{{NAN, 1, 1}, {2, -HUGE_VAL, 2}, {3e30, -1e25, 7}, {1e-40, 0, 0}}};
        return Position::from(rarely < odd.size() ? odd[rarely] : any);
    }

    std::mt19937 random_;
    Shape shape_;
    World world_;
    SpatialIndex index_;
    Entities units_ = Entities(400);
    Snapshot start_;
};

template <class Position>
void compare_with_scans(unsigned seed) {
    CAPTURE(seed);
    Crowd<Position> crowd{seed, static_cast<Shape>(seed % 6),
                          std::array{Tracked, Tracked, Sparse, CanToggle, Tracked}[seed % 5]};
    for (int round = 0; round < 40; ++round) {
        crowd.edit();
        crowd.check();
        crowd.check();
    }
}

}  // namespace

TEST_CASE("a spatial index finds what a scan does, as points of any spread move") {
    for (const unsigned seed : reference::seeds(6)) {
        compare_with_scans<Flat>(seed);
        compare_with_scans<Deep>(seed + 6);
    }
}

TEST_CASE("each pair within a radius is visited once, in the order of slots") {
    World world;
    const SpatialIndex index{world, &Tile::at};
    Entities tiles;
    for (const int x : {0, 30, 3, 4, 34}) tiles.push_back(world.spawn(Tile{.at{static_cast<std::int16_t>(x), 0}}));
    std::vector<std::pair<Entity, Entity>> pairs;
    index.each_pair(4, [&](Entity first, Entity second) { pairs.emplace_back(first, second); });
    CHECK((pairs ==
           decltype(pairs){{tiles[0], tiles[2]}, {tiles[0], tiles[3]}, {tiles[1], tiles[4]}, {tiles[2], tiles[3]}}));
}

TEST_CASE("instances are found where their base is, and the prefab is not") {
    World world;
    const SpatialIndex index{world, world.component<Flat>().add({OnInstantiate, Inherit}).entity()};
    const Entity tower = world.prefab("Tower").set(Flat{1, 1});
    const Entity plain = world.spawn().add({IsA, tower});
    const Entity moved = world.spawn(Flat{9, 9}).add({IsA, tower});
    CHECK((index.within({1, 1}, 0) == Entities{plain}));
    world.get_mut<Flat>(tower)->x = 8;
    CHECK((index.nearest({9, 8}, 5) == Entities{moved, plain}));
    world.remove<Flat>(moved);
    CHECK((index.within({8, 1}, 0) == Entities{plain, moved}));
}

TEST_CASE("a spatial index is refused on anything but two or three numbers") {
    World world;
    world.component<Flat>("Flat");
    CHECK(SpatialIndex::make(world, "Flat.x").error().message ==
          "a spatial index takes two or three numbers, which 'Flat.x' is not");
    CHECK(SpatialIndex::make(world, world.component<Tile>().entity()).error().message.ends_with("not reflected"));
    CHECK(SpatialIndex::make(world, Entity{}).error().code == ErrorCode::dead_entity);
}

}  // namespace spatial_index_test
