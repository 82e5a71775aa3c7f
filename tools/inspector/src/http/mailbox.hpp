// Hands work from the server's threads to the thread that owns the world.
#pragma once

#include <chrono>
#include <condition_variable>
#include <deque>
#include <future>
#include <mutex>
#include <optional>

#include "allowance.hpp"
#include "kith/core/callback.hpp"
#include "kith/inspector/inspector.hpp"
#include "reply.hpp"

namespace kith::inspector {

/// It holds at most one job for each of the server's threads, as they wait for their replies.
class Mailbox {
public:
    using Seconds = std::chrono::duration<double>;
    /// Work gives no reply if there is more to do, in a later `serve` or on the server's thread.
    using Work = FunctionRef<std::optional<Reply>(const Allowance&)>;

    /// Waits until `serve` has run the work. Work that has not started in time is refused, and never runs.
    std::optional<Reply> ask(Work work, Seconds patience);
    /// Waits for a first job, then runs those that are waiting. They share one budget, and none starts after a tenth
    /// of it has gone, so each has nearly all of it.
    std::size_t serve(Seconds wait, const InspectorOptions& options);
    /// Refuses all waiting and later work.
    void close();

private:
    struct Job {
        Work work;
        std::promise<std::optional<Reply>> reply;
    };

    std::mutex mutex_;
    std::condition_variable arrived_;
    std::deque<Job*> waiting_;  // each on the stack of its `ask`, which cannot return once the job has been taken
    bool closed_ = false;
};

}  // namespace kith::inspector
