// The ticks that change filters need and that have no value to lie beside.
#pragma once

#include <cstdint>

#include "kith/core/detail/allocated.hpp"
#include "kith/core/detail/entity_index.hpp"
#include "kith/core/detail/flat_map.hpp"
#include "kith/core/detail/index_map.hpp"
#include "kith/core/detail/stamps.hpp"

// Last, and undone at the end.
#include "kith/core/detail/hide_macros.hpp"

namespace kith::detail {

/// For one watched id: when its pairs or sparse tags without a value were added, and when each entity last edited it.
/// `target` is 0 unless the id is a pair.
class EditTimes : public Allocated {
public:
    /// All that is there already counts as added at `now`.
    EditTimes(Tick now, Allocator* allocator) : start_{now}, added_{allocator}, last_edits_{allocator} {}

    [[nodiscard]] MemoryUse memory_use() const { return added_.memory_use() + last_edits_.memory_use(); }

    /// When the entity gained a pair or a sparse tag that it has and that has no value.
    [[nodiscard]] Tick added(Index entity, Index target) const;
    /// When the entity last lost or toggled the id, or gained or lost a pair of it; 0 if it has not. After such an
    /// edit, a search through the entity for the nearest holder of an id may end elsewhere.
    [[nodiscard]] Tick last_edit(Index entity) const { return last_edits_.get(entity); }

    /// Notes a new pair or sparse id. One with a value has its stamp beside that.
    void gain(Index entity, Index target, bool has_value, Tick now);
    void lose(Index entity, Index target, Tick now);
    void toggle(Index entity, Tick now) { last_edits_.ensure(entity) = now; }

    /// Forgets the entities that have died, and gives memory back.
    void shrink(const EntityIndex& entities);

private:
    Tick start_;
    FlatMap<std::uint64_t, Tick> added_;  // by entity and target; without those of `start_`
    IndexMap<Tick> last_edits_;
};

}  // namespace kith::detail

#include "kith/core/detail/show_macros.hpp"
