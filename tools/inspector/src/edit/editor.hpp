// The inspector's edits, each a step that can be undone.
#pragma once

#include <cstddef>
#include <deque>
#include <string>

#include "call.hpp"
#include "edit/commands.hpp"
#include "kith/changes/history.hpp"
#include "reply.hpp"

namespace kith::inspector {

/// Only the edits themselves are recorded, so the game runs at full speed, and an undo leaves what it has done since.
class Editor {
public:
    /// Runs the question's command, which may be `undo`, `redo`, `skip undo` or `skip redo`.
    Reply edit(const Call& call);
    /// The names of the steps on each side of the present.
    [[nodiscard]] Reply steps() const;

    [[nodiscard]] std::size_t edits() const { return edits_; }

    Callback<Result<>()> after_edit;

private:
    /// Each has a paused history of its own. So one that the game has overtaken can be dropped, and an edit costs the
    /// same however many there have been.
    struct Step {
        std::string name;
        History history;
    };
    using Steps = std::deque<Step>;  // the next one first

    Result<Outcome> run_as_step(const Call& call);
    Result<Outcome> travel(const Question& question, bool is_undo);
    Reply skip(std::string_view direction);
    void keep(Step step);

    std::size_t edits_ = 0;
    Steps done_;
    Steps undone_;
};

/// How much the question's command would change, without running it.
[[nodiscard]] Reply preview_edit(const Call& call);

}  // namespace kith::inspector
