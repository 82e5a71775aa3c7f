// Strongly connected components, and what is built on them.
#include <algorithm>
#include <ranges>

#include "checked_edits.hpp"
#include "graph/digraph.hpp"
#include "graph/weight.hpp"

namespace kith {

using detail::Digraph;
using detail::Index;
using detail::Linked;

namespace {

using Components = std::vector<std::vector<Entity>>;

// Tarjan's algorithm, with a stack of its own.
class ComponentSearch {
public:
    explicit ComponentSearch(const Digraph& graph) : graph_{graph} {}

    // Finds the components that the roots reach. Each comes after those that it reaches.
    Components from(std::span<const Index> roots) && {
        for (const Index root : roots) {
            if (numbers_.get(root) == 0) enter(root);
            while (!frames_.empty()) advance();
        }
        return std::move(components_);
    }

private:
    static constexpr std::uint32_t finished = ~0U;

    struct Frame {
        Index entity;
        std::uint32_t lowest;  // the least number that it is known to reach among the unfinished
        Linked unvisited;
    };

    void enter(Index entity) {
        numbers_.ensure(entity) = ++count_;
        unfinished_.push_back(entity);
        frames_.push_back({entity, count_, graph_.next(entity)});
    }

    void advance() {
        Frame& frame = frames_.back();
        if (frame.unvisited.empty()) return leave();
        const Index next = frame.unvisited.take_front();
        if (numbers_.get(next) == 0) return enter(next);
        frame.lowest = std::min(frame.lowest, numbers_.get(next));
    }

    void leave() {
        const Frame frame = frames_.back();
        frames_.pop_back();
        if (frame.lowest < numbers_.get(frame.entity)) {
            frames_.back().lowest = std::min(frames_.back().lowest, frame.lowest);
            return;
        }
        std::vector<Entity>& component = components_.emplace_back();
        for (; numbers_.get(frame.entity) != finished; unfinished_.pop_back()) {
            component.push_back(graph_.state.handle(unfinished_.back()));
            numbers_.at(unfinished_.back()) = finished;
        }
        std::ranges::reverse(component);
    }

    const Digraph& graph_;
    detail::IndexMap<std::uint32_t> numbers_;  // in the order of entering
    std::uint32_t count_ = 0;
    std::vector<Frame> frames_;
    std::vector<Index> unfinished_;
    Components components_;
};

bool holds_cycle(const Digraph& graph, const std::vector<Entity>& component) {
    return component.size() > 1 ||
           graph.pairs->find(component[0].index, component[0].index) != detail::Relation::absent;
}

Error cycle_error(const detail::State& state, Entity relation, const std::vector<Entity>& cycle) {
    constexpr std::size_t shown = 8;
    Error error = detail::refusal(ErrorCode::cycle, state.quoted(relation.index), " has a cycle among ");
    for (std::size_t i = 0; i < std::min(shown, cycle.size()); ++i) {
        error.message += (i == 0 ? "" : ", ") + state.quoted(cycle[i].index);
    }
    if (cycle.size() > shown) error.message += " and " + std::to_string(cycle.size() - shown) + " more";
    return error;
}

}  // namespace

Components Graph::strongly_connected_components() const {
    const Digraph graph{*world_, relation_, direction_};
    return ComponentSearch{graph}.from(graph.nodes());
}

Components Graph::cycles() const {
    const Digraph graph{*world_, relation_, direction_};
    Components components = strongly_connected_components();
    std::erase_if(components, [&](const auto& component) { return !holds_cycle(graph, component); });
    return components;
}

Result<std::vector<Entity>> Graph::topological_order() const {
    const Digraph graph{*world_, relation_, direction_};
    const Components components = strongly_connected_components();
    std::vector<Entity> order;
    for (const auto& component : components | std::views::reverse) {
        if (holds_cycle(graph, component)) return cycle_error(graph.state, relation_, component);
        order.push_back(component[0]);
    }
    return order;
}

// A cart takes 4 wheels and 2 bolts, and a wheel 3 bolts. In topological order an entity's total is complete before it
// is handed on: the cart's 1 gives 4 wheels and 2 bolts, and then the wheels' 4 give 12 more.
Result<std::vector<PathTotal>> Graph::roll_up(Entity start, std::string_view field) const {
    const Result<detail::Weight> weight = detail::find_weight(*world_, relation_, field);
    KITH_TRY(weight);
    const Digraph graph{*world_, relation_, direction_};
    std::vector<PathTotal> totals;
    if (!world_->alive(start) || !graph.pairs) return totals;

    const Components components = ComponentSearch{graph}.from({&start.index, 1});
    detail::IndexMap<std::uint32_t> places;  // in `totals`, from 1
    for (const auto& component : components | std::views::reverse) {
        if (holds_cycle(graph, component)) return cycle_error(graph.state, relation_, component);
        totals.push_back({component[0], component[0] == start ? 1.0 : 0.0});
        places.ensure(component[0].index) = static_cast<std::uint32_t>(totals.size());
    }
    for (const PathTotal& whole : totals) {
        for (const Index part : graph.next(whole.entity.index)) {
            const auto [source, target] = graph.pair_between(whole.entity.index, part);
            const double each = weight->of(graph.state.storage().value(source, relation_.index, target));
            totals[places.get(part) - 1].total += whole.total * each;
        }
    }
    totals.erase(totals.begin());  // the start
    return totals;
}

// What both reach is closed under the relation, so a common ancestor is lowest if no pair enters its component from
// another common one.
Entity Graph::lowest_common_ancestor(Entity a, Entity b) const {
    if (!world_->alive(a) || !world_->alive(b)) return {};
    const Digraph graph{*world_, relation_, direction_};
    detail::IndexMap<std::uint32_t> component_of;
    std::uint32_t number = 0;
    for (const auto& component : ComponentSearch{graph}.from({&b.index, 1})) {
        ++number;
        for (const Entity member : component) component_of.ensure(member.index) = number;
    }
    std::vector<Entity> common = reachable(a);
    common.insert(common.begin(), a);
    std::erase_if(common, [&](Entity entity) { return component_of.get(entity.index) == 0; });

    detail::IndexSet entered;
    for (const Entity entity : common) {
        for (const Index neighbour : graph.next(entity.index)) {
            const std::uint32_t next = component_of.get(neighbour);
            if (next != 0 && next != component_of.get(entity.index)) entered.insert(next);
        }
    }
    const auto lowest =
        std::ranges::find_if(common, [&](Entity entity) { return !entered.contains(component_of.get(entity.index)); });
    return lowest == common.end() ? Entity{} : *lowest;
}

}  // namespace kith
