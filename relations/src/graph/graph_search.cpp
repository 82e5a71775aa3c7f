// Walks and shortest paths.
#include <algorithm>
#include <queue>
#include <tuple>

#include "checked_edits.hpp"
#include "graph/digraph.hpp"
#include "graph/weight.hpp"

namespace kith {

using detail::Digraph;
using detail::Index;
using detail::IndexSet;
using detail::Link;
using detail::Linked;

namespace {

// Follows `previous` back from the end to the start, which is its own.
std::vector<Entity> trace(const detail::State& state, const detail::IndexMap<Index>& previous, Index end) {
    std::vector<Entity> path;
    if (previous.get(end) == 0) return path;
    for (; previous.get(end) != end; end = previous.get(end)) path.push_back(state.handle(end));
    path.push_back(state.handle(end));
    std::ranges::reverse(path);
    return path;
}

}  // namespace

void Graph::breadth_first(Entity start, WalkVisitor visit) const {
    if (!world_->alive(start)) return;
    const Digraph graph{*world_, relation_, direction_};
    const detail::State::Lock lock{graph.state};
    std::vector<Index> queue{start.index};
    IndexSet seen;
    seen.insert(start.index);
    for (std::size_t next = 0, depth = 0, level_end = 1; next < queue.size(); ++next) {
        if (next == level_end) {
            ++depth;
            level_end = queue.size();
        }
        const Walk walk = visit(graph.state.handle(queue[next]), depth);
        if (walk == Walk::stop) return;
        if (walk == Walk::skip) continue;
        for (const Index neighbour : graph.next(queue[next])) {
            if (seen.insert(neighbour)) queue.push_back(neighbour);
        }
    }
}

void Graph::depth_first(Entity start, WalkVisitor visit) const {
    if (!world_->alive(start)) return;
    const Digraph graph{*world_, relation_, direction_};
    const detail::State::Lock lock{graph.state};
    const Link first{start.index};
    std::vector<Linked> pending{Linked{{&first, 1}}};
    IndexSet seen;
    while (!pending.empty()) {
        if (pending.back().empty()) {
            pending.pop_back();
            continue;
        }
        const Index entity = pending.back().take_front();
        if (!seen.insert(entity)) continue;
        const Walk walk = visit(graph.state.handle(entity), pending.size() - 1);
        if (walk == Walk::stop) return;
        if (walk == Walk::proceed) pending.push_back(graph.next(entity));
    }
}

std::vector<Entity> Graph::reachable(Entity start) const {
    std::vector<Entity> found;
    if (!world_->alive(start)) return found;
    const Digraph graph{*world_, relation_, direction_};
    IndexSet seen;
    for (std::size_t next = 0; next <= found.size(); ++next) {
        for (const Index neighbour : graph.next(next == 0 ? start.index : found[next - 1].index)) {
            if (seen.insert(neighbour)) found.push_back(graph.state.handle(neighbour));
        }
    }
    return found;
}

std::vector<Entity> Graph::shortest_path(Entity from, Entity to) const {
    if (!world_->alive(from) || !world_->alive(to)) return {};
    const Digraph graph{*world_, relation_, direction_};
    detail::IndexMap<Index> previous;
    previous.ensure(from.index) = from.index;
    std::vector<Index> queue{from.index};
    for (std::size_t next = 0; next < queue.size() && previous.get(to.index) == 0; ++next) {
        for (const Index neighbour : graph.next(queue[next])) {
            if (previous.get(neighbour) != 0) continue;
            previous.ensure(neighbour) = queue[next];
            queue.push_back(neighbour);
        }
    }
    return trace(graph.state, previous, to.index);
}

// Dijkstra's algorithm.
Result<WeightedPath> Graph::shortest_path(Entity from, Entity to, std::string_view field) const {
    const Result<detail::Weight> weight = detail::find_weight(*world_, relation_, field);
    KITH_TRY(weight);
    if (!world_->alive(from) || !world_->alive(to)) return WeightedPath{};
    const Digraph graph{*world_, relation_, direction_};
    using Offer = std::tuple<double, Index, Index>;  // a distance to an entity, by way of another
    std::priority_queue<Offer, std::vector<Offer>, std::greater<>> offers;
    detail::IndexMap<Index> previous;
    for (offers.emplace(0, from.index, from.index); !offers.empty();) {
        const auto [distance, entity, way] = offers.top();
        offers.pop();
        if (previous.get(entity) != 0) continue;
        previous.ensure(entity) = way;
        if (entity == to.index) return WeightedPath{trace(graph.state, previous, entity), distance};
        for (const Index neighbour : graph.next(entity)) {
            const auto [source, target] = graph.pair_between(entity, neighbour);
            const double step = weight->of(graph.state.storage().value(source, relation_.index, target));
            if (!(step >= 0)) {
                return detail::refusal(ErrorCode::invalid, "the weight of ",
                                       graph.state.quoted(relation_.index, target), " on ", graph.state.quoted(source),
                                       " is negative or NaN");
            }
            if (previous.get(neighbour) == 0) offers.emplace(distance + step, neighbour, entity);
        }
    }
    return WeightedPath{};
}

}  // namespace kith
