// Lets a history take loaded files back and forth with the world.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "delta/delta_data.hpp"
#include "reload/tracked_file.hpp"

namespace kith::detail::changes {

/// A load, reload, unload or save. Null is not to be loaded.
struct FileMove : Sides<VersionPointer> {
    std::weak_ptr<TrackedFile> file;
};

using FileMoves = std::vector<FileMove>;

class FileNotes {
public:
    explicit FileNotes(const State& state) : state_{state} { discard(); }

    /// Appends the moves since the last call of either.
    void collect(FileMoves& moves);
    void discard();

private:
    const State& state_;
    FileMoves seen_;  // each file's version is its `after`
};

/// Puts each file as it was on one side of these moves. One that was reloaded during a pause stays as it is, as do the
/// edits of that reload.
void go_to_side(std::span<const FileMove> moves, Side side);
/// Has the next poll of each of their files take it as changed.
void poll_again(std::span<const FileMove> moves);

/// About how much memory they keep alive.
[[nodiscard]] std::size_t bytes_of(std::span<const FileMove> moves);

}  // namespace kith::detail::changes
