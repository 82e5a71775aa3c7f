#include "reload/reload_plan.hpp"

#include <algorithm>

#include "delta/fields.hpp"
#include "kith/relations/detail/blueprint.hpp"

namespace kith::detail::changes {

ReloadPlan::ReloadPlan(Reading& reading)
    : edits{reading.load().state},
      reading_{reading},
      load_{reading.load()},
      state_{load_.state},
      earlier_{reading.earlier()},
      digest_{reading.digest},
      is_in_base_{state_, [this](Index entity) { return !state_.sources(entity, IsA.index).empty(); }},
      is_in_instance_{state_, [this](Index entity) { return !state_.targets(entity, IsA.index).empty(); }},
      is_in_kept_instance_{state_, [this](Index entity) { return kept_instances_.contains(entity); }} {}

Result<> ReloadPlan::make() {
    const State::Lock lock{state_};  // constructors and codecs are the user's code
    plan_entities();
    find_kept_instances();
    KITH_TRY(find_doomed());
    strip_former_instances();
    doomed_.members(doomed);
    for (const Index entity : doomed) note_edit_of(entity);
    find_new_instances();
    for (const FileFact& old : earlier_.facts) plan_loss(old);
    KITH_TRY(plan_types());
    for (const FileFact& fact : digest_.facts) KITH_TRY(plan_fact(fact));
    convert_other_uses();
    plan_variants();
    plan_remarks();
    KITH_TRY(plan_orders());
    return check();
}

std::size_t ReloadPlan::made_count() const {
    return static_cast<std::size_t>(
        std::ranges::count_if(indexes_, [&](Index entity) { return edits.is_new(entity); }));
}

// The error is at the first mention that has a place.
Error ReloadPlan::unknown(NodeNumber node, std::string_view why) const {
    const Index planned = reading_.planned(node);
    std::string message = "unknown entity " + load_.entities.quoted(planned) + ": " + std::string{why};
    for (files::Ref ref = 0; ref < load_.file.references.size(); ++ref) {
        if (load_.entities.of(ref) != planned) continue;
        const files::Reference& use = load_.file.references[ref];
        return load_.file.error(use.first_user, use.offset, ErrorCode::unknown_name, std::move(message));
    }
    return {ErrorCode::unknown_name, std::move(message)};
}

Attachment ReloadPlan::in_edits(const FactNodes& nodes) const {
    return {index_of(nodes[0]), index_of(nodes[1]), index_of(nodes[2])};
}

// Whether the game has deleted none of them.
bool ReloadPlan::is_whole(const FactNodes& nodes) const {
    return std::ranges::all_of(nodes, [&](NodeNumber node) { return node == no_node || indexes_[node] != 0; });
}

// Whether the entity has yet to get what the file says of it. One that has taken the name of a deleted one has, if it
// is another file's or a prefab's part. In the place of one of the file's own, it is the game's to fill.
bool ReloadPlan::is_fresh(NodeNumber node) const {
    if (makes(node)) return true;
    const NodeNumber old = index_of(node) == 0 ? no_node : reading_.details[node].earlier;
    if (old == no_node || earlier_.nodes[old].handle == digest_.nodes[node].handle) return false;
    return !digest_.nodes[node].is_stated || prefabs::is_part(state_, index_of(node));
}

bool ReloadPlan::is_stated_still(NodeNumber old) const {
    return later_[old] != no_node && digest_.nodes[later_[old]].is_stated;
}

// The world's entity for a node of the earlier digest, or 0.
Index ReloadPlan::survivor(NodeNumber old) const {
    if (old == no_node) return 0;
    const Entity handle = later_[old] == no_node ? earlier_.nodes[old].handle : digest_.nodes[later_[old]].handle;
    return is_present(state_, handle) ? handle.index : 0;
}

// Nothing if the file no longer mentions one of them.
std::optional<FactNodes> ReloadPlan::later_nodes(FactNodes old) const {
    for (NodeNumber& node : old) {
        if (node == no_node) continue;
        node = later_[node];
        if (node == no_node) return std::nullopt;
    }
    return old;
}

void ReloadPlan::note_edit_of(Index entity) {
    edits_bases = edits_bases || (!edits.is_new(entity) && is_in_base_.holds_for(entity));
}

// ---- Entities ----

// What the game has deleted is not made again, nor is anything new below it.
void ReloadPlan::plan_entities() {
    const auto is_missing = [&](NodeNumber node) { return load_.entities.is_new(reading_.planned(node)); };
    later_.assign(earlier_.nodes.size(), no_node);
    std::vector<bool> is_deleted(digest_.nodes.size());
    for (NodeNumber node = 0; node < digest_.nodes.size(); ++node) {
        const NodeNumber old = reading_.details[node].earlier;
        if (old == no_node) continue;
        later_[old] = node;
        // A record of what the file used only to refer to is an addition.
        const bool is_added = digest_.nodes[node].is_stated && !earlier_.nodes[old].is_stated;
        is_deleted[node] = is_missing(node) && earlier_.nodes[old].handle && !is_added;
    }
    reading_.mark_descendants(is_deleted, is_missing);
    indexes_.resize(digest_.nodes.size());
    for (NodeNumber node = 0; node < digest_.nodes.size(); ++node) {
        if (!is_deleted[node]) indexes_[node] = is_missing(node) ? edits.make() : reading_.planned(node);
    }
    for (NodeNumber node = 0; node < digest_.nodes.size(); ++node) {
        if (makes(node)) make_entity(node);
    }
}

void ReloadPlan::make_entity(NodeNumber node) {
    const Index entity = indexes_[node];
    const auto& planned = load_.entities.new_entities()[reading_.planned(node) - load_.entities.first_new()];
    const Index parent = index_of(reading_.details[node].parent);
    if (!planned.name.empty()) edits.rename(entity, planned.name);
    if (parent != 0) note_edit_of(parent);
    if (planned.record == files::none) {
        if (parent != 0) edits.put({entity, ChildOf.index, parent});
        return;
    }
    // Unlike a load, it takes an id whose holder has died: that is most often the same record, deleted and put back.
    const std::optional<std::uint64_t> id = load_.file.records[planned.record].id;
    if (id && !state_.labels().find(state_.storage().entities, *id)) edits.relabel(entity, id);
}

// A part whose record goes is still its instance's, and loses only its overrides.
Result<> ReloadPlan::find_doomed() {
    for (NodeNumber old = 0; old < earlier_.nodes.size(); ++old) {
        const FileNode& node = earlier_.nodes[old];
        if (!node.is_stated || is_stated_still(old)) continue;
        const Index entity = survivor(old);
        const bool is_named_as_part =
            later_[old] != no_node && load_.entities.is_in_instance(reading_.planned(later_[old]));
        const bool may_be_part = is_named_as_part || is_in_kept_instance_.holds_for(entity);
        if (may_be_part && (entity == 0 || prefabs::is_part(state_, entity))) continue;
        const bool is_another = entity != 0 && state_.handle(entity) != node.handle;
        if (!node.is_made || is_another || reading_.others().state(node.handle)) continue;
        if (entity != 0 && state_.registration(node.handle)) continue;
        if (later_[old] != no_node) return unknown(later_[old], "its record has gone");
        if (entity != 0) doomed_.insert(entity);
    }
    return {};
}

// ---- Types ----

Result<> ReloadPlan::plan_types() {
    for (const auto& [planned, type] : load_.defined) {
        const Index entity = index_of(reading_.node_of(planned));
        if (entity == 0) continue;
        for (const Type* part : type ? named_parts(*type) : std::vector<const Type*>{}) {
            const NodeNumber node = reading_.node_of(part->entity().index);
            if (index_of(node) == 0) return unknown(node, "it has been deleted");
        }
        if (type) {
            edits.adopt_type(entity, *type);
        } else {
            edits.set_type(entity, nullptr);
        }
        if (!edits.is_new(entity)) retyped_.insert(entity);
    }
    return {};
}

void ReloadPlan::convert_other_uses() {
    std::vector<Index> ids;
    retyped_.members(ids);
    for (const Index id : ids) {
        each_use(state_, id, [&](Attachment at) {
            if (edits.has(at) && !in_new_type_.contains({at.entity, at.first, at.second})) edits.put(at, converted(at));
        });
    }
}

// A value is carried over to its new type by field name, whoever gave it. What does not fit takes its default.
Value ReloadPlan::converted(Attachment at) {
    const Type* type = edits.type(at.first, at.second);
    if (!type) return {};
    const Value value = edits.values.make(*type);
    if (const Value old = value_at(state_, at)) {
        type->destroy(value.data);
        static_cast<void>(convert(*type, value.data, *old.type, old.data));
    }
    return value;
}

// ---- Ids that the file lists no more ----

void ReloadPlan::plan_loss(const FileFact& old) {
    const auto& [holder, first, second] = old.nodes;
    const std::optional<FactNodes> now = later_nodes(old.nodes);
    if (now && digest_.fact(*now)) return;

    const Attachment at{survivor(holder), survivor(first), survivor(second)};
    if (at.entity == 0 || at.first == 0 || at.is_pair() != (second != no_node) || !state_.owns(at)) return;
    if (doomed_.contains(at.entity)) {
        if (must_go_first(at)) take(at);
        return;
    }
    if (is_listed_by_others(at) || (is_mirrored(at) && is_listed_by_others(at.reversed()))) return;
    if (at.first == Prefab.index && stays_part_of_variant(at.entity)) return;
    const bool is_override = can_be_override(at.first) && is_in_kept_instance_.holds_for(at.entity) &&
                             !(now && digest_.has({*now, FileRemark::Kind::without}));
    // To drop one id of a record is to ask for its removal. To drop the record is only to take back what it gave.
    const bool stays_if_older = is_trait(at.first) || (!is_stated_still(holder) && !stripped_.contains(at.entity));
    if (!is_override && stays_if_older && (old.was_there || at.first == ChildOf.index)) return;
    note_edit_of(at.entity);
    if (is_override) {
        drop_override(at);
    } else {
        take(at);
    }
}

bool ReloadPlan::is_mirrored(Attachment at) const {
    return rulebook::SymmetricRule::is_mirrored({at, load_.traits(at.first)});
}

bool ReloadPlan::is_listed_by_others(Attachment at) const {
    return reading_.others().list(state_.handle(at.entity), state_.handle(at.first, at.second));
}

void ReloadPlan::take(Attachment at) {
    edits.take(at);
    if (is_mirrored(at)) edits.take(at.reversed());
}

// A doomed entity keeps its ids until it is deleted, for observers. But its pairs must not refuse the deletion of their
// targets, nor the new traits of their relation.
bool ReloadPlan::must_go_first(Attachment at) const {
    if (!at.is_pair() || is_builtin({at.first})) return false;
    const Traits traits = state_.traits(at.first);
    return (traits & guarded_by_sources) != 0 || (load_.traits(at.first) & ~traits) != 0;
}

// ---- Ids that it lists ----

Result<> ReloadPlan::plan_fact(const FileFact& fact) {
    const FileFact* old = reading_.earlier_fact(fact.nodes);
    if (!is_whole(fact.nodes)) {
        for (const NodeNumber node : std::span{fact.nodes}.subspan(1)) {
            const bool is_foreign = node != no_node && indexes_[node] == 0 && !digest_.nodes[node].is_stated;
            const bool matters = indexes_[fact.nodes[0]] != 0 || reading_.details[fact.nodes[0]].earlier == no_node;
            if (!old && is_foreign && matters) return unknown(node, "it has been deleted");
        }
        return {};
    }
    if (std::ranges::any_of(fact.nodes, [&](NodeNumber node) { return is_fresh(node); })) old = nullptr;
    const Attachment at = in_edits(fact.nodes);
    const bool was_had = edits.has(at);
    KITH_TRY(plan_value(fact, old));
    if (!edits.has(at)) return {};
    if (!was_had) KITH_TRY(displace(fact));
    const bool is_switched = !was_had ? fact.is_off : (!old || old->is_off != fact.is_off);
    if (!is_switched || (was_had && !edits.is_new(at.first) && is_off(state_, at) == fact.is_off)) return {};
    note_edit_of(at.entity);
    edits.toggle(at, !fact.is_off);
    return {};
}

Result<> ReloadPlan::plan_value(const FileFact& fact, const FileFact* old) {
    const Attachment at = in_edits(fact.nodes);
    const Attachment planned = reading_.planned(fact.nodes);
    const Type* type = load_.type(planned.first, planned.second);
    if (old && (!type || std::ranges::equal(earlier_.leaves_of(*old), digest_.leaves_of(fact)))) return {};
    const files::PlannedAddition* addition = load_.find(planned.entity, planned.first, planned.second);
    if (addition && addition->saved_value == files::value_of_prefab && plan_value_of_prefab(fact, old)) return {};
    if (old && old->leaf_count == 0 && load_.entities.is_in_instance(planned.entity)) old = nullptr;
    Value value{type, addition ? addition->value : nullptr};
    if (!old && !value) {
        if (!edits.has(at)) {
            put(at, {});
        } else if (edits.had(at) && can_be_override(at.first) && is_in_instance_.holds_for(at.entity)) {
            restatements.push_back(
                {OverrideEdit::Kind::add, state_.handle(at.entity), state_.handle(at.first, at.second)});
        }
        return {};
    }

    LeafHasher& hasher = reading_.hasher();
    if (!value) value = hasher.default_of(*type);
    const std::span<const LeafSlot> all = hasher.slots_of(*type);
    const bool is_whole_value = !old || !edits.has(at);
    std::vector<LeafSlot> leaves;
    if (old) leaves = hasher.changed_since(earlier_.leaves_of(*old), value);
    if (old && leaves.empty()) return {};
    if (!edits.is_new(at.entity) && is_in_instance_.holds_for(at.entity)) {
        changed_overrides.push_back({fact.nodes, value, is_whole_value ? std::vector(all.begin(), all.end()) : leaves});
    }
    if (!is_whole_value) return put_changed_leaves(at, value, leaves);
    const Value copy = copy_for_edits(value);
    if (!copy) return cannot_hold(at);
    put(at, copy);
    return {};
}

Result<> ReloadPlan::put_changed_leaves(Attachment at, Value value, std::span<const LeafSlot> leaves) {
    const Value merged = retyped_.contains(at.first) ? converted(at) : duplicate(edits.values, value_at(state_, at));
    if (!merged) return cannot_hold(at);
    for (const LeafSlot& leaf : leaves) {
        if (!move_assign(leaf.in(merged), copy_for_edits(leaf.in(value)))) return cannot_hold(at);
    }
    put(at, merged);
    return {};
}

void ReloadPlan::put(Attachment at, Value value) {
    note_edit_of(at.entity);
    if (at.first == ChildOf.index && at.is_pair()) note_edit_of(at.second);
    if (retyped_.contains(at.first)) in_new_type_.insert({at.entity, at.first, at.second});
    edits.put(at, value);
}

// A new pair of an exclusive relation takes the place of the game's, but two in the file are an error.
Result<> ReloadPlan::displace(const FileFact& fact) {
    const Attachment at = in_edits(fact.nodes);
    const Attachment planned = reading_.planned(fact.nodes);
    if (!rulebook::ExclusiveRule::displaces({at, load_.traits(planned.first)})) return {};
    for (const files::PlannedAddition& other : load_.additions_to(planned.entity, planned.first)) {
        if (other.second == 0 || other.second == planned.second) continue;
        const auto quoted = [&](Index entity) { return load_.entities.quoted(entity); };
        return load_.error(other, ErrorCode::constraint,
                           quoted(planned.first) + " is Exclusive, but " + quoted(planned.entity) + " has both " +
                               quoted(planned.second) + " and " + quoted(other.second));
    }
    if (edits.is_new(at.entity) || edits.is_new(at.first)) return {};
    for (const Link& link : state_.targets(at.entity, at.first)) take({at.entity, at.first, link.entity});
    return {};
}

// The load and the edits each number new entities in their own way. One that the game has deleted becomes null.
Value ReloadPlan::copy_for_edits(Value value) {
    const Value copy = duplicate(edits.values, value);
    if (!copy) return {};
    copy.type->map_entities(copy.data, [&](Entity held) {
        if (held.generation != files::FileEntities::stand_in) return held;
        const Index entity = index_of(reading_.node_of(held.index));
        return entity == 0 ? Entity{} : edits.stand_in(entity);
    });
    return copy;
}

Error ReloadPlan::cannot_hold(Attachment at) const {
    return {ErrorCode::type_mismatch, "cannot change " + edits.quoted(at.first, at.second) + " of " +
                                          edits.quoted(at.entity) + ": its type can be neither copied nor moved"};
}

// ---- Orders, and the check ----

Result<> ReloadPlan::plan_orders() {
    for (const files::StagedOrder& order : load_.file.orders) {
        const NodeNumber target = order.record;
        const NodeNumber relation = reading_.node_of(load_.entities.of(order.relation));
        if (index_of(target) == 0 || index_of(relation) == 0) continue;
        const FileOrder* old = earlier_.order(reading_.details[target].earlier, reading_.details[relation].earlier);
        if (old && old->hash == digest_.order(target, relation)->hash && !makes(target)) continue;
        KITH_TRY(check_order(load_, order));
        note_edit_of(index_of(target));
        orders.push_back(&order);
    }
    return {};
}

// The loader's own checks know the place of a fault in the file. They may see one where there is none, as they do not
// know what is to go, so they are asked only once there is one.
Result<> ReloadPlan::check() {
    for (const files::StagedOff& off : load_.file.switched_off) KITH_TRY(check_off(load_, off));
    const std::vector<Error> errors = edits.check();
    if (errors.empty()) return {};
    const Result<> placed = check_plan(load_);
    return !placed && placed.error().code == errors[0].code ? placed.error() : errors[0];
}

}  // namespace kith::detail::changes
