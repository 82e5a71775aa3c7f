// The search that `up` and inheritance make.
#pragma once

#include <vector>

#include "run/graph.hpp"

namespace kith::detail::engine {

/// Finds the nearest holder above an entity. All searches between two calls of `forget` together cost no more than a
/// few passes over the relation: a chain is climbed once, and so is a graph with several targets for each entity.
class HolderSearch {
public:
    HolderSearch(const Storage& storage, Index relation) : storage_{storage}, relation_{relation} {}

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
                memo_.ensure(entity) = no_holder;  // for now, so that a cycle ends here
                path_.push_back(entity);
            }
            if (links.size() > 1) {
                found = above_fork(entity, meter, holder);
                break;
            }
            entity = links[0].entity;
        }
        for (const Index passed : path_) memo_.at(passed) = found != 0 ? found : no_holder;
        path_.clear();
        return found;
    }

private:
    static constexpr Index no_holder = Any.index;

    /// The nearest holder among an entity and those above it.
    struct Nearest {
        Index holder;
        std::uint32_t distance;

        explicit operator bool() const { return holder != 0; }
    };

    /// `above`, for an entity with several targets.
    Index above_fork(Index start, Meter& meter, FunctionRef<Index(Index)> holder);
    Index search_from(Index start, Meter& meter, FunctionRef<Index(Index)> holder);
    void spread_from_holders(Meter& meter, FunctionRef<Index(Index)> holder);
    [[nodiscard]] Nearest nearest_of_targets(Index entity) const;

    const Storage& storage_;
    Index relation_;
    const Relation* pairs_ = nullptr;
    IndexMap<Index> memo_;
    std::vector<Index> path_;

    Visited visited_;
    std::size_t effort_ = 0;  // the pairs that `search_from` has followed
    bool has_spread_ = false;
    IndexMap<Nearest> nearest_;
};

}  // namespace kith::detail::engine
