#include "kith/core/detail/edit_times.hpp"

namespace kith::detail {

Tick EditTimes::added(Index entity, Index target) const {
    const Tick* tick = added_.find(pack(entity, target));
    return tick ? *tick : start_;
}

void EditTimes::gain(Index entity, Index target, bool has_value, Tick now) {
    if (target != 0) last_edits_.ensure(entity) = now;
    if (has_value || now == start_) return;
    // An addition that ran out of memory may have left its tick.
    if (Tick* earlier = added_.find(pack(entity, target))) {
        *earlier = now;
    } else {
        added_.insert(pack(entity, target), now);
    }
}

void EditTimes::lose(Index entity, Index target, Tick now) {
    last_edits_.ensure(entity) = now;
    if (const Tick* tick = added_.find(pack(entity, target))) added_.erase(tick);
}

void EditTimes::shrink(const EntityIndex& entities) {
    last_edits_.erase_if([&](Index entity) { return !entities.occupied(entity); });
    last_edits_.shrink();
    added_.shrink();
}

}  // namespace kith::detail
