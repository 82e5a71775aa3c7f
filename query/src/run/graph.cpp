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
}

const Visited& Closure::of(Index relation, Index start, Meter& meter) {
    if (is_of(relation, start)) return found_;
    relation_ = relation;
    start_ = start;
    found_.reset(storage_.entities.span());
    const Relation& pairs = pairs_of(storage_, relation);
    // The lists of a few entities are found at once, so that their cache misses overlap.
    constexpr std::size_t group = 16;
    Linked lists[group];
    const auto list_of = [&](Index entity) {
        return direction_ == Direction::forward ? Linked{pairs.targets(entity)} : pairs.sources(entity);
    };
    lists[0] = list_of(start);
    for (std::size_t count = 1, next = 0; count != 0;) {
        for (const Linked& links : std::span{lists, count}) {
            if (!meter.spend(links.size())) return found_;
            for (const Index entity : links) found_.insert(entity);
        }
        for (count = 0; count < group && next < found_.all().size(); ++count) {
            lists[count] = list_of(found_.all()[next++]);
            KITH_PREFETCH(lists[count].links().data());
        }
    }
    return found_;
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
