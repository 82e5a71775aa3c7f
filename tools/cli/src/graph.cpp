// `kith graph`: chooses the entities and pairs to draw.
#include <algorithm>
#include <map>

#include "commands.hpp"
#include "dot.hpp"
#include "kith/console/detail/arguments.hpp"
#include "query_inputs.hpp"

namespace kith::cli {
namespace {

Result<Drawing> of_relations(const World& world, const std::vector<std::string>& paths) {
    std::set<Entity> chosen;
    for (const std::string& path : paths) {
        const auto relation = detail::find_entity(world, path);
        if (!relation) return relation.error();
        chosen.insert(*relation);
    }
    Drawing drawing;
    for (const Entity source : world.entities()) {
        for (const Id id : world.ids(source)) {
            // A pair with a built-in target is a trait, which is drawn only on request.
            const bool wanted = chosen.empty() ? !is_builtin(id.second) : chosen.contains(id.first);
            if (id.is_pair() && wanted) drawing.add({source, id.first, id.second});
        }
    }
    return drawing;
}

Result<Drawing> of_query(const Invocation& call) {
    const auto query = compile_query(call);
    if (!query) return query.error();
    Drawing drawing;
    const Result<> ran = query->try_each({}, [&](Row row) {
        for (std::size_t i = 0; i < query->variables().size(); ++i) {
            if (const Entity entity = row.var(i)) drawing.nodes.insert(entity);
        }
        for (std::size_t i = 0; i < row.field_count(); ++i) {
            const QueryField field = row.field(i);
            const bool whole_pair = call.world.alive(field.id.first) && call.world.alive(field.id.second);
            if (field && whole_pair) drawing.add({field.source, field.id.first, field.id.second});
        }
    });
    if (!ran) return ran.error();
    return drawing;
}

// The start, and all within `depth` steps along the edges from one end to the other.
std::set<Entity> reach(const Drawing& drawing, Entity start, std::size_t depth, Entity Edge::* from,
                       Entity Edge::* to) {
    std::map<Entity, std::vector<Entity>> next;
    for (const Edge& edge : drawing.edges) next[edge.*from].push_back(edge.*to);
    std::set<Entity> reached{start};
    std::vector<Entity> frontier{start};
    for (std::size_t steps = 0; steps < depth && !frontier.empty(); ++steps) {
        for (const Entity entity : std::exchange(frontier, {})) {
            for (const Entity neighbour : next[entity]) {
                if (reached.insert(neighbour).second) frontier.push_back(neighbour);
            }
        }
    }
    return reached;
}

// Keeps what the start reaches and what reaches the start. One walk along edges in both directions would go from a
// hub to all its other sources, and so take in most of a graph.
void narrow(Drawing& drawing, Entity start, const Options& options) {
    const std::size_t depth = options.depth.value_or(SIZE_MAX);
    drawing.focus = start;
    drawing.nodes.clear();
    if (options.direction != "down") drawing.nodes.merge(reach(drawing, start, depth, &Edge::source, &Edge::target));
    if (options.direction != "up") drawing.nodes.merge(reach(drawing, start, depth, &Edge::target, &Edge::source));
    std::erase_if(drawing.edges, [&](const Edge& edge) {
        return !drawing.nodes.contains(edge.source) || !drawing.nodes.contains(edge.target);
    });
}

}  // namespace

Result<> graph_command(const Invocation& call) {
    const Options& options = call.options;
    auto drawing = options.query.empty() ? of_relations(call.world, options.relations) : of_query(call);
    if (!drawing) return drawing.error();
    if (!options.from.empty()) {
        const auto start = detail::find_entity(call.world, options.from);
        if (!start) return start.error();
        narrow(*drawing, *start, options);
    }
    const auto text = options.format == "svg" ? to_svg(call.world, *drawing) : to_dot(call.world, *drawing);
    if (!text) return text.error();
    call.streams.out << *text;
    return {};
}

}  // namespace kith::cli
