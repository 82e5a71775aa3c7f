// Draws a schedule: a cluster for each group, solid edges for the order given, and dashed ones for conflicts.
#include <algorithm>
#include <map>

#include "footprint.hpp"

namespace kith::detail {
namespace {

std::string dot_string(std::string_view text) {
    std::string out = "\"";
    for (const char c : text) {
        switch (c) {
            case '"': out += "\\\""; break;
            case '\\': out += "\\\\"; break;
            case '&': out += "&amp;"; break;
            case '\n': out += "\\n"; break;
            default: out += static_cast<unsigned char>(c) < ' ' ? ' ' : c;
        }
    }
    return out + '"';
}

const char* manner(const ScheduleEntry& node) {
    if (node.kind == ScheduleEntry::Kind::group) return node.step ? ", fixed step" : "";
    if (node.kind == ScheduleEntry::Kind::exclusive) return ", exclusive";
    return node.main_thread ? ", main thread" : node.footprint.is_split ? ", split" : "";
}

class DotWriter {
public:
    DotWriter(const World& world, const Nodes& nodes) : world_{world} {
        for (const ScheduleEntry& node : nodes) ids_.emplace(&node, "n" + std::to_string(ids_.size()));
    }

    std::string write(const ScheduleEntry& top) && {
        write_members(top, "  ");
        return "digraph schedule {\n  rankdir=LR;\n  node [shape=box];\n" + nodes_ + edges_ + "}\n";
    }

private:
    void write_members(const ScheduleEntry& group, const std::string& indent) {
        for (const Stage& stage : group.stages) {
            for (const ScheduleEntry* node : stage.nodes) {
                write_edges(*node);
                if (node->kind == ScheduleEntry::Kind::group) {
                    write_group(*node, indent);
                } else {
                    write_node(*node, indent, "");
                }
            }
        }
    }

    void write_group(const ScheduleEntry& group, const std::string& indent) {
        nodes_ += indent + "subgraph cluster_" + ids_[&group] + " {\n";
        write_node(group, indent + "  ", ", shape=folder");
        write_members(group, indent + "  ");
        nodes_ += indent + "}\n";
    }

    void write_node(const ScheduleEntry& node, const std::string& indent, const char* attributes) {
        const std::string label = node.name + "\nstage " + std::to_string(node.stage + 1) + manner(node);
        nodes_ += indent + ids_[&node] + " [label=" + dot_string(label) + attributes + "];\n";
    }

    // Of the conflicts, only those that keep the node out of the stage before.
    void write_edges(const ScheduleEntry& node) {
        for (const ScheduleEntry* earlier : node.predecessors) write_edge(*earlier, node, "");
        if (node.stage == 0) return;
        for (const ScheduleEntry* earlier : node.parent->stages[node.stage - 1].nodes) {
            if (std::ranges::count(node.predecessors, earlier) != 0) continue;
            std::string label;
            for (const Entity id : contested(earlier->footprint, node.footprint)) {
                label.append(label.empty() ? "" : ", ").append(world_.path(id));
            }
            if (label.empty() && !node.runs_alone() && !earlier->runs_alone()) continue;
            write_edge(*earlier, node, " [style=dashed, label=" + dot_string(label) + "]");
        }
    }

    void write_edge(const ScheduleEntry& from, const ScheduleEntry& to, const std::string& attributes) {
        edges_ += "  " + ids_[&from] + " -> " + ids_[&to] + attributes + ";\n";
    }

    const World& world_;
    std::map<const ScheduleEntry*, std::string> ids_;
    std::string nodes_;
    std::string edges_;
};

}  // namespace

std::string to_dot(const World& world, const Nodes& nodes) { return DotWriter{world, nodes}.write(nodes.front()); }

}  // namespace kith::detail
