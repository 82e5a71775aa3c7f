// Prints a hierarchy.
#include <unordered_set>

#include "kith/console/detail/browse.hpp"
#include "kith/relations/graph.hpp"
#include "kith/serialization/json.hpp"
#include "views.hpp"

namespace kith::cli {
namespace {

struct TreeLine {
    Entity entity;
    std::size_t depth = 0;
    bool last = false;
    /// It was expanded earlier.
    bool repeated = false;
    /// Its sources that lie past the depth limit.
    std::size_t hidden = 0;
};

// Flattens the tree in the order of its lines.
class TreeWalk {
public:
    TreeWalk(const World& world, const TreeOptions& options) : world_{world}, options_{options} {}

    std::vector<TreeLine> run() {
        if (options_.root) {
            descend(options_.root);
        } else if (options_.relation == ChildOf) {
            for (const Entity root : detail::roots(world_)) descend(root);
        } else {
            descend_from_all_targets();
        }
        return std::move(nodes_);
    }

private:
    void descend_from_all_targets() {
        std::vector<Entity> targets = world_.entities();
        std::erase_if(targets, [&](Entity entity) { return world_.sources(entity, options_.relation).empty(); });
        detail::sort_by_name(world_, targets);
        for (const Entity target : targets) {
            if (world_.targets(target, options_.relation).empty()) descend(target);
        }
        // What hangs from a cycle has no root, so the cycle's first member stands for one.
        for (std::vector<Entity>& cycle : Graph{world_, options_.relation}.cycles()) {
            detail::sort_by_name(world_, cycle);
            if (!expanded_.contains(cycle.front().bits())) descend(cycle.front());
        }
    }

    void descend(Entity root) {
        for (std::vector<TreeLine> stack{{root}}; !stack.empty();) {
            TreeLine& node = nodes_.emplace_back(stack.back());
            stack.pop_back();
            const std::size_t count = world_.sources(node.entity, options_.relation).size();
            if (count == 0) continue;
            if (node.depth == options_.depth) {
                node.hidden = count;
                continue;
            }
            node.repeated = !expanded_.insert(node.entity.bits()).second;
            if (node.repeated) continue;
            const std::vector<Entity> sources = detail::listed_sources(world_, node.entity, options_.relation);
            for (std::size_t i = sources.size(); i-- > 0;) {
                stack.push_back({sources[i], node.depth + 1, i + 1 == sources.size()});
            }
        }
    }

    const World& world_;
    const TreeOptions& options_;
    std::unordered_set<std::uint64_t> expanded_;
    std::vector<TreeLine> nodes_;
};

std::string notes(const World& world, const TreeLine& node) {
    std::vector<Id> ids = world.ids(node.entity);
    std::erase_if(ids, [](Id id) { return id.is_pair(); });
    std::string text = ids.empty() ? "" : "  " + detail::join(ids, ", ", [&](Id id) { return world.id_text(id); });
    if (node.repeated) text += "  (see above)";
    if (node.hidden != 0) text += "  (" + std::to_string(node.hidden) + " more below)";
    return text;
}

void print_branches(const Streams& streams, const World& world, const std::vector<TreeLine>& nodes, Entity relation) {
    std::vector<bool> open;  // for each level of the line, whether a sibling is still to come
    for (const TreeLine& node : nodes) {
        if (interrupted()) return;
        open.resize(node.depth);
        std::string rails;
        for (std::size_t level = 0; level + 1 < node.depth; ++level) rails += open[level] ? "│  " : "   ";
        if (node.depth > 0) {
            rails += node.last ? "└─ " : "├─ ";
            open.back() = !node.last;
        }
        const bool under_parent = relation == ChildOf && node.depth > 0;
        streams.out << streams.styled(Style::faint, rails)
                    << printable(under_parent ? detail::short_name(world, node.entity) : world.path(node.entity))
                    << streams.styled(Style::faint, notes(world, node)) << '\n';
    }
}

}  // namespace

void print_tree(const Streams& streams, const World& world, const TreeOptions& options) {
    const std::vector<TreeLine> nodes = TreeWalk{world, options}.run();
    if (!streams.json()) return print_branches(streams, world, nodes, options.relation);
    const auto node_json = [&](const TreeLine& node) {
        return R"({"path":)" + json_string(world.path(node.entity)) + R"(,"depth":)" + std::to_string(node.depth) +
               (node.repeated ? R"(,"repeated":true)" : "") +
               (node.hidden != 0 ? R"(,"hidden":)" + std::to_string(node.hidden) : "") + '}';
    };
    streams.out << R"({"tree":)" << detail::json_array(nodes, node_json) << "}\n";
}

}  // namespace kith::cli
