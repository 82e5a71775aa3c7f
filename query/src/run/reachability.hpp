// Tests for a path between two given entities.
#pragma once

#include <optional>
#include <vector>

#include "run/hop_search.hpp"

namespace kith::detail::engine {

/// Numbers the entities of a relation so that most tests for a path need no search, and in a forest none does.
///
///     A ◄── B ◄── C        a depth-first walk down from A finishes C, B, D, A, and numbers them 1 to 4
///     ▲
///     └──── D              B's walk covered 1 to 2, so C reaches B, and D, at 3, cannot
///
/// The entities of a cycle share a number. With several targets, a source may have been numbered by another target's
/// walk, and then the numbers can only rule a path out.
class PathNumbers {
public:
    explicit PathNumbers(const Relation& pairs);

    /// Whether there is a path of one pair or more, other than a pair of an entity to itself; nothing if unsure.
    [[nodiscard]] std::optional<bool> has_path(Index source, Index target) const;

private:
    class Walk;

    /// A largest set of entities that all reach each other, or one entity that is on no cycle.
    struct Component {
        /// All from this number to its own reach it, and none below `lowest` does.
        std::uint32_t first_covered;
        std::uint32_t lowest;
        bool is_cycle;
    };

    IndexMap<std::uint32_t> numbers_;
    std::vector<Component> components_{1};  // by number, from 1
};

/// Tells whether `R(source, target)` holds. It starts with a search from each source. Once those have cost as much as
/// the whole relation, it turns to one search back from the target if that stays the same, or else to `PathNumbers`.
class Reachability {
public:
    explicit Reachability(const Storage& storage)
        : storage_{storage}, forward_{storage, Direction::forward}, back_{storage, Direction::back}, hops_{storage} {}

    /// Call it when the world may have changed.
    void forget();
    bool holds(const MatchRule& match, Index source, Index relation, Index target, Meter& meter);

private:
    const Storage& storage_;
    Closure forward_;
    Closure back_;
    PairHops hops_;
    // The entities that forward searches have visited: for the latest target, and for the latest relation.
    Index target_ = 0;
    std::size_t target_effort_ = 0;
    Index relation_ = 0;
    std::size_t relation_effort_ = 0;
    std::optional<PathNumbers> numbers_;
};

}  // namespace kith::detail::engine
