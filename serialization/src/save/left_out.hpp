// The one kind of entity that no save holds.
#pragma once

#include "kith/relations/detail/contents_view.hpp"

namespace kith::detail::files {

/// Whether an entity lingers for `Transient` ids alone. It would be saved as destroyed, with nothing left to keep it.
[[nodiscard]] inline bool is_left_out(const ContentsView& world, Index entity) {
    if (!world.lingers(entity)) return false;
    bool only_transient = true;
    world.storage().each_id(entity, [&](Index first, Index) {
        only_transient &= first == Destroyed.index || (world.traits(first) & bit(Transient)) != 0;
    });
    return only_transient;
}

}  // namespace kith::detail::files
