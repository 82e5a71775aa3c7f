// What the shell keeps from one command to the next.
#include "shell/session.hpp"

namespace kith::cli {

Result<Query<>> Session::compile(std::string_view text) {
    Result<Query<>> query = rules.query<>(text);
    if (query) KITH_TRY(parameters.give_to(*query));
    return query;
}

Result<const Query<>*> Session::cached_query(std::string_view text) {
    return queries_.get(text, [&] { return compile(text); });
}

void Session::edited(EditScope scope) {
    note_change(scope);
    world.check(history.commit(std::string{line}));
    if (history.undo_steps(1).empty()) streams.warn("that edit is too large to undo, and the history is now empty");
}

void Session::note_change(EditScope scope) {
    queries_.edited(scope);
    unsaved_ = true;
    warned_ = false;
}

void Session::acknowledge() const {
    if (streams.json()) streams.out << "{\"ok\":true}\n";
}

void Session::leave() {
    const bool needs_warning = unsaved_ && !warned_;
    const bool stays = needs_warning && streams.interactive;
    done_ = !stays;
    if (!needs_warning) return;
    streams.warn(stays ? "there are unsaved edits: use 'save FILE', or quit again to drop them"
                       : "the edits were not saved");
    warned_ = true;
}

}  // namespace kith::cli
