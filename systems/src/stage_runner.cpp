// Only the visiting of rows is shared out: they are found, and commands are played back, on the calling thread.
#include "stage_runner.hpp"

#include "footprint.hpp"
#include "kith/relations/detail/state.hpp"
#include "support.hpp"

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

Result<> StageRunner::run(Stage& stage, double delta) {
    const Finally reset{[&] {
        runs_.clear();
        for (Task& task : tasks()) {
            if (!task.commands.empty()) task.commands.clear();
            if (task.exception) task.exception = nullptr;
        }
        task_count_ = 0;
    }};
    {
        const State::Lock lock{state_of(world_)};
        collect(stage);
        execute(stage, delta);
    }
    record_times(stage);
    for (const Task& task : tasks()) {
        if (task.exception) std::rethrow_exception(task.exception);
    }
    for (Run& run : runs_) run.blocks = {};  // they lock the world
    return play_back();
}

void StageRunner::collect(const Stage& stage) {
    runs_.reserve(stage.nodes.size());  // tasks point into it
    for (ScheduleEntry* system : stage.nodes) {
        if (system->is_due(world_)) runs_.push_back({system});
    }
    Stopwatch stopwatch;
    for (Run& run : runs_) {
        if (run.system->query) {
            run.blocks = run.system->query->collect(run.system->block_rows);
            run.seconds = stopwatch.lap();
        }
        add_tasks(run);
    }
}

void StageRunner::add_tasks(Run& run) {
    const std::size_t parts = run.system->query ? run.blocks.size() : 1;
    const std::size_t parts_per_task = run.system->footprint.is_split ? 1 : parts;
    for (std::size_t part = 0; part < parts; part += parts_per_task) {
        if (task_count_ == tasks_.size()) tasks_.emplace_back();
        Task& task = tasks_[task_count_++];
        task.run = &run;
        task.first_part = part;
        task.end_part = part + parts_per_task;
    }
}

void StageRunner::execute(const Stage& stage, double delta) {
    State& state = state_of(world_);
    state.parallel = true;
    state.access_check = check_running_system;
    const Finally restore{[&] {
        state.parallel = false;
        state.access_check = nullptr;
    }};
    const bool is_light = task_count_ <= stage.last_tasks && stage.last_seconds < options_.parallel_from_seconds;
    const bool stays_here = is_light || task_count_ < 2;
    for (Task& task : tasks()) {
        if (stays_here || task.run->system->main_thread) perform(task, delta);
    }
    if (stays_here) return;
    executor_.run(task_count_, [&](std::size_t i) {
        if (!tasks_[i].run->system->main_thread) perform(tasks_[i], delta);
    });
}

void StageRunner::perform(Task& task, double delta) {
    const Run& run = *task.run;
    const auto visit = [&] {
        Context context{world_, task.commands, delta};
        for (std::size_t part = task.first_part; part < task.end_part; ++part) {
            run.system->function(context, run.blocks, part);
        }
    };
    const Running outer = std::exchange(running, {&world_, run.system});
    Stopwatch stopwatch;
#if defined(__cpp_exceptions)
    try {
        visit();
    } catch (...) {
        task.exception = std::current_exception();
    }
#else
    visit();
#endif
    task.seconds = stopwatch.lap();
    running = outer;
}

void StageRunner::record_times(Stage& stage) {
    stage.last_tasks = task_count_;
    stage.last_seconds = 0;
    for (const Task& task : tasks()) {
        task.run->seconds += task.seconds;
        stage.last_seconds += task.seconds;
    }
    for (const Run& run : runs_) run.system->count_run(run.seconds);
}

Result<> StageRunner::play_back() {
    Result<> first_refusal;
    for (Task& task : tasks()) {
        if (task.commands.empty()) continue;
        FlushReport report = world_.check(task.commands.try_flush(world_));
        if (report.refused.empty() || !first_refusal) continue;
        report.refused.front().message.insert(0, "a command of " + task.run->system->title() + " was refused: ");
        first_refusal = report.refused.front();
    }
    return first_refusal;
}

}  // namespace kith::detail
