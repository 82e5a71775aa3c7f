// The unit in which a watch finds rows again.
#pragma once

#include <compare>

#include "resolve/resolved.hpp"

namespace kith::detail::engine::watching {

/// The rows in which two anchors are given entities, which may have died. A slice of one anchor has it twice.
struct Slice {
    static Slice of(Variable anchor, Index entity) { return {anchor, anchor, entity, entity}; }
    [[nodiscard]] bool is_of_pair() const { return first != second; }

    Variable first;
    Variable second;
    Index first_entity;
    Index second_entity;

    friend auto operator<=>(const Slice&, const Slice&) = default;
};

}  // namespace kith::detail::engine::watching
