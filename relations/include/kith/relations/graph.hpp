// Graph algorithms over any relation. All are iterative, safe on cycles, and follow owned pairs only.
#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

#include "kith/relations/world.hpp"

namespace kith {

/// Which way a pair is followed.
enum class Direction {
    up,    ///< From source to target: towards parents, or dependencies.
    down,  ///< From target to source: towards children, or dependants.
};

/// What a walk does after visiting an entity.
enum class Walk { proceed, skip, stop };

/// Takes an entity and its number of steps from the start. `Walk::skip` leaves out what lies beyond it.
using WalkVisitor = FunctionRef<Walk(Entity entity, std::size_t depth)>;

/// A path and its length.
struct WeightedPath {
    /// From start to end, both included; empty if there is no path.
    std::vector<Entity> entities;
    double length = 0;
};

/// An entity, and how much of it one start takes.
struct PathTotal {
    Entity entity;
    double total = 0;
};

/// A relation seen as a directed graph. It holds no data, so it is always current.
class Graph {
public:
    /// The world must outlive it.
    Graph(const World& world, Entity relation, Direction direction = Direction::up)
        : world_{&world}, relation_{relation}, direction_{direction} {}

    /// Visits the start and all that it reaches, once each, nearest first. The world is locked meanwhile.
    void breadth_first(Entity start, WalkVisitor visit) const;
    /// The same, with each entity followed by all that lies beyond it.
    void depth_first(Entity start, WalkVisitor visit) const;
    /// All that is one or more steps away, nearest first. That includes the start if it is on a cycle.
    [[nodiscard]] std::vector<Entity> reachable(Entity start) const;

    /// A path of the fewest steps, both ends included; empty if there is none.
    [[nodiscard]] std::vector<Entity> shortest_path(Entity from, Entity to) const;
    /// A path with the least sum of a numeric field of the pairs' values, such as `km` or `cost.fuel`.
    /// A negative or NaN weight on the way is an error.
    [[nodiscard]] Result<WeightedPath> shortest_path(Entity from, Entity to, std::string_view field) const;

    /// For each entity that the start reaches, the product of a numeric field along each path to it, summed over those
    /// paths: a bill of materials. Each comes before all that it reaches. It costs the pairs that are reached, however
    /// many paths they form. A cycle on the way is an error that names it.
    [[nodiscard]] Result<std::vector<PathTotal>> roll_up(Entity start, std::string_view field) const;

    /// Every entity in a pair, each before all that it reaches. A cycle is an error that names it.
    [[nodiscard]] Result<std::vector<Entity>> topological_order() const;
    /// The entities in a pair, as sets whose members all reach each other. A set comes after those that it reaches.
    [[nodiscard]] std::vector<std::vector<Entity>> strongly_connected_components() const;
    /// The components that hold a cycle: those of several entities, or of one that is its own target.
    [[nodiscard]] std::vector<std::vector<Entity>> cycles() const;
    /// An entity that both are or reach, and that no other such entity reaches but through a cycle; null if none.
    /// Of several, one nearest to `a`.
    [[nodiscard]] Entity lowest_common_ancestor(Entity a, Entity b) const;

private:
    const World* world_;
    Entity relation_;
    Direction direction_;
};

/// All that the entity reaches through targets, nearest first.
inline std::vector<Entity> ancestors(const World& world, Entity entity, Entity relation = ChildOf) {
    return Graph{world, relation, Direction::up}.reachable(entity);
}

/// All that reaches the entity, nearest first.
inline std::vector<Entity> descendants(const World& world, Entity entity, Entity relation = ChildOf) {
    return Graph{world, relation, Direction::down}.reachable(entity);
}

}  // namespace kith
