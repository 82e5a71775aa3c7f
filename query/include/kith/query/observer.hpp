// Observers of the entities that enter or leave a query.
#pragma once

#include "kith/query/query_base.hpp"
#include "kith/relations/event.hpp"

namespace kith {

/// Either callback may be empty. As for any observer, edits go through `Event::commands`.
struct MatchCallbacks {
    /// The entity has begun to match. The whole edit is done.
    Callback<void(const Event&)> enter;
    /// The entity no longer matches, or is about to be destroyed.
    Callback<void(const Event&)> leave;
};

/// Calls back when an entity starts or stops being the `$this` of a row, until `World::unobserve`. Those that match
/// now do not enter, but will leave. A value term sees `set`, and not a write through a pointer.
///
/// Every term must have `$this` as its source, though it may search `up` from there. Stages, lookups, names, change
/// filters and `and|` lists are refused.
Result<ObserverId> observe_matches(QueryBase query, MatchCallbacks callbacks);

}  // namespace kith
