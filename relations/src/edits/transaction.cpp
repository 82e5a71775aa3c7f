#include "kith/relations/transaction.hpp"

#include "checked_edits.hpp"

namespace kith {

Transaction::Transaction(World& world) : world_{&world} {
    detail::State& state = detail::state_of(world);
    world.check(state.check_unlocked());
    state.open_savepoint(true);
    depth_ = state.journal().savepoints.size();
}

// An exception may be on its way already, so one from the error handler cannot leave. Edits that could not be taken
// back must not pass for a whole world.
Transaction::~Transaction() {
    if (!is_open()) return;
    detail::State& state = detail::state_of(*world_);
    try {
        try {
            if (state.check_whole()) rollback();
        } catch (...) {
            if (is_open()) state.break_down();
        }
    } catch (...) {  // NOLINT(bugprone-empty-catch): the handler has heard, and so does each later call
    }
}

Result<> Transaction::check_can_end() const {
    const detail::State& state = detail::state_of(*world_);
    if (!is_open()) return detail::refusal(ErrorCode::invalid, "the transaction has ended already");
    KITH_TRY(state.check_unlocked());
    if (depth_ == state.journal().savepoints.size()) return {};
    return detail::refusal(ErrorCode::invalid, "a transaction cannot end before the one that began inside it");
}

Result<> Transaction::try_commit() {
    KITH_TRY(check_can_end());
    detail::state_of(*world_).release_savepoint();
    depth_ = 0;
    return {};
}

Result<> Transaction::try_rollback() {
    KITH_TRY(check_can_end());
    detail::State& state = detail::state_of(*world_);
    state.roll_back();
    depth_ = 0;
    state.finish();
    return {};
}

}  // namespace kith
