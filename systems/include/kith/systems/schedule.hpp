// Runs systems in order, on any number of threads, with the same result.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "kith/systems/builders.hpp"
#include "kith/systems/context.hpp"
#include "kith/systems/executor.hpp"

// Last, and undone at the end.
#include "kith/core/detail/hide_macros.hpp"

namespace kith {

/// How a schedule uses its threads.
struct ScheduleOptions {
    /// A stage that took less than this last time, and has not grown, is not worth waking threads for.
    double parallel_from_seconds = 20e-6;
};

/// The time spent in a system, summed over threads. It includes finding its rows, but not playing back its commands.
struct SystemTime {
    std::string name;
    std::uint64_t runs = 0;
    double last_seconds = 0;
    double total_seconds = 0;
};

/// A system or a group, as `Schedule::members` lists it.
struct ScheduleMember {
    std::string name;
    std::string group;  ///< Empty at the top.
    bool is_group = false;
    bool enabled = true;  ///< Its own switch, whatever its group's is.
};

/// A stretch of a tick, as a schedule's hook is told of it.
struct ScheduleZone {
    enum class Kind : std::uint8_t { stage, system };

    Kind kind = Kind::system;
    /// The system's name, or that of the stage's group, which is empty at the top. A null character follows it.
    std::string_view name;
    /// The number of the stage within its group, from 0.
    std::size_t stage = 0;
};

/// Is to call `work` once, on its own thread.
using ScheduleHook = Callback<void(const ScheduleZone& zone, FunctionRef<void()> work)>;

/// Systems run in stages. Those of one stage run at once, and then their commands are played back, by system and then
/// by row. Two systems conflict if one writes what the other reads or writes; they then run in the order in which they
/// were added, unless `before` or `after` says otherwise.
///
/// All that carries over from tick to tick is in the world, so a snapshot of the world rolls the schedule back too.
/// Which systems it has, and which are off, are for the program to say, and are not rolled back.
class Schedule {
public:
    /// Runs everything on the thread that calls `tick`. The world must outlive the schedule.
    explicit Schedule(World& world);
    /// The executor must outlive it too.
    Schedule(World& world, Executor& executor, ScheduleOptions options = {});
    Schedule(Schedule&& other) noexcept : world_{other.world_}, scheduler_{std::exchange(other.scheduler_, nullptr)} {}
    Schedule& operator=(Schedule&& other) noexcept {
        std::swap(world_, other.world_);
        std::swap(scheduler_, other.scheduler_);
        return *this;
    }
    ~Schedule();

    /// Starts a system over the query of these fields. With none, it has no query.
    template <class... T>
    SystemBuilder<T...> system(std::string_view name) {
        if constexpr (sizeof...(T) == 0) {
            return {*world_, *scheduler_, name};
        } else {
            return system(name, world_->query<T...>());
        }
    }
    /// Starts a system over the query of a text and these fields.
    template <class... T>
    SystemBuilder<T...> system(std::string_view name, std::string_view query) {
        return {*world_, *scheduler_, name, world_->query<T...>(query)};
    }
    /// Starts a system over a query that is already made. The error of a failed one refuses the system.
    template <class... T>
    SystemBuilder<T...> system(std::string_view name, Result<Query<T...>> query) {
        return {*world_, *scheduler_, name, std::move(query)};
    }
    template <class... T>
    SystemBuilder<T...> system(std::string_view name, Query<T...> query) {
        return {*world_, *scheduler_, name, std::move(query)};
    }
    /// Starts a group.
    GroupBuilder group(std::string_view name) { return {*world_, *scheduler_, name}; }

    /// Removes a system, or a group with all that is in it, and destroys their functions.
    void remove(std::string_view name) { world_->check(try_remove(name)); }
    Result<> try_remove(std::string_view name);

    /// Switches a system or a group on or off. One that is off keeps its place in the order, and no time passes for it.
    void toggle(std::string_view name, bool on) { world_->check(try_toggle(name, on)); }
    Result<> try_toggle(std::string_view name, bool on);
    /// Whether the schedule has that system or group, and its own switch is on.
    [[nodiscard]] bool enabled(std::string_view name) const;

    /// While it is paused, `tick` runs nothing.
    void pause();
    void resume();
    [[nodiscard]] bool paused() const;

    /// Works out the stages, as the next tick would. The error names an unknown name, or each member of a cycle.
    Result<> build();

    /// Runs the systems, for `delta` seconds of time. An error goes to the world's handler.
    void tick(double delta = 0) { world_->check(try_tick(delta)); }
    /// As `tick`. If the world refuses a command, the tick runs to its end and then returns the first such error.
    Result<> try_tick(double delta = 0);

    /// Runs one system or group once, as a tick would, even if it is off, not yet due or the schedule is paused. Its
    /// run conditions still apply. A fixed-step group takes one step. The empty name stands for a whole tick.
    void step(std::string_view name, double delta = 0) { world_->check(try_step(name, delta)); }
    Result<> try_step(std::string_view name, double delta = 0);

    /// Has each stage, and each thread's share of a system, run inside a call of `hook`. Workers call it at once. An
    /// empty hook removes it.
    void set_hook(ScheduleHook hook) { world_->check(try_set_hook(std::move(hook))); }
    Result<> try_set_hook(ScheduleHook hook);

    /// The systems and groups, in the order in which they were added.
    [[nodiscard]] std::vector<ScheduleMember> members() const;
    /// The names of all systems, in the order in which one thread runs them. The error is that of `build`.
    Result<std::vector<std::string>> running_order();
    /// How far a fixed-step group is towards its next step, from 0 to 1, for interpolation; 0 for any other name.
    [[nodiscard]] double step_fraction(std::string_view group) const;
    /// Each system's time, in the order in which they were added.
    [[nodiscard]] std::vector<SystemTime> times() const;
    /// The groups, the stages and what keeps them apart, as a Graphviz graph.
    Result<std::string> dot();

private:
    World* world_;
    detail::Scheduler* scheduler_;
};

}  // namespace kith

#include "kith/core/detail/show_macros.hpp"
