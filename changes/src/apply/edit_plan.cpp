// Lists a plan's edits, and answers for the world that they would leave.
#include "apply/edit_plan.hpp"

#include <algorithm>

#include "messages.hpp"

namespace kith::detail::changes {

EntityEdit& EditPlan::edit_of(Index entity) {
    if (const std::uint32_t place = entity_places_.get(entity)) return entities_[place - 1];
    entities_.push_back({entity});
    entity_places_.ensure(entity) = static_cast<std::uint32_t>(entities_.size());
    return entities_.back();
}

IdEdit& EditPlan::edit_of(Attachment at) {
    if (const IdEdit* known = find(at)) return const_cast<IdEdit&>(*known);
    ids_.push_back({at, had(at)});
    id_places_.insert(hash_of(at), static_cast<std::uint32_t>(ids_.size() - 1));
    return ids_.back();
}

const EntityEdit* EditPlan::find(Index entity) const {
    const std::uint32_t place = entity_places_.get(entity);
    return place != 0 ? &entities_[place - 1] : nullptr;
}

const IdEdit* EditPlan::find(Attachment at) const {
    const std::uint32_t* place = id_places_.find_if(hash_of(at), [&](std::uint32_t i) { return ids_[i].at == at; });
    return place ? &ids_[*place] : nullptr;
}

Index EditPlan::make(Entity revived) {
    const Index entity = first_new_ + static_cast<Index>(made_.size());
    made_.push_back(0);
    edit_of(entity).revived = revived;
    return entity;
}

void EditPlan::relabel(Index entity, std::optional<std::uint64_t> label) {
    EntityEdit& edit = edit_of(entity);
    edit.is_relabelled = true;
    edit.label = label;
}

Type& EditPlan::declare_type(Index entity) {
    Type& declared = new_types.declare();
    adopt_type(entity, declared);
    return declared;
}

void EditPlan::adopt_type(Index entity, Type& declared) {
    EntityEdit& edit = edit_of(entity);
    edit.declared = &declared;
    edit.type = &declared;
}

void EditPlan::put(Attachment at, Value value) {
    IdEdit& edit = edit_of(at);
    edit.is_put = true;
    if (value) edit.value = value;
    if (at.first == ChildOf.index && at.is_pair()) new_parents_.ensure(at.entity) = at.second;
}

void EditPlan::take(Attachment at) {
    IdEdit& edit = edit_of(at);
    edit.is_taken = edit.was_owned;
}

Entity EditPlan::stand_in(Index entity) {
    if (!is_new(entity)) return state_.handle(entity);
    has_stand_ins_ = true;
    return {entity, stand_in_generation};
}

bool EditPlan::is_destroyed(Index entity) const {
    const EntityEdit* edit = find(entity);
    return edit && edit->is_destroyed;
}

const Type* EditPlan::type(Index first, Index second) const {
    const EntityEdit* edit = find(first);
    if (!edit || !edit->type) return is_new(first) ? nullptr : state_.storage().type(first, second);
    const Type* planned = *edit->type;
    return planned && second != 0 && planned->is_enum() ? nullptr : planned;
}

bool EditPlan::had(Attachment at) const {
    return !is_new(std::max({at.entity, at.first, at.second})) && state_.owns(at);
}

bool EditPlan::has(Attachment at) const {
    const IdEdit* edit = find(at);
    return edit ? edit->is_owned() : had(at);
}

std::string_view EditPlan::name(Index entity) const {
    const EntityEdit* edit = find(entity);
    if (edit && edit->name) return *edit->name;
    return is_new(entity) ? std::string_view{} : state_.names().of(entity);
}

// New parents may form a cycle, so only so many are followed.
std::string EditPlan::path(Index entity) const {
    constexpr int most_new_names = 16;
    std::string below;
    for (int names = 0; is_new(entity) && !name(entity).empty() && names < most_new_names; ++names) {
        std::string part = ".";
        append_escaped(part, name(entity));
        below.insert(0, part);
        entity = new_parents_.get(entity);
    }
    if (entity == 0) return below.empty() ? below : below.substr(1);
    if (!is_new(entity)) return state_.world().path(state_.handle(entity)) + below;
    const std::optional<std::uint64_t> label = find(entity)->label;
    return '#' + (label ? std::to_string(*label) : "?") + below;
}

std::string EditPlan::quoted(Index entity) const { return files::quote(path(entity)); }

std::string EditPlan::quoted(Index first, Index second) const {
    return second == 0 ? quoted(first) : files::quote('(' + path(first) + ',' + path(second) + ')');
}

}  // namespace kith::detail::changes
