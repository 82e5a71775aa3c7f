// Removing ids.
#include "checked_edits.hpp"

namespace kith::detail {

void each_match(const State& state, Index entity, Id pattern, FunctionRef<void(Attachment)> visit) {
    const Storage& storage = state.storage();
    const auto visit_id = [&](Index first, Index second) { visit({entity, first, second}); };
    if (pattern.first == Any) {
        storage.each_id(entity, [&](Index first, Index second) {
            if (pattern.second == Any ? second != 0 : second == pattern.second.index) visit_id(first, second);
        });
    } else if (pattern.second == Any) {
        for (const Link& link : state.targets(entity, pattern.first.index)) visit_id(pattern.first.index, link.entity);
    } else if (storage.has(entity, pattern.first.index, pattern.second.index)) {
        visit_id(pattern.first.index, pattern.second.index);
    }
}

void drop(State& state, Attachment at) {
    const rulebook::Case dropped = case_of(state, at);
    const bool mirrored = rulebook::SymmetricRule::is_mirrored(dropped);
    state.announce_removal(at);
    if (mirrored) state.announce_removal(at.reversed());
    state.take(at);
    if (mirrored) state.take(at.reversed());
    if (dropped.has(bit(Cleanup))) reap(state, at.entity);
}

Result<> remove(State& state, std::span<const Attachment> ids) {
    if (ids.empty()) return {};
    KITH_TRY(state.check_unlocked());
    std::vector<Index> orphans;
    for (const Attachment at : ids) {
        if (!is_builtin(Entity{at.first})) continue;
        KITH_TRY(check_loss(state, at));
        if (at.first == ChildOf.index && ids.size() > 1) orphans.push_back(at.entity);
    }
    if (!orphans.empty()) KITH_TRY(check_names_apart(state, orphans, 0));

    if (ids.size() == 1 && !rulebook::SymmetricRule::is_mirrored(case_of(state, ids[0]))) {
        drop(state, ids[0]);
        return {};
    }
    state.atomically([&] {
        for (const Attachment at : ids) {
            // An earlier removal may have taken this one's mirror, or ended a lingering entity.
            if (state.storage().entities.occupied(at.entity) && state.owns(at)) drop(state, at);
        }
    });
    return {};
}

}  // namespace kith::detail
