#include "reload/dropped_entities.hpp"

#include <algorithm>

#include "delta/fields.hpp"
#include "delta/mentions.hpp"
#include "kith/relations/detail/deletion.hpp"

namespace kith::detail::changes {

bool DroppedEntities::is_definition(Index entity) const {
    const Storage& storage = state_.storage();
    return storage.id(entity) &&
           (storage.type(entity) || storage.in_use(entity) || state_.registration(state_.handle(entity)));
}

std::vector<Index> DroppedEntities::with_descendants(std::span<const Index> doomed) const {
    std::vector<Index> all{doomed.begin(), doomed.end()};
    for (std::size_t next = 0; next < all.size(); ++next) {
        for (const Index child : state_.sources(all[next], ChildOf.index)) {
            if (!doomed_.contains(child)) all.push_back(child);
        }
    }
    return all;
}

void DroppedEntities::list_constants(Index entity, std::vector<Index>& found) const {
    const Type* type = state_.storage().type(entity);
    for (const Constant& constant : type ? type->constants() : std::span<const Constant>{}) {
        if (const Index child = state_.names().find(entity, constant.name)) found.push_back(child);
    }
}

Result<> DroppedEntities::delete_content(std::span<const Index> doomed) {
    for (const Index entity : doomed) doomed_.insert(entity);
    IndexSet at_risk;
    std::vector<Index> pending;
    for (const Index entity : with_descendants(doomed)) {
        at_risk.insert(entity);
        if (is_definition(entity)) pending.push_back(entity);
    }
    while (!pending.empty()) {
        const Index entity = pending.back();
        pending.pop_back();
        if (!at_risk.contains(entity) || !put_off_.insert(entity)) continue;
        put_off_handles_.push_back(state_.handle(entity));
        if (const Index parent = state_.parent(entity)) pending.push_back(parent);
        list_constants(entity, pending);
    }
    std::vector<Index> content{doomed.begin(), doomed.end()};
    std::erase_if(content, [&](Index entity) { return put_off_.contains(entity); });
    return destroy(state_, content);
}

bool DroppedEntities::is_needed_elsewhere(Index entity) const {
    bool is_needed = state_.registration(state_.handle(entity)) != nullptr;
    if (!is_needed) each_use(state_, entity, [&](Attachment at) { is_needed |= !put_off_.contains(at.entity); });
    const Type* type = state_.storage().type(entity);
    if (is_needed || !type) return is_needed;
    return std::ranges::any_of(state_.types().holders_of(*type), [&](const Type* holder) {
        const Entity other = holder->entity();
        return state_.alive(other) && !put_off_.contains(other.index) && state_.storage().type(other.index) == holder;
    });
}

// Its parent is among the targets of its pairs.
void DroppedEntities::list_needs(Index entity, std::vector<Index>& needs) const {
    state_.storage().each_id(entity, [&](Index first, Index second) {
        needs.push_back(first);
        if (second != 0) needs.push_back(second);
    });
    list_constants(entity, needs);
    const Type* type = state_.storage().type(entity);
    for (const Type* part : type ? named_parts(*type) : std::vector<const Type*>{})
        needs.push_back(part->entity().index);
}

Result<> DroppedEntities::delete_unused_definitions() {
    std::vector<Index> unused;
    std::vector<Index> pending;
    for (const Entity entity : put_off_handles_) {
        if (!state_.alive(entity)) put_off_.erase(entity.index);
    }
    for (const Entity entity : put_off_handles_) {
        if (state_.alive(entity) && is_needed_elsewhere(entity.index)) pending.push_back(entity.index);
    }
    while (!pending.empty()) {
        const Index entity = pending.back();
        pending.pop_back();
        if (put_off_.erase(entity)) list_needs(entity, pending);
    }
    for (const Entity entity : put_off_handles_) {
        if (put_off_.contains(entity.index) && doomed_.contains(entity.index)) unused.push_back(entity.index);
    }
    return destroy(state_, unused);
}

}  // namespace kith::detail::changes
