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
    /// Whether the entity was new. 0, a hole in a list of sources, never is.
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

/// Tells whether `R(source, target)` holds. It searches forward from each source until that has cost as much, for one
/// target, as searching back from the target could; from then on a test is one bit.
class Reachability {
public:
    explicit Reachability(const Storage& storage)
        : storage_{storage}, forward_{storage, Direction::forward}, back_{storage, Direction::back} {}

    void forget();
    bool holds(const Match& match, Index source, Index relation, Index target, Meter& meter);

private:
    const Storage& storage_;
    Closure forward_;
    Closure back_;
    Index target_ = 0;
    std::size_t effort_ = 0;  // on `target_`
};

/// Whether `R(entity, entity)` holds without a pair to itself.
inline bool is_own_target(const Match& match, const Relation& pairs, Index entity) {
    return match.reflexive == Reflexivity::always ||
           (match.reflexive == Reflexivity::if_related && !pairs.targets(entity).empty());
}

/// Finds the nearest holder above an entity. It remembers what it found, so that a deep chain is climbed once.
class Climber {
public:
    Climber(const Storage& storage, Index relation) : storage_{storage}, relation_{relation} {}

    /// Call it before the first search, and when the world or the test may have changed.
    void forget();

    /// The first result other than 0 of `holder(ancestor)`, breadth first; else 0.
    template <class Holder>
    Index above(Index entity, Meter& meter, Holder holder) {
        Index found = 0;
        for (bool at_start = true; meter.spend(1); at_start = false) {
            const std::span<const Link> links = pairs_->targets(entity);
            if (links.size() == 1) found = holder(links[0].entity);
            if (links.empty() || found != 0) break;
            if (const Index known = memo_.get(entity); known != 0) {
                found = known == no_holder ? 0 : known;
                break;
            }
            if (!at_start || links.size() > 1) {
                memo_.ensure(entity) = no_holder;  // which ends a cycle
                path_.push_back(entity);
            }
            if (links.size() > 1) {
                found = search(entity, meter, holder);
                break;
            }
            entity = links[0].entity;
        }
        for (; !path_.empty(); path_.pop_back()) memo_.at(path_.back()) = found != 0 ? found : no_holder;
        return found;
    }

private:
    static constexpr Index no_holder = Any.index;

    Index search(Index start, Meter& meter, FunctionRef<Index(Index)> holder);

    const Storage& storage_;
    Index relation_;
    const Relation* pairs_ = nullptr;
    IndexMap<Index> memo_;
    std::vector<Index> path_;
    Visited visited_;
};

/// Writes for each entity the longest path from it to a root. An edge that closes a cycle counts for nothing.
void find_depths(const Relation& pairs, std::span<const Index> entities, std::span<std::uint32_t> depths);

}  // namespace kith::detail::engine
