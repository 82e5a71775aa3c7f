// The unit of an edit: one id on one entity.
#pragma once

#include "kith/core/entity.hpp"
#include "kith/relations/detail/initializer.hpp"

namespace kith::detail {

/// One id on one entity, by index. `second` is the target of a pair, and 0 for a component or tag.
struct Attachment {
    Index entity = 0;
    Index first = 0;
    Index second = 0;

    [[nodiscard]] bool is_pair() const { return second != 0; }
    /// The same pair, from its target to its source.
    [[nodiscard]] Attachment reversed() const { return {second, first, entity}; }
    friend bool operator==(const Attachment&, const Attachment&) = default;
};

/// An id that an entity is to gain, with its value. For one that is yet to be made, `entity` is 0.
struct Addition : Attachment {
    Initializer value;
};

}  // namespace kith::detail
