// Only the visiting of rows is shared out: they are found, and commands are played back, on the calling thread.
#include "stage_runner.hpp"

#include <algorithm>

#include "fixed_steps.hpp"
#include "footprint.hpp"
#include "hook.hpp"
#include "kith/core/detail/failure.hpp"
#include "kith/relations/detail/state.hpp"
#include "stopwatch.hpp"

namespace kith::detail {
namespace {

struct Running {
    const World* world = nullptr;
    const ScheduleEntry* system = nullptr;
};

thread_local Running running;

void check_running_system(const World& world, Entity component, bool writes) {
    if (running.world == &world) world.check(check_access(world, *running.system, component, writes));
}

}  // namespace

Result<> StageRunner::run(Stage& stage, double delta, Timing timing) {
    const AtExit reset{[&] {
        due_.clear();
        for (Task& task : tasks()) {
            if (!task.commands.empty()) task.commands.clear();
            if (task.exception) task.exception = nullptr;
        }
        task_count_ = 0;
    }};
    if (std::ranges::any_of(stage.entries, &ScheduleEntry::keeps_time)) ensure_fixed_steps(world_);
    {
        const State::Lock lock{state_of(world_)};
        collect(stage, delta, timing);
        execute(stage);
    }
    record_times(stage);
    for (const Task& task : tasks()) {
        if (task.exception) std::rethrow_exception(task.exception);
    }
    for (DueSystem& due : due_) due.blocks = {};  // they lock the world
    return play_back();
}

void StageRunner::collect(const Stage& stage, double delta, Timing timing) {
    due_.reserve(stage.entries.size());  // tasks point into it
    for (ScheduleEntry* system : stage.entries) {
        if (const auto seconds = take_turn(world_, *system, delta, timing)) due_.push_back({system, *seconds});
    }
    Stopwatch stopwatch;
    for (DueSystem& due : due_) {
        if (due.system->query) {
            due.blocks = due.system->query->collect(due.system->block_rows);
            due.seconds = stopwatch.lap();
        } else if (due.system->watch) {
            const WatchChanges changes = due.system->watch->poll();
            due.watched_rows = due.system->kind == Declaration::Kind::entered_rows ? changes.entered : changes.left;
            due.seconds = stopwatch.lap();
        }
        add_tasks(due);
    }
}

void StageRunner::add_tasks(DueSystem& due) {
    const std::size_t parts = due.system->query ? due.blocks.size() : 1;
    const std::size_t parts_per_task = due.system->footprint.is_split ? 1 : parts;
    std::size_t wave = 0;
    for (std::size_t part = 0; part < parts; part += parts_per_task) {
        if (due.system->footprint.by_level && part != 0 && due.blocks.wave_end(part - 1) == part) ++wave;
        if (task_count_ == tasks_.size()) tasks_.emplace_back();
        Task& task = tasks_[task_count_++];
        task.due = &due;
        task.wave = wave;
        task.first_part = part;
        task.end_part = part + parts_per_task;
    }
}

void StageRunner::execute(const Stage& stage) {
    State& state = state_of(world_);
    state.set_running_systems(check_running_system);
    const AtExit restore{[&] { state.set_running_systems(nullptr); }};
    const bool is_light = task_count_ <= stage.last_tasks && stage.last_seconds < options_.parallel_from_seconds;
    const bool stays_here = is_light || task_count_ < 2;
    for (Task& task : tasks()) {
        if (stays_here || task.due->system->main_thread) perform(task);
    }
    if (!stays_here) share_out();
}

void StageRunner::share_out() {
    shared_.clear();
    for (Task& task : tasks()) {
        if (!task.due->system->main_thread) shared_.push_back(&task);
    }
    // Their addresses keep the tasks of a wave in order, as a stable sort would allocate.
    const auto by_wave = [](const Task* a, const Task* b) { return a->wave != b->wave ? a->wave < b->wave : a < b; };
    if (!std::ranges::is_sorted(shared_, by_wave)) std::ranges::sort(shared_, by_wave);
    for (std::span<Task* const> rest = shared_; !rest.empty();) {
        const auto count =
            static_cast<std::size_t>(std::ranges::upper_bound(rest, rest[0]->wave, {}, &Task::wave) - rest.begin());
        if (count == 1) {
            perform(*rest[0]);
        } else {
            executor_.run(count, [&](std::size_t i) { perform(*rest[i]); });
        }
        rest = rest.subspan(count);
    }
}

void StageRunner::perform(Task& task) {
    const DueSystem& due = *task.due;
    const auto visit = [&] {
        Context context{world_, task.commands, due.delta};
        if (due.system->watch) {
            for (const WatchRow row : due.watched_rows) due.system->watch_function(context, row);
            return;
        }
        for (std::size_t part = task.first_part; part < task.end_part; ++part) {
            due.system->function(context, due.blocks, part);
        }
    };
    const ScheduleZone zone{ScheduleZone::Kind::system, due.system->name, due.system->stage};
    const Running outer = std::exchange(running, {&world_, due.system});
    Stopwatch stopwatch;
#if defined(__cpp_exceptions)
    try {
        run_in_zone(hook_, zone, visit);
    } catch (...) {
        task.exception = std::current_exception();
    }
#else
    run_in_zone(hook_, zone, visit);
#endif
    task.seconds = stopwatch.lap();
    running = outer;
}

void StageRunner::record_times(Stage& stage) {
    stage.last_tasks = task_count_;
    stage.last_seconds = 0;
    for (const Task& task : tasks()) {
        task.due->seconds += task.seconds;
        stage.last_seconds += task.seconds;
    }
    for (const DueSystem& due : due_) due.system->count_run(due.seconds);
}

Result<> StageRunner::play_back() {
    Result<> first_refusal;
    for (Task& task : tasks()) {
        if (task.commands.empty()) continue;
        world_.check(task.commands.try_flush_into(world_, report_));
        if (report_.refused.empty() || !first_refusal) continue;
        report_.refused.front().message.insert(0, "a command of " + task.due->system->title() + " was refused: ");
        first_refusal = report_.refused.front();
    }
    return first_refusal;
}

}  // namespace kith::detail
