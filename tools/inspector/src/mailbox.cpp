// Hands work from the server's threads to the thread that owns the world.
#include "mailbox.hpp"

#include <new>

namespace kith::inspector {
namespace {

Reply stopping() { return refusal(Status::unavailable, "the inspector is stopping"); }

// A request that asks too much must not end the program that is being inspected.
Reply reply_of(FunctionRef<Reply()> work) {
    try {
        return work();
    } catch (const std::bad_alloc&) {
        return refusal(Status::failed, "out of memory");
    }
}

}  // namespace

Reply Mailbox::ask(FunctionRef<Reply()> work, Seconds patience) {
    Job job{work};
    std::future<Reply> reply = job.reply.get_future();
    {
        const std::lock_guard lock{mutex_};
        if (closed_) return stopping();
        waiting_.push_back(&job);
    }
    arrived_.notify_one();
    if (reply.wait_for(patience) != std::future_status::ready) {
        const std::lock_guard lock{mutex_};
        if (std::erase(waiting_, &job) != 0) {
            return refusal(Status::unavailable, "the program did not call poll() in time; it may be paused");
        }
    }
    return reply.get();
}

std::size_t Mailbox::serve(Seconds wait, Seconds allowance) {
    std::unique_lock lock{mutex_};
    if (wait > Seconds::zero()) arrived_.wait_for(lock, wait, [&] { return !waiting_.empty(); });
    if (waiting_.empty()) return 0;
    const auto start = std::chrono::steady_clock::now();
    const auto in_time = [&] {
        return allowance == Seconds::zero() || std::chrono::steady_clock::now() - start < allowance;
    };
    const std::size_t most = waiting_.size();
    std::size_t served = 0;
    do {
        // If the work throws, destroying the promise wakes the asker.
        Job job = std::move(*waiting_.front());
        waiting_.pop_front();
        lock.unlock();
        job.reply.set_value(reply_of(job.work));
        lock.lock();
    } while (++served < most && !waiting_.empty() && in_time());
    return served;
}

void Mailbox::close() {
    const std::lock_guard lock{mutex_};
    closed_ = true;
    for (Job* job : std::exchange(waiting_, {})) std::promise<Reply>{std::move(job->reply)}.set_value(stopping());
}

}  // namespace kith::inspector
