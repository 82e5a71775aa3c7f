// From declarations to stages: resolves names, sorts each group, and puts each member in the earliest stage it can
// have.
#include <algorithm>
#include <map>
#include <ranges>
#include <set>
#include <span>

#include "footprint.hpp"

namespace kith::detail {
namespace {

class Planner {
public:
    explicit Planner(Nodes& nodes) : nodes_{nodes} {
        for (ScheduleEntry& node : nodes) {
            by_name_.emplace(node.name, &node);
            node.parent = nullptr;
            node.predecessors.clear();
            node.stages.clear();
        }
    }

    Result<> run() && {
        const auto first = std::next(nodes_.begin());
        for (auto node = first; node != nodes_.end(); ++node) KITH_TRY(join_group(*node));
        for (auto node = first; node != nodes_.end(); ++node) KITH_TRY(resolve_order(*node));
        for (auto node = first; node != nodes_.end(); ++node) KITH_TRY(place_with_predecessors(*node));
        return {};
    }

private:
    Result<ScheduleEntry*> find(const ScheduleEntry& user, const char* relation, const std::string& name) const {
        if (const auto found = by_name_.find(name); found != by_name_.end()) return found->second;
        return Error{ErrorCode::unknown_name,
                     user.title() + " is " + relation + " '" + name + "', which the schedule does not have"};
    }

    // From the outermost group down to the node.
    static std::vector<ScheduleEntry*> lineage(ScheduleEntry& node) {
        std::vector<ScheduleEntry*> line;
        for (ScheduleEntry* next = &node; next; next = next->parent) line.push_back(next);
        std::ranges::reverse(line);
        return line;
    }

    Result<> join_group(ScheduleEntry& node) const {
        const Result<ScheduleEntry*> group = find(node, "in", node.group);
        KITH_TRY(group);
        if ((*group)->kind != ScheduleEntry::Kind::group) {
            return Error{ErrorCode::invalid, node.title() + " is in " + (*group)->title() + ", which is not a group"};
        }
        if (lineage(**group).front() == &node) return Error{ErrorCode::cycle, node.title() + " is inside itself"};
        node.parent = *group;
        return {};
    }

    Result<> resolve_order(ScheduleEntry& node) const {
        for (const std::string& name : node.before) {
            const Result<ScheduleEntry*> later = find(node, "before", name);
            KITH_TRY(later);
            KITH_TRY(order(node, **later));
        }
        for (const std::string& name : node.after) {
            const Result<ScheduleEntry*> earlier = find(node, "after", name);
            KITH_TRY(earlier);
            KITH_TRY(order(**earlier, node));
        }
        return {};
    }

    // Groups run whole, so an order between members of two groups is an order between the groups.
    static Result<> order(ScheduleEntry& earlier, ScheduleEntry& later) {
        const std::vector<ScheduleEntry*> first = lineage(earlier);
        const std::vector<ScheduleEntry*> second = lineage(later);
        const auto [from, to] = std::ranges::mismatch(first, second);
        if (from == first.end() || to == second.end()) {
            return Error{ErrorCode::cycle, earlier.title() + " cannot run before " + later.title() +
                                               ": one is the other, or contains it"};
        }
        if (std::ranges::count((*to)->predecessors, *from) == 0) (*to)->predecessors.push_back(*from);
        return {};
    }

    // Depth first, so that nodes keep the order of adding, but for those that must come before them.
    Result<> place_with_predecessors(ScheduleEntry& node) {
        std::vector<ScheduleEntry*> waiting;
        if (!placed_.contains(&node)) waiting.push_back(&node);
        while (!waiting.empty()) {
            const std::vector<ScheduleEntry*>& needs = waiting.back()->predecessors;
            const auto need =
                std::ranges::find_if(needs, [&](ScheduleEntry* other) { return !placed_.contains(other); });
            if (need == needs.end()) {
                place(*waiting.back());
                waiting.pop_back();
            } else if (const auto again = std::ranges::find(waiting, *need); again != waiting.end()) {
                return cycle({again, waiting.end()});
            } else {
                waiting.push_back(*need);
            }
        }
        return {};
    }

    // Each of the nodes waits for the next, and the last for the first.
    static Error cycle(std::span<ScheduleEntry* const> nodes) {
        std::string message = "the order has a cycle: '" + nodes.front()->name + "'";
        for (const ScheduleEntry* node : nodes | std::views::reverse) message += " before '" + node->name + "'";
        return {ErrorCode::cycle, message};
    }

    static bool must_follow(const ScheduleEntry& node, const Stage& stage) {
        return std::ranges::any_of(stage.nodes, [&](const ScheduleEntry* other) {
            return node.runs_alone() || other->runs_alone() || std::ranges::count(node.predecessors, other) != 0 ||
                   !contested(node.footprint, other->footprint).empty();
        });
    }

    void place(ScheduleEntry& node) {
        std::vector<Stage>& stages = node.parent->stages;
        node.stage = stages.size();
        while (node.stage != 0 && !must_follow(node, stages[node.stage - 1])) --node.stage;
        if (node.stage == stages.size()) stages.emplace_back();
        stages[node.stage].nodes.push_back(&node);
        placed_.insert(&node);
    }

    Nodes& nodes_;
    std::map<std::string_view, ScheduleEntry*> by_name_;
    std::set<const ScheduleEntry*> placed_;
};

}  // namespace

Result<> plan(Nodes& nodes) { return Planner{nodes}.run(); }

}  // namespace kith::detail
