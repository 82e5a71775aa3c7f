// What the command line and the shell print about a world, for people or as one line of JSON.
#pragma once

#include <cstddef>
#include <string>

#include "kith/relations/graph.hpp"
#include "terminal.hpp"

namespace kith::cli {

/// An entity's ids and values, and the pairs that point at it.
Result<> print_entity(const Streams& streams, const World& world, Entity entity);
/// How much the world holds.
void print_stats(const Streams& streams, const World& world);
/// The same, and then its bytes by component, relation and index.
void print_stats_with_memory(const Streams& streams, const World& world);

/// A shortest path along a relation: by steps, or by a field of the pairs' data if `weight` names one.
Result<> print_path(const Streams& streams, const World& world, Entity relation, Entity from, Entity to,
                    const std::string& weight = {});
/// For all that `start` reaches, by name: the product of a field of the pairs along each path, summed over the paths.
Result<> print_roll_up(const Streams& streams, const World& world, const Graph& graph, Entity start,
                       const std::string& field);
/// The sets of entities that all reach each other, the largest first.
void print_cycles(const Streams& streams, const World& world, Entity relation);

struct TreeOptions {
    /// Null for all the roots.
    Entity root;
    Entity relation = ChildOf;
    /// Indentation makes the output quadratic in depth, so there is always a limit.
    std::size_t depth = 64;
};

/// The sources of a relation below their targets. An entity that is reached twice is expanded once.
void print_tree(const Streams& streams, const World& world, const TreeOptions& options);

/// Warns of each root that has the name of a built-in, less those that are `known`.
void warn_of_hidden_builtins(const Streams& streams, const World& world, const std::vector<std::string>& known = {});

}  // namespace kith::cli
