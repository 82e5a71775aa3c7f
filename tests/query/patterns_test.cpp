// Random patterns on a random graph: whatever steps the planner picks, the answer is that of plain backtracking.
#include <doctest/doctest.h>

#include <algorithm>
#include <map>
#include <random>
#include <set>

#include "query/fleet.hpp"
#include "reference/scenario.hpp"

namespace patterns_test {

using namespace kith;

namespace {

constexpr std::size_t node_count = 40;
constexpr std::size_t unset = node_count;
constexpr std::size_t variable_count = 9;
constexpr std::array relation_names{"Many", "Few", "One"};

/// A term `relation($source, $target)`.
struct Edge {
    std::size_t relation;
    std::size_t source;
    std::size_t target;
};
using Edges = std::vector<Edge>;
using Nodes = std::vector<std::size_t>;

/// Edges that all hold, and others that do not all hold. A pinned variable is written as the name of its node.
struct Pattern {
    Edges required;
    Edges negated;
    std::size_t variables = 1;  // of the required edges
    Nodes pinned = Nodes(variable_count, unset);
    std::vector<bool> tagged = std::vector<bool>(variable_count);

    [[nodiscard]] std::string name(std::size_t variable) const {
        return pinned[variable] != unset ? "N" + std::to_string(pinned[variable]) : "$v" + std::to_string(variable);
    }
    [[nodiscard]] std::string text(const Edges& edges) const {
        std::string out;
        for (const auto& [relation, source, target] : edges) {
            out += std::string{out.empty() ? "" : ", "} + relation_names[relation] + '(' + name(source) + ", " +
                   name(target) + ')';
        }
        return out;
    }
    [[nodiscard]] std::string text() const {
        std::string out = text(required);
        for (std::size_t variable = 0; variable < variables; ++variable) {
            if (tagged[variable]) out += ", Tagged(" + name(variable) + ')';
        }
        return negated.empty() ? out : out + ", !{ " + text(negated) + " }";
    }
};

struct Network : Sandbox {
    explicit Network(unsigned seed) : random{seed} {
        const std::array<Entity, 3> relations{world.entity("Many"), world.entity("Few"),
                                              world.entity("One").add(Exclusive)};
        const Entity tag = world.entity("Tagged");
        for (std::size_t i = 0; i < node_count; ++i) nodes.push_back(world.entity("N" + std::to_string(i)));
        for (std::size_t source = 0; source < node_count; ++source) {
            if (is_tagged(source)) world.add(nodes[source], tag);
            const std::array degrees{source == 1 ? 4 * node_count : pick(8), pick(3), pick(2)};  // N1 is a hub
            for (std::size_t relation = 0; relation < relations.size(); ++relation) {
                for (std::size_t i = 0; i < degrees[relation]; ++i) {
                    const std::size_t target = pick(node_count);
                    world.relate(nodes[source], relations[relation], nodes[target]);
                    targets[relation][source].insert(target);
                    sources[relation][target].insert(source);
                }
            }
        }
    }

    static bool is_tagged(std::size_t node) { return node % 3 != 0; }
    std::size_t pick(std::size_t count) { return random() % count; }

    // Each edge starts at a variable that is there already, and mostly leads to a new one.
    Edges grow(std::size_t edges, std::size_t start, std::size_t& variables) {
        Edges grown;
        for (std::size_t from = start; grown.size() < edges;) {
            const std::size_t to = !grown.empty() && pick(4) == 0 ? pick(variables) : variables++;
            const std::size_t relation = pick(2) == 0 ? 0 : pick(3);
            grown.push_back(pick(3) == 0 ? Edge{relation, to, from} : Edge{relation, from, to});
            from = pick(4) == 0 ? from : to;
        }
        return grown;
    }

    Pattern pattern() {
        Pattern made;
        const bool negates = pick(2) == 0;
        made.required = grow(negates ? 1 + pick(2) : 2 + pick(3), 0, made.variables);
        for (std::size_t variable = 0; variable < made.variables; ++variable) made.tagged[variable] = pick(4) == 0;
        std::size_t all = made.variables;
        if (negates) made.negated = grow(2 + pick(3), pick(all), all);
        if (pick(2) == 0) made.pinned[negates ? all - 1 : 0] = pick(node_count);
        return made;
    }

    // Calls `visit` for each way to meet the edges, until it returns false.
    bool backtrack(std::span<const Edge> edges, Nodes& at, FunctionRef<bool()> visit) const {
        if (edges.empty()) return visit();
        const auto [relation, source, target] = edges[0];
        if (at[source] != unset && at[target] != unset)
            return !targets[relation][at[source]].contains(at[target]) || backtrack(edges.subspan(1), at, visit);
        const std::size_t open = at[source] == unset ? source : target;
        const auto with = [&](std::size_t node) {
            at[open] = node;
            const bool going = backtrack(edges, at, visit);
            at[open] = unset;
            return going;
        };
        if (at[source] != unset) return std::ranges::all_of(targets[relation][at[source]], with);
        if (at[target] != unset) return std::ranges::all_of(sources[relation][at[target]], with);
        for (std::size_t node = 0; node < node_count; ++node) {
            if (!with(node)) return false;
        }
        return true;
    }

    // How many matches have each node as the variable.
    [[nodiscard]] std::map<Entity, std::uint64_t> tally(const Pattern& pattern, std::size_t variable) const {
        std::map<Entity, std::uint64_t> counts;
        Nodes at = pattern.pinned;
        backtrack(pattern.required, at, [&] {
            for (std::size_t v = 0; v < pattern.variables; ++v) {
                if (pattern.tagged[v] && !is_tagged(at[v])) return true;
            }
            if (pattern.negated.empty() || backtrack(pattern.negated, at, [] { return false; }))
                ++counts[nodes[at[variable]]];
            return true;
        });
        return counts;
    }

    Query<> compile(const std::string& text) {
        Result<Query<>> query = world.query<>(text);
        REQUIRE_MESSAGE(query, text);
        plans += query->explain().text();
        return std::move(*query);
    }

    std::mt19937 random;
    Entities nodes;
    std::array<std::array<std::set<std::size_t>, node_count>, relation_names.size()> targets;
    std::array<std::array<std::set<std::size_t>, node_count>, relation_names.size()> sources;
    std::string plans;
};

void check_pattern(Network& network) {
    const Pattern pattern = network.pattern();
    const std::size_t variable = network.pick(pattern.variables);
    if (pattern.pinned[variable] != unset) return;
    const std::string terms = pattern.text();
    const std::string name = pattern.name(variable);
    INFO(terms, " by ", name);
    const std::map<Entity, std::uint64_t> expected = network.tally(pattern, variable);

    const Query<> plain = network.compile(terms);
    std::map<Entity, std::uint64_t> listed;
    std::uint64_t rows = 0;
    plain.each([&](Row row) {
        ++listed[row.var(name.substr(1))];
        ++rows;
    });
    REQUIRE(listed == expected);
    REQUIRE(plain.count() == rows);
    REQUIRE(plain.empty() == expected.empty());

    const Query<> grouped = network.compile(terms + " |> count by " + name);
    for (int run = 0; run < 2; ++run) {
        std::map<Entity, std::uint64_t> counted;
        grouped.each([&](Row row) { counted[row.var(name.substr(1))] += row.result().unsigned_integer; });
        REQUIRE(counted == expected);
    }

    Entities distinct;
    network.compile(terms + " |> distinct " + name).each([&](Row row) { distinct.push_back(row.cell(0).entity); });
    std::ranges::sort(distinct);
    REQUIRE(std::ranges::equal(distinct, expected, {}, {}, [](const auto& entry) { return entry.first; }));
}

}  // namespace

TEST_CASE("chains, stars, cycles and their negations have the answers that backtracking finds") {
    std::string plans;
    for (const unsigned seed : reference::seeds(3)) {
        CAPTURE(seed);
        Network network{seed};
        for (int i = 0; i < 50; ++i) check_pattern(network);
        plans += network.plans;
    }
    if (!reference::runs_every_seed()) return;
    for (const char* step :
         {"by intersecting", "keep the first of the rows", "found once", "merge and count", "count the sources"})
        CHECK_MESSAGE(plans.find(step) != std::string::npos, step);
}

}  // namespace patterns_test
