// The algorithms of `Graph`. Each takes a relation, and whether to follow it from target to source.
#include "bind.hpp"
#include "handles.hpp"
#include "kith/relations/graph.hpp"

namespace kith::python {
namespace graphs {
namespace {

Graph graph_of(const Session& session, nb::handle relation, bool reverse) {
    return {session.world, entity_of(session, relation), reverse ? Direction::down : Direction::up};
}

nb::list walk(Session& session, nb::handle relation, bool reverse, nb::handle start, bool is_depth_first) {
    const Turn turn{session, Use::read};
    std::vector<std::pair<Entity, std::size_t>> visits;
    const auto note = [&](Entity entity, std::size_t depth) {
        visits.emplace_back(entity, depth);
        return Walk::proceed;
    };
    const auto search = is_depth_first ? &Graph::depth_first : &Graph::breadth_first;
    (graph_of(session, relation, reverse).*search)(entity_of(session, start), note);
    nb::list list;
    for (const auto& [entity, depth] : visits) list.append(nb::make_tuple(to_python(session, entity), depth));
    return list;
}

nb::list reachable(Session& session, nb::handle relation, bool reverse, nb::handle start) {
    const Turn turn{session, Use::read};
    return to_python(session, graph_of(session, relation, reverse).reachable(entity_of(session, start)));
}

nb::tuple shortest_path(Session& session, nb::handle relation, bool reverse, nb::handle start, nb::handle end,
                        nb::handle weight) {
    const Turn turn{session, Use::read};
    const Graph graph = graph_of(session, relation, reverse);
    const Entity from = entity_of(session, start);
    const Entity to = entity_of(session, end);
    if (weight.is_none()) {
        const std::vector<Entity> path = graph.shortest_path(from, to);
        return nb::make_tuple(to_python(session, path), path.empty() ? 0 : path.size() - 1);
    }
    const WeightedPath path = take(graph.shortest_path(from, to, text_of(weight, "the name of a field")));
    return nb::make_tuple(to_python(session, path.entities), path.length);
}

nb::list roll_up(Session& session, nb::handle relation, bool reverse, nb::handle start, nb::handle field) {
    const Turn turn{session, Use::read};
    const Graph graph = graph_of(session, relation, reverse);
    nb::list totals;
    for (const PathTotal& part :
         take(graph.roll_up(entity_of(session, start), text_of(field, "the name of a field")))) {
        totals.append(nb::make_tuple(to_python(session, part.entity), part.total));
    }
    return totals;
}

nb::list topological_order(Session& session, nb::handle relation, bool reverse) {
    const Turn turn{session, Use::read};
    return to_python(session, take(graph_of(session, relation, reverse).topological_order()));
}

nb::list components(Session& session, nb::handle relation, bool reverse, bool only_cycles) {
    const Turn turn{session, Use::read};
    const Graph graph = graph_of(session, relation, reverse);
    nb::list sets;
    for (const std::vector<Entity>& set : only_cycles ? graph.cycles() : graph.strongly_connected_components()) {
        sets.append(to_python(session, set));
    }
    return sets;
}

nb::object lowest_common_ancestor(Session& session, nb::handle relation, bool reverse, nb::handle a, nb::handle b) {
    const Turn turn{session, Use::read};
    const Graph graph = graph_of(session, relation, reverse);
    return to_python(session, graph.lowest_common_ancestor(entity_of(session, a), entity_of(session, b)));
}

}  // namespace
}  // namespace graphs

void bind_graphs(nb::module_& core) {
    bind(core, "walk", &graphs::walk);
    bind(core, "reachable", &graphs::reachable);
    bind(core, "shortest_path", &graphs::shortest_path);
    bind(core, "roll_up", &graphs::roll_up);
    bind(core, "topological_order", &graphs::topological_order);
    bind(core, "components", &graphs::components);
    bind(core, "lowest_common_ancestor", &graphs::lowest_common_ancestor);
}

}  // namespace kith::python
