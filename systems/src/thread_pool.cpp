// A pool that works on one run at a time. Whoever calls `run` takes tasks too, and never waits for a thread to wake.
#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <mutex>
#include <thread>
#include <vector>

#include "kith/systems/executor.hpp"

namespace kith {
namespace {

// The caller of `run` is one of the threads. 0 asks for one on each core.
std::size_t workers_for(std::size_t threads) {
    if (threads == 0) threads = std::max(std::thread::hardware_concurrency(), 1U);
    return threads - 1;
}

struct Job {
    std::size_t count;
    FunctionRef<void(std::size_t)> task;
    std::atomic<std::size_t> next = 0;
    std::size_t helpers = 0;  // guarded by the pool's mutex

    [[nodiscard]] bool has_work() const { return next.load(std::memory_order_relaxed) < count; }
    void work() {
        const auto take = [&] { return next.fetch_add(1, std::memory_order_relaxed); };
        for (std::size_t i = take(); i < count; i = take()) task(i);
    }
};

}  // namespace

class ThreadPool::Workers {
public:
    explicit Workers(std::size_t count) {
        while (threads_.size() < count) threads_.emplace_back([this] { serve(); });
    }

    ~Workers() {
        {
            const std::lock_guard lock{mutex_};
            stopping_ = true;
        }
        offered_.notify_all();
        for (std::thread& thread : threads_) thread.join();
    }

    // A run that finds the pool busy does its own work.
    void run(Job& job) {
        std::unique_lock lock{mutex_};
        if (!job_) job_ = &job;
        lock.unlock();
        offered_.notify_all();
        job.work();
        lock.lock();
        if (job_ == &job) job_ = nullptr;
        helped_.wait(lock, [&] { return job.helpers == 0; });
    }

private:
    void serve() {
        std::unique_lock lock{mutex_};
        while (true) {
            offered_.wait(lock, [&] { return stopping_ || (job_ && job_->has_work()); });
            if (stopping_) return;
            Job& job = *job_;
            ++job.helpers;
            lock.unlock();
            job.work();
            lock.lock();
            if (--job.helpers == 0) helped_.notify_all();
        }
    }

    std::mutex mutex_;
    std::condition_variable offered_;
    std::condition_variable helped_;
    Job* job_ = nullptr;
    bool stopping_ = false;
    std::vector<std::thread> threads_;
};

ThreadPool::ThreadPool(std::size_t threads) : workers_{new Workers{workers_for(threads)}} {}

ThreadPool::~ThreadPool() { delete workers_; }

void ThreadPool::run(std::size_t count, FunctionRef<void(std::size_t)> task) {
    Job job{count, task};
    workers_->run(job);
}

}  // namespace kith
