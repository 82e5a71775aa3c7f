// The orders that no file keeps: of a table's rows, of a source's targets, and of the sources of a target that is not
// `Ordered`. A history puts them back, so that queries and inheritance are after an undo as they were before the step.
//
// Each is an array in which a removal moves the last item into the gap. So an edit changes the place of the item that
// it concerns, and of the last one:
//
//     rows   a b c d      delete b      a d c      notes b: 1, d: 3
//                         undo          a d c b    and putting b at 1 and d at 3, by swaps, gives a b c d
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "delta/delta_data.hpp"
#include "kith/relations/detail/state.hpp"

namespace kith::detail::changes {

/// Where an entity's row is, or one of its pairs.
struct Place {
    static constexpr std::uint32_t none = ~0U;

    std::uint32_t own = none;  // the row, or the place among the source's targets
    std::uint32_t among_sources = none;
};

struct Move : Sides<Place> {
    Entity entity;
    Id pair;  // null for the row
};

/// What one step did to those orders, and to the free list.
struct Moves {
    std::vector<Move> items;
    /// The first entity that was made in each slot which was free, in turn.
    std::vector<Entity> first_in_slots;

    [[nodiscard]] std::size_t bytes() const {
        return items.capacity() * sizeof(Move) + first_in_slots.capacity() * sizeof(Entity);
    }
};

class PlaceNotes final : Witness {
public:
    explicit PlaceNotes(State& state) : state_{state} { state.add_witness(*this); }
    PlaceNotes(const PlaceNotes&) = delete;
    PlaceNotes& operator=(const PlaceNotes&) = delete;
    ~PlaceNotes() { state_.remove_witness(*this); }

    /// All since the last call.
    [[nodiscard]] Moves take();

private:
    void before_edit(Attachment at) override;
    void after_creation(Index entity) override;
    void before_erasure(Index entity) override;
    void before_reorder(Index target, Index relation) override;
    void before_move(Index entity) noexcept override;
    void before_restore() override { note_all(true); }
    void after_restore() override { note_all(false); }

    void note(Attachment at, bool is_there = true);
    void note_all(bool are_there);

    State& state_;
    Moves moves_;
    FlatMap<std::uint64_t, std::uint32_t> noted_;  // places in `moves_.items`
    IndexSet slots_;                               // in which an entity has been made or erased
};

/// One side of a step's moves.
struct MovesOnSide {
    const Moves* moves;
    Side side;
};

/// Puts each item that still exists where the first of these that lists it says. No savepoint may be open.
void put_back(State& state, std::span<const MovesOnSide> wanted);

/// Lets the slots that these steps took be taken again, in the same order and with the same generations. The steps
/// have been undone, and are given oldest first.
void give_slots_back(State& state, std::span<const MovesOnSide> steps);

}  // namespace kith::detail::changes
