// Access analysis.
#include "footprint.hpp"

#include <algorithm>

#include "kith/core/detail/sort_unique.hpp"

namespace kith::detail {
namespace {

std::vector<Entity> united(std::vector<Entity> ids, const std::vector<Entity>& more) {
    ids.insert(ids.end(), more.begin(), more.end());
    sort_unique(ids);
    return ids;
}

bool contains(const std::vector<Entity>& sorted, Entity id) { return std::ranges::binary_search(sorted, id); }

bool touches(const Footprint& footprint, Entity id) {
    return footprint.reads_any || contains(footprint.reads, id) || contains(footprint.writes, id);
}

std::string quoted(const World& world, Entity id) { return "'" + world.path(id) + "'"; }

Error cannot_split(const ScheduleEntry& system, const std::string& why) {
    return {ErrorCode::constraint, system.title() + " cannot be split between threads: " + why + ". Make it serial()"};
}

// Why the system's rows cannot be visited at once, if it reads these values on entities that another thread may write.
Result<> check_rows_apart(const World& world, const ScheduleEntry& system, const QueryAccess& access,
                          const std::vector<Entity>& reads_on_others) {
    if (system.has_mutable_function) return cannot_split(system, "its function is mutable");
    if (const auto aliased = united(access.aliased_writes, system.writes); !aliased.empty()) {
        return cannot_split(system, "two rows could write the same " + quoted(world, aliased.front()));
    }
    const std::vector<Entity> elsewhere = united(reads_on_others, system.reads);
    for (const Entity written : access.writes) {
        if (!access.reads_any && !contains(elsewhere, written)) continue;
        return cannot_split(system, "one row could read the " + quoted(world, written) + " that another writes");
    }
    return {};
}

}  // namespace

Footprint footprint_of(const ScheduleEntry& system) {
    const QueryAccess access = system.query   ? system.query->access()
                               : system.watch ? system.watch->query().access()
                                              : QueryAccess{};
    return {.reads = united(access.reads, system.reads),
            .writes = united(access.writes, system.writes),
            .writes_in_rows = access.writes,
            .reads_any = access.reads_any};
}

Result<> check_writable(const World& world, const ScheduleEntry& system) {
    for (const Entity id : system.footprint.writes_in_rows) {
        if (!world.alive(id) || !world.owns(id, Shared)) continue;
        return Error{ErrorCode::constraint,
                     quoted(world, id) + " has become Shared, and " + system.title() + " would write it"};
    }
    return {};
}

// A function that captures something may count on the order of all rows, so it is split by level only if it asks.
Result<> decide_split(const World& world, ScheduleEntry& system) {
    Footprint& footprint = system.footprint;
    footprint.is_split = false;
    footprint.by_level = false;
    if (!system.query || system.serial || system.main_thread) return {};
    const QueryAccess access = system.query->access();
    if (system.by_level && !access.ordered_by_depth) {
        return Error{ErrorCode::constraint, system.title() + " cannot be split by level: its rows must be ordered by " +
                                                "nothing but a 'cascade' of $this, along a relation without cycles"};
    }
    if (!access.ordered) {
        KITH_TRY(check_rows_apart(world, system, access, access.reads_elsewhere));
        footprint.is_split = true;
    } else if (access.ordered_by_depth && (system.by_level || (system.sees_only_its_row && !access.writes.empty()))) {
        const Result<> apart = check_rows_apart(world, system, access, access.reads_beside);
        if (system.by_level) KITH_TRY(apart);
        footprint.is_split = static_cast<bool>(apart);
        footprint.by_level = footprint.is_split;
    }
    return {};
}

std::vector<Entity> contested(const Footprint& a, const Footprint& b) {
    std::vector<Entity> found;
    std::ranges::copy_if(a.writes, std::back_inserter(found), [&](Entity id) { return touches(b, id); });
    std::ranges::copy_if(b.writes, std::back_inserter(found), [&](Entity id) { return touches(a, id); });
    return united(std::move(found), {});
}

Result<> check_access(const World& world, const ScheduleEntry& system, Entity component, bool writes) {
    const Footprint& footprint = system.footprint;
    const bool is_written = contains(footprint.writes, component);
    if (is_written ? !footprint.is_split : !writes && touches(footprint, component)) return {};
    const std::string deed = system.title() + (writes ? " writes " : " reads ") + quoted(world, component);
    if (is_written) return Error{ErrorCode::constraint, deed + " outside its row, while other threads write theirs"};
    return Error{ErrorCode::constraint, deed + " without declaring it: add " + (writes ? "writes<T>()" : "reads<T>()")};
}

}  // namespace kith::detail
