// Runs systems on oneTBB.
#pragma once

#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_arena.h>

#include <cstddef>

#include "kith/systems/executor.hpp"

namespace kith {

/// Shares oneTBB's workers with the rest of the program.
class TbbExecutor final : public Executor {
public:
    /// At most `threads` threads work at once, the caller's included. By default, one for each core.
    explicit TbbExecutor(int threads = tbb::task_arena::automatic) : arena_{threads} {}

    void run(std::size_t count, FunctionRef<void(std::size_t)> task) override {
        arena_.execute([&] { tbb::parallel_for(std::size_t{0}, count, task); });
    }

private:
    tbb::task_arena arena_;
};

}  // namespace kith
