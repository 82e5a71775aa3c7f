// From declarations to stages: resolves names, sorts each group, and puts each member in the earliest stage it can
// have.
//
//     added     touches            must follow                 stage
//     move      writes Position                                0
//     age       writes Health                                  0
//     draw      reads Position     move, the last writer       1
//     bounce    writes Position    draw, the last reader       2
#include <algorithm>
#include <map>
#include <ranges>
#include <set>
#include <span>

#include "footprint.hpp"

namespace kith::detail {
namespace {

/// What the members of one group touch so far. Each number is the first stage that is free of such members.
class StageConflicts {
public:
    /// The earliest stage in which the entry conflicts with no member so far.
    std::size_t earliest(const ScheduleEntry& entry) {
        if (entry.runs_alone()) return after_all_;
        const Footprint& footprint = entry.footprint;
        std::size_t stage = after_alone_;
        if (footprint.reads_any) stage = std::max(stage, after_any_write_);
        if (!footprint.writes.empty()) stage = std::max(stage, after_reads_any_);
        for (const Entity id : footprint.reads) stage = std::max(stage, after_write_[id]);
        for (const Entity id : footprint.writes) stage = std::max({stage, after_write_[id], after_read_[id]});
        return stage;
    }

    void add(const ScheduleEntry& entry) {
        const auto raise = [next = entry.stage + 1](std::size_t& stage) { stage = std::max(stage, next); };
        const Footprint& footprint = entry.footprint;
        raise(after_all_);
        if (entry.runs_alone()) raise(after_alone_);
        if (footprint.reads_any) raise(after_reads_any_);
        if (!footprint.writes.empty()) raise(after_any_write_);
        for (const Entity id : footprint.reads) raise(after_read_[id]);
        for (const Entity id : footprint.writes) raise(after_write_[id]);
    }

private:
    std::size_t after_all_ = 0;
    std::size_t after_alone_ = 0;
    std::size_t after_reads_any_ = 0;
    std::size_t after_any_write_ = 0;
    std::map<Entity, std::size_t> after_read_;
    std::map<Entity, std::size_t> after_write_;
};

class StageAssigner {
public:
    explicit StageAssigner(Entries& entries) : entries_{entries} {
        for (ScheduleEntry& entry : entries) {
            by_name_.emplace(entry.name, &entry);
            entry.parent = nullptr;
            entry.predecessors.clear();
            entry.stages.clear();
        }
    }

    Result<> run() && {
        const auto first = std::next(entries_.begin());
        for (auto entry = first; entry != entries_.end(); ++entry) KITH_TRY(join_group(*entry));
        for (auto entry = first; entry != entries_.end(); ++entry) KITH_TRY(resolve_order(*entry));
        for (auto entry = first; entry != entries_.end(); ++entry) KITH_TRY(place_with_predecessors(*entry));
        return {};
    }

private:
    Result<ScheduleEntry*> find(const ScheduleEntry& user, const char* relation, const std::string& name) const {
        if (const auto found = by_name_.find(name); found != by_name_.end()) return found->second;
        return Error{ErrorCode::unknown_name,
                     user.title() + " is " + relation + " '" + name + "', which the schedule does not have"};
    }

    // From the outermost group down to the entry.
    static std::vector<ScheduleEntry*> lineage(ScheduleEntry& entry) {
        std::vector<ScheduleEntry*> line;
        for (ScheduleEntry* next = &entry; next; next = next->parent) line.push_back(next);
        std::ranges::reverse(line);
        return line;
    }

    // The group at the top of the entry's lineage so far. The way there is shortened for the next call.
    const ScheduleEntry* outermost(const ScheduleEntry* entry) {
        const ScheduleEntry* top = entry;
        while (enclosing_.contains(top)) top = enclosing_[top];
        while (entry != top) entry = std::exchange(enclosing_[entry], top);
        return top;
    }

    Result<> join_group(ScheduleEntry& entry) {
        const Result<ScheduleEntry*> group = find(entry, "in", entry.group);
        KITH_TRY(group);
        if ((*group)->kind != ScheduleEntry::Kind::group) {
            return Error{ErrorCode::invalid, entry.title() + " is in " + (*group)->title() + ", which is not a group"};
        }
        if (outermost(*group) == &entry) return Error{ErrorCode::cycle, entry.title() + " is inside itself"};
        entry.parent = *group;
        enclosing_[&entry] = *group;
        return {};
    }

    Result<> resolve_order(ScheduleEntry& entry) {
        for (const auto& [name, is_optional] : entry.before) {
            if (is_optional && !by_name_.contains(name)) continue;
            const Result<ScheduleEntry*> later = find(entry, "before", name);
            KITH_TRY(later);
            KITH_TRY(order(entry, **later));
        }
        for (const auto& [name, is_optional] : entry.after) {
            if (is_optional && !by_name_.contains(name)) continue;
            const Result<ScheduleEntry*> earlier = find(entry, "after", name);
            KITH_TRY(earlier);
            KITH_TRY(order(**earlier, entry));
        }
        return {};
    }

    // Groups run whole, so an order between members of two groups is an order between the groups.
    Result<> order(ScheduleEntry& earlier, ScheduleEntry& later) {
        const std::vector<ScheduleEntry*> first = lineage(earlier);
        const std::vector<ScheduleEntry*> second = lineage(later);
        const auto [from, to] = std::ranges::mismatch(first, second);
        if (from == first.end() || to == second.end()) {
            return Error{ErrorCode::cycle, earlier.title() + " cannot run before " + later.title() +
                                               ": one is the other, or contains it"};
        }
        if (ordered_.emplace(*from, *to).second) (*to)->predecessors.push_back(*from);
        return {};
    }

    // Depth first, so that entries keep the order of adding, but for those that must come before them.
    Result<> place_with_predecessors(ScheduleEntry& entry) {
        if (placed_.contains(&entry)) return {};
        std::vector<ScheduleEntry*> waiting{&entry};
        std::map<const ScheduleEntry*, std::size_t> next_need{{&entry, 0}};  // for each that has been waiting
        while (!waiting.empty()) {
            ScheduleEntry& last = *waiting.back();
            if (next_need[&last] == last.predecessors.size()) {
                place(last);
                waiting.pop_back();
                continue;
            }
            ScheduleEntry* need = last.predecessors[next_need[&last]++];
            if (placed_.contains(need)) continue;
            if (!next_need.emplace(need, 0).second) return cycle({std::ranges::find(waiting, need), waiting.end()});
            waiting.push_back(need);
        }
        return {};
    }

    // Each of the entries waits for the next, and the last for the first.
    static Error cycle(std::span<ScheduleEntry* const> entries) {
        std::string message = "the order has a cycle: '" + entries.front()->name + "'";
        for (const ScheduleEntry* entry : entries | std::views::reverse) message += " before '" + entry->name + "'";
        return {ErrorCode::cycle, message};
    }

    void place(ScheduleEntry& entry) {
        std::vector<Stage>& stages = entry.parent->stages;
        StageConflicts& conflicts = conflicts_[entry.parent];
        entry.stage = conflicts.earliest(entry);
        for (const ScheduleEntry* earlier : entry.predecessors) entry.stage = std::max(entry.stage, earlier->stage + 1);
        conflicts.add(entry);
        if (entry.stage == stages.size()) stages.emplace_back();
        stages[entry.stage].entries.push_back(&entry);
        placed_.insert(&entry);
    }

    Entries& entries_;
    std::map<std::string_view, ScheduleEntry*> by_name_;
    std::map<const ScheduleEntry*, const ScheduleEntry*> enclosing_;  // some group that each is inside
    std::set<std::pair<const ScheduleEntry*, const ScheduleEntry*>> ordered_;
    std::set<const ScheduleEntry*> placed_;
    std::map<const ScheduleEntry*, StageConflicts> conflicts_;  // by group
};

}  // namespace

Result<> plan(Entries& entries) { return StageAssigner{entries}.run(); }

}  // namespace kith::detail
