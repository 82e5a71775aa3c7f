// A relation's pairs by entity index, followed in one direction: what the graph algorithms run on.
#pragma once

#include <utility>
#include <vector>

#include "kith/relations/detail/state.hpp"
#include "kith/relations/graph.hpp"

namespace kith::detail {

struct Digraph {
    const State& state;
    const Relation* pairs;  // null if there are none
    Direction direction;

    Digraph(const World& world, Entity relation, Direction way)
        : state{state_of(world)},
          pairs{world.alive(relation) ? state.storage().relation(relation.index) : nullptr},
          direction{way} {}

    [[nodiscard]] Linked next(Index entity) const {
        if (!pairs) return {};
        return direction == Direction::up ? Linked{pairs->targets(entity)} : pairs->sources(entity);
    }

    /// The source and the target of the pair that leads from an entity to one of its `next`.
    [[nodiscard]] std::pair<Index, Index> pair_between(Index entity, Index neighbour) const {
        return direction == Direction::up ? std::pair{entity, neighbour} : std::pair{neighbour, entity};
    }

    /// Every entity at either end of a pair, some of them twice.
    [[nodiscard]] std::vector<Index> nodes() const {
        std::vector<Index> found;
        if (!pairs) return found;
        pairs->all_sources(found);
        pairs->all_targets(found);
        return found;
    }
};

}  // namespace kith::detail
