// Where a schedule gets its threads.
#pragma once

#include <cstddef>

#include "kith/core/callback.hpp"

namespace kith {

/// Derive from it to run systems on an engine's own job system. No result depends on how it shares out the tasks.
class Executor {
public:
    Executor() = default;
    Executor(const Executor&) = delete;
    Executor& operator=(const Executor&) = delete;
    virtual ~Executor() = default;

    /// Calls `task(i)` once for each `i` below `count`, in any order and on any threads, and returns when all have
    /// returned. A task neither throws nor waits for another.
    virtual void run(std::size_t count, FunctionRef<void(std::size_t)> task) = 0;
};

/// Runs every task on the calling thread.
class SerialExecutor final : public Executor {
public:
    void run(std::size_t count, FunctionRef<void(std::size_t)> task) override {
        for (std::size_t i = 0; i < count; ++i) task(i);
    }
};

/// Threads of its own, which sleep between runs. Several schedules may share one, on any threads.
class ThreadPool final : public Executor {
public:
    /// `threads` counts the caller's, which works too. 0 asks for one for each core.
    explicit ThreadPool(std::size_t threads = 0);
    ~ThreadPool() override;

    void run(std::size_t count, FunctionRef<void(std::size_t)> task) override;

private:
    class Workers;

    Workers* workers_;
};

}  // namespace kith
