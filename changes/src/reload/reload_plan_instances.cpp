// The part of a reload's plan that concerns the key "instance", and the keys that say how an instance differs.
#include <algorithm>
#include <set>

#include "kith/relations/detail/blueprint.hpp"
#include "kith/relations/prefabs.hpp"
#include "reload/parts.hpp"
#include "reload/reload_plan.hpp"

namespace kith::detail::changes {

bool ReloadPlan::can_be_override(Index first) {
    return first != ChildOf.index && first != IsA.index && first != Prefab.index && !is_trait(first);
}

void ReloadPlan::find_kept_instances() {
    for (const files::StagedInstance& instance : load_.file.instances) {
        const Attachment at{index_of(instance.record), IsA.index, index_of(digest_.nodes[instance.record].base)};
        if (at.entity != 0 && at.second != 0 && edits.had(at)) kept_instances_.insert(at.entity);
    }
}

// ---- A record that names another prefab, or none ----

void ReloadPlan::strip_former_instances() {
    for (NodeNumber old = 0; old < earlier_.nodes.size(); ++old) {
        const NodeNumber old_base = earlier_.nodes[old].base;
        const Attachment at{survivor(old), IsA.index, survivor(old_base)};
        if (at.entity == 0 || at.second == 0 || !state_.owns(at) || doomed_.contains(at.entity)) continue;
        const Index base = is_stated_still(old) ? index_of(digest_.nodes[later_[old]].base) : 0;
        if (base == at.second || is_listed_by_others(at)) continue;
        const FileFact* pair = earlier_.fact({old, earlier_.node_of(IsA), old_base});
        if (is_stated_still(old) || (pair && !pair->was_there)) strip(at.entity);
    }
}

// Takes away what an instance has from its prefab, and leaves what the game and the file have given it. A part stays,
// stripped in the same way, only if the file mentions it.
void ReloadPlan::strip(Index instance) {
    std::set<std::pair<Entity, Id>> overridden;
    for (const InstanceOverride& difference : overrides_of(state_.world(), state_.handle(instance))) {
        if (difference.kind != InstanceOverride::Kind::toggled) overridden.emplace(difference.entity, difference.id);
    }
    note_edit_of(instance);
    strips_instances = true;
    std::vector<Index> pending{instance};
    while (!pending.empty()) {
        const Index entity = pending.back();
        pending.pop_back();
        stripped_.insert(entity);
        state_.storage().each_id(entity, [&](Index first, Index second) {
            const files::PlannedAddition* listed = load_.find(entity, first, second);
            const bool is_own = (listed && listed->saved_value != files::value_of_prefab) ||
                                overridden.contains({state_.handle(entity), state_.handle(first, second)});
            const bool is_copied =
                can_be_override(first) || (entity != instance && (first == IsA.index || first == Prefab.index));
            if (is_copied && !is_own) take({entity, first, second});
        });
        for (const Index child : state_.sources(entity, ChildOf.index)) {
            if (doomed_.contains(child) || !prefabs::is_part(state_, child)) continue;
            if (reading_.mentions(child)) {
                pending.push_back(child);
            } else {
                doomed_.insert(child);
            }
        }
    }
}

// ---- Variants, whose parts have the tag `Prefab` whether or not the file lists it ----

bool ReloadPlan::stays_part_of_variant(Index entity) const {
    Index instance = entity;
    while (prefabs::is_part(state_, instance)) instance = state_.parent(instance);
    return instance != entity && kept_instances_.contains(instance) && load_.find(instance, Prefab.index, 0);
}

void ReloadPlan::plan_variants() {
    for (const files::StagedInstance& instance : load_.file.instances) {
        const Attachment tag{index_of(instance.record), Prefab.index};
        if (kept_instances_.contains(tag.entity) && edits.had(tag) != edits.has(tag))
            tag_parts(tag.entity, edits.has(tag));
    }
}

void ReloadPlan::tag_parts(Index instance, bool is_variant) {
    std::vector<Index> pending{instance};
    while (!pending.empty()) {
        const Index parent = pending.back();
        pending.pop_back();
        for (const Index child : state_.sources(parent, ChildOf.index)) {
            if (doomed_.contains(child) || !prefabs::is_part(state_, child)) continue;
            pending.push_back(child);
            if (is_variant) {
                put({child, Prefab.index}, {});
            } else if (!load_.find(child, Prefab.index, 0)) {
                take({child, Prefab.index});
            }
        }
    }
}

// ---- New instances ----

bool ReloadPlan::gains_base(NodeNumber node) const {
    const NodeNumber base = digest_.nodes[node].base;
    const Attachment at{index_of(node), IsA.index, index_of(base)};
    if (at.entity == 0 || at.second == 0) return false;
    const bool had_pair = reading_.earlier_fact({node, reading_.node_of(IsA.index), base}) != nullptr;
    if (!edits.had(at)) return !had_pair || is_fresh(node) || is_fresh(base);  // or else the game has removed it
    // A plain `IsA` pair has become the key. Unnamed children show that it has its parts, which would be doubled.
    const auto has_name = [&](Index child) { return state_.names().has(child); };
    return had_pair && earlier_.nodes[reading_.details[node].earlier].base == no_node &&
           std::ranges::all_of(state_.sources(at.entity, ChildOf.index), has_name);
}

void ReloadPlan::find_new_instances() {
    is_filled_.resize(digest_.nodes.size());
    for (const files::StagedInstance& instance : load_.file.instances) {
        if (!gains_base(instance.record)) continue;
        new_instances.push_back(instance.record);
        is_filled_[instance.record] = true;
    }
    reading_.mark_descendants(is_filled_, [](NodeNumber) { return true; });
    for (NodeNumber node = 0; node < digest_.nodes.size() && !load_.file.instances.empty(); ++node) {
        if (!makes(node) || !load_.entities.is_in_instance(reading_.planned(node))) continue;
        adds_to_instances = true;
        if (!digest_.nodes[node].is_stated && !is_filled_[node]) supposed_parts.push_back(node);
    }
    adds_to_instances = adds_to_instances || !new_instances.empty();

    // The loader's last step is not to meet an id that the game has deleted.
    const auto is_deleted = [&](Index id) { return index_of(reading_.node_of(id)) == 0; };
    std::erase_if(load_.file.switched_off,
                  [&](const files::StagedOff& off) { return is_deleted(load_.entities.of(off.id)); });
    for (files::PlannedAddition& addition : load_.additions) {
        if (addition.saved_value == files::value_of_prefab && is_deleted(addition.first))
            addition.saved_value = files::none;
    }
}

bool ReloadPlan::copies_other_instances() const {
    IndexSet seen;
    std::vector<Index> pending;
    pending.reserve(new_instances.size());
    for (const NodeNumber record : new_instances) pending.push_back(index_of(digest_.nodes[record].base));
    while (!pending.empty()) {
        const Index entity = pending.back();
        pending.pop_back();
        if (edits.is_new(entity) || !seen.insert(entity)) continue;
        if (!state_.targets(entity, IsA.index).empty()) return true;
        for (const Index child : state_.sources(entity, ChildOf.index)) pending.push_back(child);
    }
    return false;
}

// One that may only change its value is not taken off in between. A pair must go before its target does, as it may
// have a policy.
void ReloadPlan::drop_override(Attachment at) {
    const Entity entity = state_.handle(at.entity);
    if (rulebook::ExclusiveRule::displaces({at, load_.traits(at.first)})) {
        take(at);
        return edit_override({OverrideEdit::Kind::restore_target, entity, state_.handle(at.first)});
    }
    if (!state_.value(at) || doomed_.contains(at.second)) take(at);
    edit_override({OverrideEdit::Kind::revert, entity, state_.handle(at.first, at.second)});
}

// In an instance, a component that is listed without a value has the prefab's. False if that needs no special care.
bool ReloadPlan::plan_value_of_prefab(const FileFact& fact, const FileFact* old) {
    const Attachment at = in_edits(fact.nodes);
    if (makes(fact.nodes[0]) || is_filled_[fact.nodes[0]]) {
        if (old) take(at);
        return true;
    }
    if (edits.is_new(at.first) || (!old && edits.has(at))) return false;
    edit_override({OverrideEdit::Kind::revert_value, state_.handle(at.entity), state_.handle(at.first)});
    if (fact.is_off) edit_override({OverrideEdit::Kind::switch_off, state_.handle(at.entity), state_.handle(at.first)});
    return true;
}

// ---- "without", "without_parts", and "off" for an id that the record does not list ----

void ReloadPlan::edit_override(OverrideEdit edit) {
    note_edit_of(edit.entity.index);
    override_edits.push_back(std::move(edit));
}

void ReloadPlan::plan_remarks() {
    for (const FileRemark& old : earlier_.remarks) {
        const std::optional<FactNodes> now = later_nodes(old.nodes);
        if (now && digest_.has({*now, old.kind, old.part_id, old.part_name})) continue;
        const Attachment at{survivor(old.nodes[0]), survivor(old.nodes[1]), survivor(old.nodes[2])};
        const bool is_listed = now && old.kind != FileRemark::Kind::without_part && digest_.fact(*now);
        if (at.entity != 0 && !is_listed && is_in_kept_instance_.holds_for(at.entity)) plan_remark(old, at, false);
    }
    for (const FileRemark& remark : digest_.remarks) {
        const std::optional<FactNodes> old = reading_.earlier_nodes(remark.nodes);
        const Attachment at = in_edits(remark.nodes);
        if (at.entity == 0 || edits.is_new(std::max({at.entity, at.first, at.second}))) continue;
        if (is_filled_[remark.nodes[0]]) continue;
        if (old && earlier_.has({*old, remark.kind, remark.part_id, remark.part_name})) {
            restate(remark, at);
        } else {
            plan_remark(remark, at, true);
        }
    }
}

// What an instance is without stays away, unless the game has given it that. No new unnamed part has an old one's id.
void ReloadPlan::restate(const FileRemark& remark, Attachment at) {
    OverrideEdit edit{OverrideEdit::Kind::delete_part, state_.handle(at.entity)};
    edit.part_name = remark.part_name;
    if (!edit.part_name.empty() && !part_meant(state_, edit)) restatements.push_back(edit);
    const bool has_id = at.first != 0 && at.is_pair() == (remark.nodes[2] != no_node);
    if (remark.kind == FileRemark::Kind::without && has_id && !state_.owns(at))
        restatements.push_back({OverrideEdit::Kind::remove, edit.entity, state_.handle(at.first, at.second)});
}

void ReloadPlan::plan_remark(const FileRemark& remark, Attachment at, bool is_new) {
    using Kind = OverrideEdit::Kind;
    const Entity entity = state_.handle(at.entity);
    if (remark.kind == FileRemark::Kind::without_part) {
        OverrideEdit edit{is_new ? Kind::delete_part : Kind::restore_part, entity};
        edit.part_name = remark.part_name;
        if (edit.part_name.empty()) edit.original = prefab_part(load_, remark.part_id);
        edit.lacked_part = !part_meant(state_, edit);
        return edit_override(std::move(edit));
    }
    if (at.first == 0 || at.is_pair() != (remark.nodes[2] != no_node)) return;
    const Id id = state_.handle(at.first, at.second);
    if (remark.kind == FileRemark::Kind::off) {
        edit_override({is_new ? Kind::switch_off : Kind::revert_switch, entity, id});
    } else if (is_new || !state_.owns(at)) {
        edit_override({is_new ? Kind::remove : Kind::revert, entity, id});
    }
}

}  // namespace kith::detail::changes
