// Entities and pairs as a picture, in Graphviz's language or laid out by it.
#pragma once

#include <set>
#include <string>

#include "kith/relations/world.hpp"

namespace kith::cli {

struct Edge {
    Entity source;
    Entity relation;
    Entity target;

    friend auto operator<=>(const Edge&, const Edge&) = default;
};

/// Both ends of each edge are among the nodes.
struct Drawing {
    std::set<Entity> nodes;
    std::set<Edge> edges;
    /// The node to highlight, or null.
    Entity focus;

    void add(const Edge& edge) {
        nodes.insert({edge.source, edge.target});
        edges.insert(edge);
    }
};

[[nodiscard]] std::string to_dot(const World& world, const Drawing& drawing);
/// Runs Graphviz's `dot`. A drawing that it would take minutes over is refused.
Result<std::string> to_svg(const World& world, const Drawing& drawing);

}  // namespace kith::cli
