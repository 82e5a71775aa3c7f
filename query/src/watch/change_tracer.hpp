// Follows what a query reads, and traces each edit of it to the slices of rows that it may have changed.
#pragma once

#include <vector>

#include "watch/field_copies.hpp"
#include "watch/reads.hpp"
#include "watch/slice.hpp"

namespace kith::detail::engine::watching {

class ChangeTracer {
public:
    /// No loop may be running.
    ChangeTracer(State& state, Reads reads);

    [[nodiscard]] const Reads& reads() const { return reads_; }
    /// Whether nothing at all has been edited, and no value that the query reads handed out for writing.
    [[nodiscard]] bool is_current() const;
    /// Whether the world is still as `reads` assumed.
    [[nodiscard]] bool assumptions_hold();
    /// Starts from the present, with the reads of the same query as they are now.
    void restart(Reads reads);

    /// Takes the edits since the last call, and lists their slices, each once. False if they may bear on any row, or
    /// if there would be more than `most`. It may list a slice whose rows are the same, but it misses none.
    bool trace(std::size_t most, std::vector<Slice>& slices);

private:
    struct FollowedId {
        Index id;
        ChangeCursor cursor;
        std::span<const Change> changes;
    };
    struct FollowedFields {
        FieldCopies copies;
        std::vector<Touched> changed;
    };

    bool pull();
    [[nodiscard]] const FollowedFields& fields_of(Index id) const;
    void list_edits(const Read& read);
    bool trace(const Read& read, std::vector<Slice>& slices);
    void pass_down(const Read& read);
    bool follow(RouteId first, std::vector<Slice>& slices);
    void take_step(const Route& step);

    const State& state_;
    Reads reads_;
    std::vector<std::uint64_t> signature_;
    std::uint64_t edits_seen_ = 0;
    std::vector<FollowedId> ids_;
    std::vector<FollowedFields> fields_;
    std::optional<ChangeCursor> entities_;
    std::span<const Change> entity_changes_;

    // Kept for their memory.
    std::vector<std::uint64_t> present_signature_;
    std::vector<Touched> edits_;
    std::vector<Index> affected_;
    std::vector<Index> next_;
    ScratchShelf scratch_;
};

}  // namespace kith::detail::engine::watching
