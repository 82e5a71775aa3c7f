#include "record/file_notes.hpp"

namespace kith::detail::changes {

// Both lists are oldest first, and a file that has not been seen is younger than all that have.
void FileNotes::collect(FileMoves& moves) {
    auto seen = seen_.begin();
    for (const std::shared_ptr<TrackedFile>& file : TrackedFile::all_of(state_)) {
        while (seen != seen_.end() && seen->file.lock() != file) ++seen;
        const VersionPointer before = seen != seen_.end() ? seen->after : nullptr;
        if (before != file->version) moves.push_back({{before, file->version}, file});
    }
    discard();
}

void FileNotes::discard() {
    FileMoves present;
    for (const std::shared_ptr<TrackedFile>& file : TrackedFile::all_of(state_))
        present.push_back({{nullptr, file->version}, file});
    seen_ = std::move(present);
}

void go_to_side(std::span<const FileMove> moves, Side side) {
    for (std::size_t i = 0; i < moves.size(); ++i) {
        const FileMove& move = moves[side == Side::after ? i : moves.size() - 1 - i];
        const VersionPointer& start = side == Side::after ? move.before : move.after;
        if (const std::shared_ptr<TrackedFile> file = move.file.lock()) file->go(start, move[side]);
    }
}

void poll_again(std::span<const FileMove> moves) {
    for (const FileMove& move : moves) {
        if (const std::shared_ptr<TrackedFile> file = move.file.lock()) file->poll_again();
    }
}

std::size_t bytes_of(std::span<const FileMove> moves) {
    std::size_t bytes = moves.size_bytes();
    for (const FileMove& move : moves) bytes += move.before ? move.before->bytes() : 0;
    return bytes;
}

}  // namespace kith::detail::changes
