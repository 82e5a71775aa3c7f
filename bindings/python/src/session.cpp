#include "session.hpp"

#include <algorithm>

#include "gil.hpp"

namespace kith::python {

Session::Session(nb::handle self) : self_{self} {
    world.set_error_handler([](const Error& error) { throw Refusal{error}; });
}

Session::~Session() {
    while (!transactions_.empty()) transactions_.pop_back();
}

std::uint64_t Session::begin_transaction() { return transactions_.emplace_back(world, ++transactions_begun_).number; }

void Session::end_transaction(std::uint64_t number, bool commits) {
    const bool is_innermost = !transactions_.empty() && transactions_.back().number == number;
    if (is_innermost && commits) take(transactions_.back().transaction.try_commit());
    const bool is_open = std::ranges::count(transactions_, number, &OpenTransaction::number) != 0;
    for (; is_open && !transactions_.empty() && transactions_.back().number >= number; transactions_.pop_back()) {
        if (transactions_.back().transaction.is_open()) take(transactions_.back().transaction.try_rollback());
    }
    if (commits && !is_innermost) {
        refuse(ErrorCode::invalid, "a transaction ended before one that began inside it, so both were taken back");
    }
}

bool Session::try_admit(Caller& caller) {
    const bool is_free = depth_ == 0 || user_ == caller.thread;
    const bool may_edit = editor_ == std::thread::id{} || editor_ == caller.thread;
    if (!is_free || (caller.use == Use::edit && !may_edit)) return false;
    user_ = caller.thread;
    ++depth_;
    return caller.is_admitted = true;
}

void Session::enter(Use use) {
    Caller caller{std::this_thread::get_id(), use};
    {
        const std::lock_guard lock{mutex_};
        if (use != Use::read && depth_ != 0 && user_ == caller.thread) {
            refuse(ErrorCode::locked, "the world cannot be edited by code that runs inside another of its calls");
        }
        if (try_admit(caller)) return;
    }
    while (!wait_briefly(caller)) {
        if (use != Use::end && call_python(PyErr_CheckSignals) != 0) throw nb::python_error{};
    }
}

// The caller is out of the queue afterwards, as a signal handler may join it on the same thread.
bool Session::wait_briefly(Caller& caller) {
    const ReleasedGil released;
    std::unique_lock lock{mutex_};
    if (try_admit(caller)) return true;
    const auto place = waiting_.insert(waiting_.end(), &caller);
    admitted_.wait_for(lock, std::chrono::milliseconds{50}, [&] { return caller.is_admitted; });
    waiting_.erase(place);
    return caller.is_admitted;
}

// The turn goes straight to a thread that waits. Otherwise one that calls in a loop would always take it back first.
void Session::leave() {
    const std::lock_guard lock{mutex_};
    if (--depth_ != 0) return;
    if (transactions_.empty()) {
        editor_ = {};
    } else if (editor_ == std::thread::id{}) {
        editor_ = user_;
    }
    if (std::ranges::any_of(waiting_, [&](Caller* caller) { return try_admit(*caller); })) admitted_.notify_all();
}

}  // namespace kith::python
