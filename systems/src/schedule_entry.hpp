// A system or a group in a schedule, and the stages that a group's members run in.
#pragma once

#include <cstddef>
#include <cstdint>
#include <list>
#include <string>
#include <vector>

#include "kith/systems/detail/declaration.hpp"
#include "kith/systems/schedule.hpp"

namespace kith::detail {

struct ScheduleEntry;
struct ScopeRecord;

/// The values that a system touches, by its query and its declarations together. The lists are sorted.
struct Footprint {
    std::vector<Entity> reads;
    std::vector<Entity> writes;
    /// Those of `writes` that its query hands out.
    std::vector<Entity> writes_in_rows;
    bool reads_any = false;
    /// Whether several threads may visit its rows at once.
    bool is_split = false;
    /// Whether those must be rows of one depth.
    bool by_level = false;
};

/// Systems that run at once, or one entry that runs alone.
struct Stage {
    std::vector<ScheduleEntry*> entries;
    std::size_t last_tasks = 0;
    double last_seconds = 0;
};

/// Whether entries wait for their switches and intervals, as in a tick, or not, as when one is stepped.
enum class Timing : std::uint8_t { when_due, now };

struct ScheduleEntry : Declaration {
    Footprint footprint;
    SystemTime time;
    /// For a system over entered or left rows. It has taken the `query`.
    std::optional<Watch> watch;
    bool is_on = true;
    /// The scope that was recording when it was added, if any.
    const ScopeRecord* recorded_by = nullptr;
    /// Where the world last kept its leftover time. It saves a search, and may be wrong.
    std::size_t remainder_hint = 0;

    // The rest is set by `plan`.
    ScheduleEntry* parent = nullptr;
    /// The members of the same group that `before` and `after` put first.
    std::vector<ScheduleEntry*> predecessors;
    std::size_t stage = 0;
    /// A group's.
    std::vector<Stage> stages;

    [[nodiscard]] bool is_group() const { return kind == Kind::group; }
    [[nodiscard]] bool needs_watch() const { return kind == Kind::entered_rows || kind == Kind::left_rows; }
    [[nodiscard]] bool runs_alone() const { return kind == Kind::group || kind == Kind::exclusive; }
    /// Its kind and name, for messages.
    [[nodiscard]] std::string title() const { return (kind == Kind::group ? "group '" : "system '") + name + "'"; }
    [[nodiscard]] bool keeps_time() const { return step || interval; }
    [[nodiscard]] bool conditions_hold(const World& world) const {
        for (const auto& condition : conditions) {
            if (!condition(world)) return false;
        }
        return true;
    }
    /// The executables and shared libraries that have its functions.
    [[nodiscard]] std::vector<const void*> binaries() const {
        std::vector<const void*> found{binary_of(function), binary_of(watch_function), binary_of(exclusive_function)};
        for (const auto& condition : conditions) found.push_back(binary_of(condition));
        std::erase(found, nullptr);
        return found;
    }
    void count_run(double seconds) {
        ++time.runs;
        time.last_seconds = seconds;
        time.total_seconds += seconds;
    }
};

/// In the order of adding. The first is the unnamed group that holds all others.
using Entries = std::list<ScheduleEntry>;

/// Gives each group its stages. They depend on the declarations alone.
Result<> plan(Entries& entries);

/// The planned schedule as a Graphviz graph.
std::string to_dot(const World& world, const Entries& entries);

}  // namespace kith::detail
