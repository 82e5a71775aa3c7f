// Each executor runs every task once.
#include "kith/systems/executor.hpp"

#include <doctest/doctest.h>

#include <atomic>
#include <thread>
#include <vector>

#ifdef KITH_TEST_TBB
#include "kith/tbb/executor.hpp"
#endif

namespace executor_test {
namespace {

bool runs_each_task_once(kith::Executor& executor) {
    bool right = true;
    for (const std::size_t count : {0, 1, 2, 7, 1000, 3}) {
        std::vector<int> calls(count);
        executor.run(count, [&](std::size_t i) { ++calls[i]; });
        right = right && calls == std::vector<int>(count, 1);
    }
    return right;
}

}  // namespace

TEST_CASE("the serial executor runs each task once") {
    kith::SerialExecutor executor;
    CHECK(runs_each_task_once(executor));
}

TEST_CASE("a pool of any size runs each task once") {
    for (const std::size_t threads : {0, 1, 2, 8}) {
        kith::ThreadPool pool{threads};
        CHECK(runs_each_task_once(pool));
    }
}

TEST_CASE("a pool can be used from two threads at once, and from its own tasks") {
    kith::ThreadPool pool{3};
    std::atomic<int> right = 0;
    const auto nest = [&] { pool.run(10, [&](std::size_t) { right += runs_each_task_once(pool); }); };
    std::thread other{nest};
    nest();
    other.join();
    CHECK(right == 20);
}

#ifdef KITH_TEST_TBB
TEST_CASE("the oneTBB executor runs each task once") {
    kith::TbbExecutor executor{2};
    CHECK(runs_each_task_once(executor));
}
#endif

}  // namespace executor_test
