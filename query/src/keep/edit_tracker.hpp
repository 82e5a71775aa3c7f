// Works out from the change log which entities may have other rows than they had.
#pragma once

#include <span>
#include <vector>

#include "kith/core/buffer.hpp"
#include "plan/plan.hpp"

namespace kith::detail::engine {

/// The steps of a patchable plan lead forward from `$this`, so an edit is traced back through them, last step first.
///
///     Ship, (DockedTo, $p), Planet($p)       Mars loses Planet
///
///     test the table of $p                   $p = Mars is affected
///     find the target $p of DockedTo         so is each $this that is docked to Mars, or gained or lost such a pair
///
/// It may name an entity whose rows are the same, or one that has died, but it misses none.
class EditTracker {
public:
    /// Follows the ids that the plan's `retest` reads, and `also` if that is not 0.
    EditTracker(const Plan& plan, const Patching& patching, Index also);

    /// Takes the changes since the last pull. False if they are not all kept, or there are more than `most`.
    bool pull(std::size_t most);
    /// Those of one id that it follows.
    [[nodiscard]] std::span<const Change> changes_of(Index id) const;

    /// Says that a slot's rows are outdated where it holds one of these entities.
    void add(Slot slot, std::span<const Index> entities);
    /// Traces the changes and what was added back to `$this`. False if they bear on a fixed entity, and so on all rows.
    bool trace();
    /// The values of `$this` that the latest `trace` found, with repeats.
    [[nodiscard]] std::vector<Index>& subjects() { return affected_[plan_.subject()]; }

private:
    struct FollowedId {
        Index id;
        ChangeCursor cursor;
        std::span<const Change> changes;
    };

    void follow(Index id);
    void follow(const Pipeline& pipeline);
    [[nodiscard]] Buffer<Index, 32> ids_read_by(const Step& step) const;
    void trace(const Pipeline& pipeline);
    void trace(const Step& step);
    void trace_search(const Step& step);
    template <class EndsSearch>
    void add_below(const Relation& pairs, std::span<const Index> starts, EndsSearch ends_search,
                   std::vector<Index>& out);
    void add_edited(Index id, Index target, std::vector<Index>& out) const;

    const Plan& plan_;
    const Storage& storage_;
    const Pipeline& retest_;
    std::vector<FollowedId> followed_;
    std::vector<std::vector<Index>> affected_;  // by slot
    ScratchShelf scratch_;
};

}  // namespace kith::detail::engine
