// Searches that count their steps, for `R{least,most}`.
#pragma once

#include <span>
#include <vector>

#include "kith/core/callback.hpp"
#include "run/graph.hpp"

namespace kith::detail::engine {

/// Breadth-first searches from both ends of a path. Each is kept, and goes on from where it was if its start stays the
/// same. The range starts at 1 or more, and must not change.
class HopSearch {
public:
    /// Adds to `found` all that lies one pair from an entity of `frontier`. It returns false if the run must stop.
    using Widen = FunctionRef<bool(Direction direction, std::span<const Index> frontier, Visited& found)>;

    explicit HopSearch(const Storage& storage) : storage_{storage} {}

    /// Call it when the pairs may have changed.
    void forget() { forward_.start = back_.start = 0; }
    /// The entities whose distance from `start`, or to it, is in the range, nearest first.
    std::span<const Index> within(Hops hops, Direction direction, Index start, Widen widen);
    /// Whether the distance from `source` to `target` is in the range.
    bool holds(Hops hops, Index source, Index target, Widen widen);

private:
    /// All that lies from 1 to `radius` pairs from `start`.
    struct Ball {
        Direction direction;
        Index start = 0;
        std::uint64_t radius = 0;
        Visited found;
        /// Those of `found` that are nearer than the range. They are also its first ones.
        Visited too_near;
        /// Those at the radius: at first, the start.
        std::vector<Index> frontier;
    };

    void restart(Ball& ball, Index start) const;
    /// Adds 1 to the radius. False if that found nothing, or the run must stop.
    static bool grow(Ball& ball, Hops hops, Widen widen);

    const Storage& storage_;
    Ball forward_{Direction::forward};
    Ball back_{Direction::back};
    /// The entities visited from the other end, for as long as one end has stayed the same.
    std::size_t thrown_away_ = 0;
};

/// A `HopSearch` along the pairs of a relation.
class PairHops {
public:
    explicit PairHops(const Storage& storage) : storage_{storage}, search_{storage} {}

    /// Call it when the world may have changed.
    void forget() { relation_ = 0; }
    std::span<const Index> within(Hops hops, Direction direction, Index relation, Index start, Meter& meter);
    bool holds(Hops hops, Index source, Index relation, Index target, Meter& meter);

private:
    const Relation& turn_to(Index relation);

    const Storage& storage_;
    HopSearch search_;
    Index relation_ = 0;
};

}  // namespace kith::detail::engine
