// The shell's `undo` and `redo`.
#include "shell/command.hpp"

namespace kith::cli {
namespace {

Result<> finish_step(Session& session, const Result<>& outcome, std::string_view verb, const std::string& step) {
    KITH_TRY(outcome);
    session.note_change(EditScope::schema);
    if (!session.streams.json()) session.streams.out << verb << ": " << printable(step) << '\n';
    session.acknowledge();
    return {};
}

}  // namespace

Result<> run_undo(Session& session, Arguments& arguments) {
    KITH_TRY(arguments.end());
    const std::vector<std::string> next = session.history.undo_steps(1);
    return finish_step(session, session.history.undo(), "undone", next.empty() ? "" : next[0]);
}

Result<> run_redo(Session& session, Arguments& arguments) {
    KITH_TRY(arguments.end());
    const std::vector<std::string> next = session.history.redo_steps(1);
    return finish_step(session, session.history.redo(), "redone", next.empty() ? "" : next[0]);
}

}  // namespace kith::cli
