// A world as Python holds it, and the rule for who may use it when.
#pragma once

#include <condition_variable>
#include <cstdint>
#include <list>
#include <mutex>
#include <optional>
#include <thread>

#include "errors.hpp"
#include "kith/changes/history.hpp"
#include "kith/relations/transaction.hpp"

namespace kith::python {

/// What a call does to a world.
enum class Use : std::uint8_t {
    read,
    edit,
    /// Ends a transaction, which any thread may do. Ctrl-C does not stop its wait, or the transaction would stay open.
    end,
};

/// The base class of `kith.World`. It owns everything that points into its world, so no other Python object can dangle,
/// and no destructor has to wait for a turn.
class Session {
public:
    /// A call's hold on the world, which it takes before it looks at any argument.
    ///
    /// Other threads wait until it ends, and their edits also wait while this thread has a transaction open. Python
    /// code that runs inside the call, such as an `__index__`, a `__del__` or a signal handler, may read but not edit.
    /// So the call's pointers into the world stay good.
    class Turn {
    public:
        Turn(Session& session, Use use) : session_{session} { session.enter(use); }
        Turn(const Turn&) = delete;
        Turn& operator=(const Turn&) = delete;
        ~Turn() { session_.leave(); }

    private:
        Session& session_;
    };

    /// `self` is the Python object that this is part of.
    explicit Session(nb::handle self);
    ~Session();

    [[nodiscard]] nb::handle self() const { return self_; }

    // All that follows needs a turn.

    World world;
    std::optional<History> history;
    HistoryOptions history_limits;

    /// Returns the number by which to end it.
    std::uint64_t begin_transaction();
    /// If later ones are still open, as interleaved generators can leave them, it takes all back and refuses to commit.
    void end_transaction(std::uint64_t number, bool commits);

private:
    struct Caller {
        std::thread::id thread;
        Use use;
        bool is_admitted = false;
    };
    struct OpenTransaction {
        OpenTransaction(World& edited, std::uint64_t serial) : transaction{edited}, number{serial} {}

        Transaction transaction;
        std::uint64_t number;
    };

    void enter(Use use);
    void leave();
    bool wait_briefly(Caller& caller);
    /// Needs the mutex.
    bool try_admit(Caller& caller);

    nb::handle self_;
    std::list<OpenTransaction> transactions_;  // innermost last
    std::uint64_t transactions_begun_ = 0;

    std::mutex mutex_;  // guards what follows, and is never held while the GIL is asked for
    std::condition_variable admitted_;
    std::list<Caller*> waiting_;  // oldest first
    std::thread::id user_;
    std::size_t depth_ = 0;   // of the user's turns
    std::thread::id editor_;  // the thread whose transaction is open, if any
};

}  // namespace kith::python
