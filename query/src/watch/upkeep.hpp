// What a query's stages allow a watch to do.
#pragma once

#include "resolve/resolved.hpp"

namespace kith::detail::engine {
class QueryState;
}

namespace kith::detail::engine::watching {

struct Upkeep {
    /// Whether each match of the terms adds to the answer by itself, so that a slice of them can be found again. That
    /// is so after any `where`s and then one `select`, one `distinct`, or one stage of `count`, `sum` and `avg`.
    bool is_sliced = false;
    /// Whether it has a limit or an offset. Without one, no sort has a say in which rows there are.
    bool cuts_rows = false;
    /// Whether it cuts rows whose order is the engine's, which any structural edit may change.
    bool depends_on_order = false;
    /// If not empty, why its rows may differ though nothing that it names was edited.
    std::string_view runs_always;
    /// Whether a poll is a run that uses its change filters up.
    bool filters_changes = false;
};

Upkeep upkeep_of(const QueryState& query);

}  // namespace kith::detail::engine::watching
