#include "record/watch_notes.hpp"

namespace kith::detail::changes {

namespace watching = engine::watching;

// Both lists are oldest first, and a watch that has not been seen is younger than all that have.
void WatchNotes::collect(WatchMoves& moves) {
    auto seen = seen_.begin();
    for (const auto& watch : watching::rewinding_watches(state_)) {
        while (seen != seen_.end() && seen->watch.lock() != watch) ++seen;
        const watching::ReportedRows before = seen != seen_.end() ? seen->after : watching::no_rows();
        const watching::ReportedRows after = watching::reported_by(*watch);
        if (before != after) moves.push_back({{before, after}, watch});
    }
    discard();
}

void WatchNotes::discard() {
    const auto watches = watching::rewinding_watches(state_);
    WatchMoves present;
    present.reserve(watches.size());
    for (const auto& watch : watches) present.push_back({{nullptr, watching::reported_by(*watch)}, watch});
    seen_ = std::move(present);
}

void go_to_side(std::span<const WatchMove> moves, Side side) {
    for (std::size_t i = 0; i < moves.size(); ++i) {
        const WatchMove& move = moves[side == Side::after ? i : moves.size() - 1 - i];
        const watching::ReportedRows& start = side == Side::after ? move.before : move.after;
        const auto watch = move.watch.lock();
        if (watch && watching::reported_by(*watch) == start) watching::rewind(*watch, move[side]);
    }
}

std::size_t bytes_of(std::span<const WatchMove> moves) {
    std::size_t bytes = moves.size_bytes();
    for (const WatchMove& move : moves) bytes += watching::bytes_of(*move.before);
    return bytes;
}

}  // namespace kith::detail::changes
