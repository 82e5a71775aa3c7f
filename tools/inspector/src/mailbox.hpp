// Hands work from the server's threads to the thread that owns the world.
#pragma once

#include <chrono>
#include <condition_variable>
#include <deque>
#include <future>
#include <mutex>

#include "kith/core/callback.hpp"
#include "reply.hpp"

namespace kith::inspector {

/// It holds at most one job for each of the server's threads, as they wait for their replies.
class Mailbox {
public:
    using Seconds = std::chrono::duration<double>;

    /// Waits until `serve` has run the work. Work that has not started in time is refused, and never runs.
    Reply ask(FunctionRef<Reply()> work, Seconds patience);
    /// Waits for a first job, then runs those that are waiting; it starts none after `allowance`, unless that is zero.
    std::size_t serve(Seconds wait, Seconds allowance);
    /// Refuses all waiting and later work.
    void close();

private:
    struct Job {
        FunctionRef<Reply()> work;
        std::promise<Reply> reply;
    };

    std::mutex mutex_;
    std::condition_variable arrived_;
    std::deque<Job*> waiting_;  // each on the stack of its `ask`, which cannot return once the job has been taken
    bool closed_ = false;
};

}  // namespace kith::inspector
