// Finds the nearest holder above entities that have several targets.
#include "run/holder_search.hpp"

namespace kith::detail::engine {

void HolderSearch::forget() {
    pairs_ = &pairs_of(storage_, relation_);
    path_.clear();
    if (!memo_.empty()) {
        memo_.shrink();  // so that clearing costs no more than filling did
        memo_.clear();
    }
    effort_ = 0;
    if (std::exchange(has_spread_, false)) nearest_ = {};
}

// A search from one entity is cheap if a holder is near. Once such searches have cost as much as the whole relation,
// one pass down from all holders answers the rest.
Index HolderSearch::above_fork(Index start, Meter& meter, FunctionRef<Index(Index)> holder) {
    if (effort_ <= pairs_->size()) return search_from(start, meter, holder);
    if (!std::exchange(has_spread_, true)) spread_from_holders(meter, holder);
    return nearest_of_targets(start).holder;
}

Index HolderSearch::search_from(Index start, Meter& meter, FunctionRef<Index(Index)> holder) {
    visited_.reset(storage_.entities.span());
    Index entity = start;
    for (std::size_t next = 0;; ++next) {
        const std::span<const Link> links = pairs_->targets(entity);
        for (const Link& link : links) {
            ++effort_;
            const Index found = visited_.insert(link.entity) ? holder(link.entity) : 0;
            if (found != 0) return found;
        }
        if (next == visited_.all().size() || !meter.spend(links.size())) return 0;
        entity = visited_.all()[next];
    }
}

// Breadth first, so all targets at one distance are known before any source at the next chooses among them.
void HolderSearch::spread_from_holders(Meter& meter, FunctionRef<Index(Index)> holder) {
    std::vector<Index> targets;
    pairs_->all_targets(targets);
    std::vector<Index> queue;
    for (const Index target : targets) {
        const Index found = holder(target);
        if (found == 0) continue;
        nearest_.ensure(target) = {found, 0};
        queue.push_back(target);
    }
    for (std::size_t next = 0; next < queue.size() && meter.spend(1); ++next) {
        for (const Index source : pairs_->sources(queue[next])) {
            if (nearest_.get(source)) continue;
            const Nearest found = nearest_of_targets(source);
            nearest_.ensure(source) = {found.holder, found.distance + 1};
            queue.push_back(source);
        }
    }
}

// Among equals it takes the first, which is the one that a breadth-first search from the entity would reach.
HolderSearch::Nearest HolderSearch::nearest_of_targets(Index entity) const {
    Nearest best{};
    for (const Link& link : pairs_->targets(entity)) {
        const Nearest found = nearest_.get(link.entity);
        if (found && (!best || found.distance < best.distance)) best = found;
    }
    return best;
}

}  // namespace kith::detail::engine
