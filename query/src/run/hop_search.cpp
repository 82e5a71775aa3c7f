// Searches that count their steps.
#include "run/hop_search.hpp"

#include <algorithm>
#include <utility>

namespace kith::detail::engine {
namespace {

auto widen_along(const Relation& pairs, Meter& meter) {
    return [&pairs, &meter](Direction direction, std::span<const Index> frontier, Visited& found) {
        for (const Index entity : frontier) {
            const Linked links =
                direction == Direction::forward ? Linked{pairs.targets(entity)} : pairs.sources(entity);
            if (!meter.spend(1 + links.size())) return false;
            for (const Index next : links) found.insert(next);
        }
        return true;
    };
}

}  // namespace

void HopSearch::restart(Ball& ball, Index start) const {
    ball.start = start;
    ball.radius = 0;
    ball.found.reset(storage_.entities.span());
    ball.too_near.reset(storage_.entities.span());
    ball.frontier.assign(1, start);
}

bool HopSearch::grow(Ball& ball, Hops hops, Widen widen) {
    if (ball.frontier.empty()) return false;
    const std::size_t known = ball.found.all().size();
    const bool going = widen(ball.direction, ball.frontier, ball.found);
    const std::span<const Index> added = ball.found.all().subspan(known);
    ball.frontier.assign(added.begin(), added.end());
    if (++ball.radius < hops.least) {
        for (const Index entity : added) ball.too_near.insert(entity);
    }
    return going && !added.empty();
}

std::span<const Index> HopSearch::within(Hops hops, Direction direction, Index start, Widen widen) {
    Ball& ball = direction == Direction::forward ? forward_ : back_;
    if (ball.start != start) restart(ball, start);
    while (ball.radius < hops.most && grow(ball, hops, widen)) {
    }
    return ball.found.all().subspan(ball.too_near.all().size());
}

// Take S -> a -> b -> T. The ball around S grows to {a}, which lacks T, so no path has 1 pair. The ball around T grows
// to {b}, which is not in the other, so none has 2. When either then grows into the other, the radii add up to 3.
//
// The end that was the same in the last call is the anchor. Its ball is kept, so that many tests against one entity
// come down to one search from it.
bool HopSearch::holds(Hops hops, Index source, Index target, Widen widen) {
    if (hops.most == 0) return false;
    const bool from_target = forward_.start != source && back_.start == target;
    Ball& anchor = from_target ? back_ : forward_;
    Ball& probe = from_target ? forward_ : back_;
    if (!from_target && forward_.start != source) {
        restart(forward_, source);
        thrown_away_ = 0;
    }
    const Index other_end = from_target ? source : target;
    if (anchor.radius == 0) grow(anchor, hops, widen);
    if (anchor.found.contains(other_end)) return !anchor.too_near.contains(other_end);

    restart(probe, other_end);
    while (anchor.radius + probe.radius < hops.most) {
        const bool grows_anchor = anchor.frontier.size() <= probe.frontier.size() + thrown_away_;
        Ball& grown = grows_anchor ? anchor : probe;
        if (!grow(grown, hops, widen)) return false;
        if (!grows_anchor) thrown_away_ += probe.frontier.size();
        const auto meets = [&](Index entity) {
            return grows_anchor ? entity == other_end || probe.found.contains(entity) : anchor.found.contains(entity);
        };
        if (std::ranges::any_of(grown.frontier, meets)) return anchor.radius + probe.radius >= hops.least;
    }
    return false;
}

const Relation& PairHops::turn_to(Index relation) {
    if (std::exchange(relation_, relation) != relation) search_.forget();
    return pairs_of(storage_, relation);
}

std::span<const Index> PairHops::within(Hops hops, Direction direction, Index relation, Index start, Meter& meter) {
    const auto widen = widen_along(turn_to(relation), meter);
    return search_.within(hops, direction, start, widen);
}

bool PairHops::holds(Hops hops, Index source, Index relation, Index target, Meter& meter) {
    const auto widen = widen_along(turn_to(relation), meter);
    return search_.holds(hops, source, target, widen);
}

}  // namespace kith::detail::engine
