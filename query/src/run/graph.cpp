// Searches along a relation.
#include "run/graph.hpp"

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

}  // namespace kith::detail::engine
