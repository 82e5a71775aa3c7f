// Runs one stage: cuts its systems into tasks, runs them, and plays back their commands.
#pragma once

#include <cstddef>
#include <exception>
#include <span>
#include <vector>

#include "schedule_entry.hpp"

namespace kith::detail {

/// The tasks, and so the order of the commands, depend on the world and the stage alone.
class StageRunner {
public:
    StageRunner(World& world, Executor& executor, ScheduleOptions options, const ScheduleHook& hook)
        : world_{world}, executor_{executor}, options_{options}, hook_{hook} {}

    /// Returns the first command that the world refused. If a system throws, the stage's commands are dropped.
    Result<> run(Stage& stage, double delta, Timing timing);

private:
    /// A system that is due, with its rows.
    struct DueSystem {
        ScheduleEntry* system;
        double delta;
        QueryBlocks blocks;
        std::span<const WatchRow> watched_rows;
        double seconds = 0;
    };

    /// What one thread does at a time. Tasks share no cache line.
    struct alignas(64) Task {
        DueSystem* due = nullptr;
        std::size_t first_part = 0;
        std::size_t end_part = 0;
        /// It starts once all tasks of lower waves have ended. Only a system that is split by level has several.
        std::size_t wave = 0;
        double seconds = 0;
        Commands commands;
        std::exception_ptr exception;
    };

    [[nodiscard]] std::span<Task> tasks() { return {tasks_.data(), task_count_}; }
    void collect(const Stage& stage, double delta, Timing timing);
    void add_tasks(DueSystem& due);
    void execute(const Stage& stage);
    void share_out();
    void perform(Task& task);
    void record_times(Stage& stage);
    Result<> play_back();

    World& world_;
    Executor& executor_;
    ScheduleOptions options_;
    const ScheduleHook& hook_;
    std::vector<DueSystem> due_;
    std::vector<Task> tasks_;  // never shrinks, so that buffers keep their memory
    std::size_t task_count_ = 0;
    std::vector<Task*> shared_;  // the tasks for the executor, by wave
    FlushReport report_;
};

}  // namespace kith::detail
