// Finds depths, and forgets those that an edit has outdated.
#include "run/depths.hpp"

#include <algorithm>

namespace kith::detail::engine {

void Depths::restart(const Relation& pairs) {
    pairs_ = &pairs;
    below_.shrink();
    below_.clear();
    stack_.clear();
    deepest_ = 0;
}

void Depths::find_all() {
    const Scratch<std::vector<Index>> targets{scratch_};
    pairs_->all_targets(*targets);
    for (const Index target : *targets) {
        const std::uint32_t depth = depth_below(pairs_->only_target(target), target);
        if (std::uint32_t& below = below_.ensure(target); below == 0) below = depth + 1;
        deepest_ = std::max(deepest_, depth + 1);
    }
}

// First each only parent, then its depth: the loops are apart so that the cache misses of each overlap.
void Depths::find(std::span<const Index> entities, std::uint32_t* depths) {
    pairs_->only_targets(entities, depths);
    for (std::size_t i = 0; i < entities.size(); ++i) depths[i] = depth_below(depths[i], entities[i]);
}

std::uint32_t Depths::search(Index entity) {
    if (pairs_->targets(entity).empty()) return 0;
    stack_.push_back({entity});
    while (true) {
        Frame& top = stack_.back();
        const std::span<const Link> links = pairs_->targets(top.entity);
        if (top.next == links.size()) {
            const Frame done = top;
            stack_.pop_back();
            if (stack_.empty()) return done.depth;
            below_.at(done.entity) = done.depth + 1;
        } else if (std::uint32_t& below = below_.ensure(links[top.next].entity); below == 0) {
            below = being_searched;
            stack_.push_back({links[top.next].entity});
        } else {
            if (below != being_searched) top.depth = std::max(top.depth, below);
            ++top.next;
        }
    }
}

bool Depths::agrees_with_targets(Index entity) const {
    std::uint32_t depth = 0;
    for (const Link& link : pairs_->targets(entity)) {
        const std::uint32_t below = below_.get(link.entity);
        if (below == 0) return false;
        depth = std::max(depth, below);
    }
    return below_.get(entity) == depth + 1;
}

// A subtree that moves to a parent at the same depth costs nothing. If that parent's own depth is outdated, the walk
// from there reaches the subtree.
void Depths::forget_below(std::span<const Index> edited, std::vector<Index>& affected) {
    const Scratch<std::vector<Index>> forgotten{scratch_};
    const auto forget = [&](Index entity) {
        below_.erase(entity);
        forgotten->push_back(entity);
    };
    for (const Index entity : edited) {
        if (below_.get(entity) != 0 && !agrees_with_targets(entity)) forget(entity);
    }
    while (!forgotten->empty()) {
        const Linked sources = pairs_->sources(forgotten->back());
        forgotten->pop_back();
        for (const Index source : sources) {
            affected.push_back(source);
            if (below_.get(source) != 0) forget(source);
        }
    }
}

}  // namespace kith::detail::engine
