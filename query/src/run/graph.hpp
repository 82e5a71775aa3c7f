// The searches that steps make along a relation. None recurses, and each visits an entity once.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "plan/goal.hpp"
#include "run/meter.hpp"

namespace kith::detail::engine {

/// The pairs of a relation; an empty set if it has none.
const Relation& pairs_of(const Storage& storage, Index relation);

/// A set of entities in the order of insertion. Clearing it costs its size, not the world's.
class Visited {
public:
    /// Empties it, for entities below `span`.
    void reset(std::size_t span);
    [[nodiscard]] bool contains(Index entity) const { return (bits_[entity / 64] >> entity % 64 & 1U) != 0; }
    /// Whether the entity was new.
    bool insert(Index entity) {
        if (contains(entity)) return false;
        bits_[entity / 64] |= std::uint64_t{1} << entity % 64;
        order_.push_back(entity);
        return true;
    }
    [[nodiscard]] std::span<const Index> all() const { return order_; }

private:
    std::vector<std::uint64_t> bits_;
    std::vector<Index> order_;
};

enum class Direction : std::uint8_t { forward, back };

/// All that lies one step or more from an entity, nearest first. The last search is kept.
class Closure {
public:
    Closure(const Storage& storage, Direction direction) : storage_{storage}, direction_{direction} {}

    /// Call it when the world may have changed.
    void forget() { start_ = 0; }
    [[nodiscard]] bool is_of(Index relation, Index start) const { return relation == relation_ && start == start_; }
    const Visited& of(Index relation, Index start, Meter& meter);

private:
    const Storage& storage_;
    Direction direction_;
    Index relation_ = 0;
    Index start_ = 0;
    Visited found_;
};

/// Whether `R(entity, entity)` holds without a pair to itself.
inline bool is_own_target(const MatchRule& match, const Relation& pairs, Index entity) {
    return match.reflexive == Reflexivity::always ||
           (match.reflexive == Reflexivity::if_related && !pairs.targets(entity).empty());
}

}  // namespace kith::detail::engine
