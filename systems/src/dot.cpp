// Draws a schedule: a cluster for each group, solid edges for the order given, and dashed ones for conflicts.
#include <algorithm>
#include <map>
#include <set>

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

const char* manner(const ScheduleEntry& entry) {
    if (entry.kind == ScheduleEntry::Kind::group) return entry.step ? ", fixed step" : "";
    if (entry.kind == ScheduleEntry::Kind::exclusive) return ", exclusive";
    if (entry.main_thread) return ", main thread";
    if (entry.footprint.by_level) return ", split by level";
    return entry.footprint.is_split ? ", split" : "";
}

class DotWriter {
public:
    DotWriter(const World& world, const Entries& entries) : world_{world} {
        for (const ScheduleEntry& entry : entries) ids_.emplace(&entry, "n" + std::to_string(ids_.size()));
    }

    std::string write(const ScheduleEntry& top) && {
        write_members(top, "  ");
        return "digraph schedule {\n  rankdir=LR;\n  node [shape=box];\n" + entries_ + edges_ + "}\n";
    }

private:
    void write_members(const ScheduleEntry& group, const std::string& indent) {
        for (const Stage& stage : group.stages) {
            for (const ScheduleEntry* entry : stage.entries) {
                write_edges(*entry);
                if (entry->kind == ScheduleEntry::Kind::group) {
                    write_group(*entry, indent);
                } else {
                    write_node(*entry, indent, "");
                }
            }
        }
    }

    void write_group(const ScheduleEntry& group, const std::string& indent) {
        entries_ += indent + "subgraph cluster_" + ids_[&group] + " {\n";
        write_node(group, indent + "  ", ", shape=folder");
        write_members(group, indent + "  ");
        entries_ += indent + "}\n";
    }

    void write_node(const ScheduleEntry& entry, const std::string& indent, const char* attributes) {
        std::string label = entry.name + "\nstage " + std::to_string(entry.stage + 1) + manner(entry);
        if (entry.interval) label += ", at intervals";
        if (!entry.is_on) label += ", off";
        entries_ += indent + ids_[&entry] + " [label=" + dot_string(label) + attributes + "];\n";
    }

    // Of the conflicts, only those that keep the entry out of the stage before.
    void write_edges(const ScheduleEntry& entry) {
        for (const ScheduleEntry* earlier : entry.predecessors) write_edge(*earlier, entry, "");
        if (entry.stage == 0) return;
        const std::set<const ScheduleEntry*> ordered{entry.predecessors.begin(), entry.predecessors.end()};
        for (const ScheduleEntry* earlier : entry.parent->stages[entry.stage - 1].entries) {
            if (ordered.contains(earlier)) continue;
            std::string label;
            for (const Entity id : contested(earlier->footprint, entry.footprint)) {
                label.append(label.empty() ? "" : ", ").append(world_.path(id));
            }
            if (label.empty() && !entry.runs_alone() && !earlier->runs_alone()) continue;
            write_edge(*earlier, entry, " [style=dashed, label=" + dot_string(label) + "]");
        }
    }

    void write_edge(const ScheduleEntry& from, const ScheduleEntry& to, const std::string& attributes) {
        edges_ += "  " + ids_[&from] + " -> " + ids_[&to] + attributes + ";\n";
    }

    const World& world_;
    std::map<const ScheduleEntry*, std::string> ids_;
    std::string entries_;
    std::string edges_;
};

}  // namespace

std::string to_dot(const World& world, const Entries& entries) {
    return DotWriter{world, entries}.write(entries.front());
}

}  // namespace kith::detail
