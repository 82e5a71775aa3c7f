// Undo and redo.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "kith/core/result.hpp"

namespace kith {

class World;

/// How much a history keeps. Past either limit it forgets its oldest steps, and if need be the newest.
struct HistoryOptions {
    std::size_t max_bytes = std::size_t{256} << 20U;
    std::size_t max_steps = SIZE_MAX;
};

/// Records a world's edits as named steps. An undo brings back the same handles, labels, values and orders, those of
/// rows included. Watches that rewind go back and forth with it.
///
/// It must not outlive the world. Starting it, and each call that returns a `Result`, is refused during iteration,
/// inside observers and inside a transaction.
class History {
public:
    explicit History(World& world, const HistoryOptions& options = {});
    /// As the constructor, but it returns a refusal.
    static Result<History> make(World& world, const HistoryOptions& options = {});
    History(History&& other) noexcept;
    History& operator=(History&& other) noexcept;
    ~History();

    /// Makes one step of the edits since the last, even if there are none. The steps that were undone are forgotten.
    Result<> commit(std::string name = {});
    /// Takes back the last steps, and any edits that are not committed. Observers hear of the net change. It is
    /// refused, and changes nothing, if there are not so many.
    Result<> undo(std::size_t steps = 1);
    /// Takes back any edits that are not committed, and makes again the steps that were undone last.
    Result<> redo(std::size_t steps = 1);
    /// As `undo`, but as if the steps had never been: they cannot be redone, and the entities made next get the handles
    /// that theirs had, as after `Snapshot::restore`. So the same edits then give the same world.
    Result<> rollback(std::size_t steps = 1);

    /// The names of the steps that `undo` and `redo` would take, the next one first.
    [[nodiscard]] std::vector<std::string> undo_steps(std::size_t most = SIZE_MAX) const;
    [[nodiscard]] std::vector<std::string> redo_steps(std::size_t most = SIZE_MAX) const;

    /// Stops recording, so that the world runs at full speed, and its edits are no part of any step. An undo then
    /// writes only the fields that its step changed, and is refused if an entity or id is not as that left it.
    Result<> pause();
    Result<> resume();
    [[nodiscard]] bool paused() const;
    /// These change nothing. Their error names a value that the next `undo` or `redo` would overwrite, though it was
    /// changed during a pause; or else why that would be refused.
    Result<> check_undo();
    Result<> check_redo();

    /// About how many bytes it takes: its steps, and its copy of each component that a query has written.
    [[nodiscard]] std::size_t memory() const;

private:
    class Steps;

    std::unique_ptr<Steps> steps_;
};

}  // namespace kith
