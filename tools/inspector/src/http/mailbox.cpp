// Hands work from the server's threads to the thread that owns the world.
#include "http/mailbox.hpp"

#include <new>

namespace kith::inspector {
namespace {

Reply stopping() { return refusal(Status::unavailable, "the inspector is stopping"); }

// A request that asks too much must not end the program that is being inspected.
std::optional<Reply> reply_of(Mailbox::Work work, const Allowance& allowance) {
    try {
        return work(allowance);
    } catch (const std::bad_alloc&) {
        return refusal(Status::failed, "out of memory");
    }
}

}  // namespace

std::optional<Reply> Mailbox::ask(Work work, Seconds patience) {
    Job job{work};
    auto reply = job.reply.get_future();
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

std::size_t Mailbox::serve(Seconds wait, const InspectorOptions& options) {
    constexpr double share_for_starting = 0.1;
    std::unique_lock lock{mutex_};
    if (wait > Seconds::zero()) arrived_.wait_for(lock, wait, [&] { return !waiting_.empty(); });
    if (waiting_.empty()) return 0;
    const Allowance allowance{options.query_seconds, options.query_steps};
    const std::size_t most = waiting_.size();
    std::size_t served = 0;
    do {
        // If the work throws, destroying the promise wakes the asker.
        Job job = std::move(*waiting_.front());
        waiting_.pop_front();
        lock.unlock();
        job.reply.set_value(reply_of(job.work, allowance));
        lock.lock();
    } while (++served < most && !waiting_.empty() && !allowance.is_past(share_for_starting));
    return served;
}

void Mailbox::close() {
    const std::lock_guard lock{mutex_};
    closed_ = true;
    for (Job* job : std::exchange(waiting_, {})) Job{std::move(*job)}.reply.set_value(stopping());
}

}  // namespace kith::inspector
