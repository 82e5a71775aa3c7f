// Searches along a relation.
#include "run/graph.hpp"

#include <algorithm>

namespace kith::detail::engine {

const Relation& pairs_of(const Storage& storage, Index relation) {
    static const Relation no_pairs{nullptr};
    const Relation* pairs = storage.relation(relation);
    return pairs ? *pairs : no_pairs;
}

void Visited::reset(std::size_t span) {
    for (const Index entity : order_) bits_[entity / 64] = 0;
    order_.clear();
    bits_.resize(span / 64 + 1);
    bits_[0] = 1;
}

const Visited& Closure::of(Index relation, Index start, Meter& meter) {
    if (is_of(relation, start)) return found_;
    relation_ = relation;
    start_ = start;
    found_.reset(storage_.entities.span());
    const Relation& pairs = pairs_of(storage_, relation);
    // The lists of a few entities are found at once, so that their cache misses overlap.
    constexpr std::size_t group = 16;
    std::span<const Link> lists[group];
    const auto list_of = [&](Index entity) {
        return direction_ == Direction::forward ? pairs.targets(entity) : pairs.source_links(entity);
    };
    lists[0] = list_of(start);
    for (std::size_t count = 1, next = 0; count != 0;) {
        for (const std::span<const Link> links : std::span{lists, count}) {
            if (!meter.spend(links.size())) return found_;
            for (const Link& link : links) found_.insert(link.entity);
        }
        for (count = 0; count < group && next < found_.all().size(); ++count) {
            lists[count] = list_of(found_.all()[next++]);
            KITH_PREFETCH(lists[count].data());
        }
    }
    return found_;
}

void Reachability::forget() {
    forward_.forget();
    back_.forget();
    target_ = 0;
}

bool Reachability::holds(const Match& match, Index source, Index relation, Index target, Meter& meter) {
    const Relation& pairs = pairs_of(storage_, relation);
    if (source == target && is_own_target(match, pairs, source)) return true;
    if (match.transitive && back_.is_of(relation, target)) return back_.of(relation, target, meter).contains(source);
    if (pairs.find(source, target) != Relation::absent) return true;
    if (!match.transitive || pairs.targets(source).empty() || pairs.source_links(target).empty()) return false;
    if (std::exchange(target_, target) != target) effort_ = 0;
    if (effort_ > pairs.source_count()) return back_.of(relation, target, meter).contains(source);
    const bool searched = forward_.is_of(relation, source);
    const Visited& reached = forward_.of(relation, source, meter);
    effort_ += searched ? 0 : reached.all().size();
    return reached.contains(target);
}

void Climber::forget() {
    pairs_ = &pairs_of(storage_, relation_);
    path_.clear();
    if (!memo_.empty()) memo_ = {};
}

Index Climber::search(Index start, Meter& meter, FunctionRef<Index(Index)> holder) {
    visited_.reset(storage_.entities.span());
    for (std::size_t next = 0;; start = visited_.all()[next++]) {
        const std::span<const Link> links = pairs_->targets(start);
        for (const Link& link : links) {
            const Index found = visited_.insert(link.entity) ? holder(link.entity) : 0;
            if (found != 0) return found;
        }
        if (next == visited_.all().size() || !meter.spend(links.size())) return 0;
    }
}

namespace {

/// The depths of the targets of a relation, each found once.
class Levels {
public:
    explicit Levels(const Relation& pairs) : pairs_{pairs} {}

    /// Finds the level of every target. In ascending order that reads memory once through, which rows may not.
    void find_all() {
        std::vector<Index> targets;
        pairs_.all_targets(targets);
        for (const Index target : targets) {
            const std::uint32_t depth = depth_below(pairs_.only_target(target), target);
            if (std::uint32_t& level = levels_.ensure(target); level == 0) level = depth + 1;
        }
    }

    /// The depth of an entity. `parent` is its only target, or 0 if it has none or several.
    std::uint32_t depth_below(Index parent, Index entity) {
        const std::uint32_t level = levels_.get(parent);
        return KITH_LIKELY(level != 0) ? level : search(entity);
    }

private:
    struct Frame {
        Index entity;
        std::uint32_t next = 0;
        std::uint32_t depth = 0;
    };
    static constexpr std::uint32_t open = ~0U;

    KITH_NOINLINE std::uint32_t search(Index entity) {
        for (stack_.push_back({entity});;) {
            Frame& top = stack_.back();
            const std::span<const Link> links = pairs_.targets(top.entity);
            if (top.next == links.size()) {
                const Frame done = top;
                stack_.pop_back();
                if (stack_.empty()) return done.depth;
                levels_.at(done.entity) = done.depth + 1;
            } else if (std::uint32_t& level = levels_.ensure(links[top.next].entity); level == 0) {
                level = open;
                stack_.push_back({links[top.next].entity});
            } else {
                if (level != open) top.depth = std::max(top.depth, level);
                ++top.next;
            }
        }
    }

    const Relation& pairs_;
    IndexMap<std::uint32_t> levels_;  // each one more than a depth
    std::vector<Frame> stack_;
};

}  // namespace

// First each only parent, then its level: the loops are apart so that the cache misses of each overlap.
void find_depths(const Relation& pairs, std::span<const Index> entities, std::span<std::uint32_t> depths) {
    Levels levels{pairs};
    if (entities.size() >= pairs.target_count()) levels.find_all();
    pairs.only_targets(entities, depths.data());
    for (std::size_t row = 0; row < entities.size(); ++row)
        depths[row] = levels.depth_below(depths[row], entities[row]);
}

}  // namespace kith::detail::engine
