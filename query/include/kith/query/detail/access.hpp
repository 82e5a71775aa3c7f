// What a query touches, for a scheduler that runs several at once.
#pragma once

#include <vector>

#include "kith/core/entity.hpp"

namespace kith::detail {

/// Components are listed by entity, and a pair's data by its relation. Each list is sorted and has no repeats.
struct QueryAccess {
    /// Values that it reads and does not write: fields, comparisons, sort keys and change filters.
    std::vector<Entity> reads;
    /// Values that it writes: writable typed fields, and terms marked `[out]` or `[inout]`.
    std::vector<Entity> writes;
    /// Values that it reads on an entity other than the row's `$this`. They are in `reads` or `writes` too.
    std::vector<Entity> reads_elsewhere;
    /// Values that two rows could both write: through a join, a wildcard, `up` or a fixed source.
    std::vector<Entity> aliased_writes;
    /// Whether a term's id is a variable or a wildcard, so that its rows may show any value.
    bool reads_any = false;
    /// Whether its rows have a promised order: `cascade`, a sort or a grouping.
    bool ordered = false;
    /// Whether that order is by the depth of `$this` alone, in a relation without cycles.
    bool ordered_by_depth = false;
    /// If so, those of `reads_elsewhere` that it may read other than on an ancestor of `$this` in that relation.
    std::vector<Entity> reads_beside;
};

}  // namespace kith::detail
