// Tests for a path between two given entities.
#include "run/reachability.hpp"

#include <algorithm>

namespace kith::detail::engine {

/// Tarjan's search for strongly connected components, from targets to their sources, with a stack of its own.
class PathNumbers::Walk {
public:
    Walk(PathNumbers& result, const Relation& pairs) : result_{result}, pairs_{pairs} {}

    void start_at(Index entity) {
        if (arrivals_.get(entity) == 0) enter(entity);
        while (!stack_.empty()) {
            Frame& top = stack_.back();
            if (top.unvisited.empty()) {
                leave();
                continue;
            }
            const Index source = top.unvisited.take_front();
            if (const std::uint32_t number = result_.numbers_.get(source); number != 0) {
                top.lowest = std::min(top.lowest, result_.components_[number].lowest);
            } else if (const std::uint32_t arrival = arrivals_.get(source); arrival != 0) {
                top.earliest = std::min(top.earliest, arrival);
            } else {
                enter(source);
            }
        }
    }

private:
    struct Frame {
        Index entity;
        Linked unvisited;
        /// The earliest arrival among the unnumbered entities that the walk from here has met.
        std::uint32_t earliest;
        std::uint32_t first_covered;
        std::uint32_t lowest;
    };

    [[nodiscard]] std::uint32_t next_number() const { return static_cast<std::uint32_t>(result_.components_.size()); }

    void enter(Index entity) {
        const auto arrival = static_cast<std::uint32_t>(arrivals_.size() + 1);
        arrivals_.ensure(entity) = arrival;
        unnumbered_.push_back(entity);
        stack_.push_back({entity, pairs_.sources(entity), arrival, next_number(), next_number()});
    }

    void leave() {
        const Frame done = stack_.back();
        stack_.pop_back();
        if (!stack_.empty()) {
            stack_.back().earliest = std::min(stack_.back().earliest, done.earliest);
            stack_.back().lowest = std::min(stack_.back().lowest, done.lowest);
        }
        if (done.earliest != arrivals_.get(done.entity)) return;  // it is on a cycle through an earlier entity
        const bool is_cycle = unnumbered_.back() != done.entity;
        for (Index member = 0; member != done.entity; unnumbered_.pop_back()) {
            member = unnumbered_.back();
            result_.numbers_.ensure(member) = next_number();
        }
        result_.components_.push_back({done.first_covered, done.lowest, is_cycle});
    }

    PathNumbers& result_;
    const Relation& pairs_;
    IndexMap<std::uint32_t> arrivals_;  // the order in which entities were entered, from 1
    std::vector<Index> unnumbered_;
    std::vector<Frame> stack_;
};

// The roots go first, so that each tree is covered by one walk.
PathNumbers::PathNumbers(const Relation& pairs) {
    std::vector<Index> targets;
    pairs.all_targets(targets);
    Walk walk{*this, pairs};
    for (const Index target : targets) {
        if (pairs.targets(target).empty()) walk.start_at(target);
    }
    for (const Index target : targets) walk.start_at(target);
}

std::optional<bool> PathNumbers::has_path(Index source, Index target) const {
    const std::uint32_t from = numbers_.get(source);
    const std::uint32_t to = numbers_.get(target);
    const Component& component = components_[to];
    if (from == 0 || from > to || from < component.lowest) return false;
    if (from == to) return component.is_cycle;
    if (from >= component.first_covered) return true;
    return std::nullopt;
}

void Reachability::forget() {
    forward_.forget();
    back_.forget();
    hops_.forget();
    target_ = 0;
    relation_ = 0;
    numbers_.reset();
}

bool Reachability::holds(const MatchRule& match, Index source, Index relation, Index target, Meter& meter) {
    const Relation& pairs = pairs_of(storage_, relation);
    if (source == target && is_own_target(match, pairs, source)) return true;
    if (match.counts_hops()) return hops_.holds(match.hops, source, relation, target, meter);
    if (match.transitive && back_.is_of(relation, target)) return back_.of(relation, target, meter).contains(source);
    if (pairs.find(source, target) != Relation::absent) return true;
    if (!match.transitive || pairs.targets(source).empty() || pairs.source_links(target).empty()) return false;

    if (std::exchange(target_, target) != target) target_effort_ = 0;
    if (target_effort_ > pairs.source_count()) return back_.of(relation, target, meter).contains(source);

    if (std::exchange(relation_, relation) != relation) {
        relation_effort_ = 0;
        numbers_.reset();
    }
    if (!numbers_ && relation_effort_ > 2 * pairs.size() && meter.spend(pairs.size())) numbers_.emplace(pairs);
    if (const std::optional<bool> known = numbers_ ? numbers_->has_path(source, target) : std::nullopt) return *known;

    const bool searched = forward_.is_of(relation, source);
    const Visited& reached = forward_.of(relation, source, meter);
    if (!searched) {
        target_effort_ += reached.all().size();
        relation_effort_ += reached.all().size();
    }
    return reached.contains(target);
}

}  // namespace kith::detail::engine
