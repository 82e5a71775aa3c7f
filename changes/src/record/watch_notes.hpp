// Lets a history take back the polls of rewinding watches, together with the edits that were made in answer to them.
// Without that, a system that pays a bounty for each unit that leaves would pay for one whose spawn was undone.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "delta/delta_data.hpp"
#include "kith/query/detail/rewinding.hpp"

namespace kith::detail::changes {

/// What a watch had reported before and after some polls.
struct WatchMove : Sides<engine::watching::ReportedRows> {
    std::weak_ptr<engine::watching::WatchState> watch;
};

using WatchMoves = std::vector<WatchMove>;

class WatchNotes {
public:
    explicit WatchNotes(const State& state) : state_{state} {}

    /// Appends the moves since the last call of either.
    void collect(WatchMoves& moves);
    void discard();

private:
    const State& state_;
    WatchMoves seen_;  // each watch's rows are its `after`
};

/// Puts each watch as it was on one side of these moves. One that has reported more during a pause stays as it is, as
/// do the edits that answered it.
void go_to_side(std::span<const WatchMove> moves, Side side);

/// About how much memory they keep alive.
[[nodiscard]] std::size_t bytes_of(std::span<const WatchMove> moves);

}  // namespace kith::detail::changes
