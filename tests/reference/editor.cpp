#include "reference/editor.hpp"

#include <algorithm>

namespace reference {

using namespace kith;

namespace {
constexpr std::size_t ids_of_each_kind = 5;
constexpr std::size_t few_entities = 8;
constexpr std::size_t many_entities = 20;
}  // namespace

Entities Editor::living(const Entities& entities) const {
    Entities found = entities;
    std::erase_if(found, [&](Entity each) { return !model_->alive(each) || model_->owns(each, Destroyed); });
    return found;
}

Entity Editor::entity() { return plain_.empty() || one_in(25) ? pick(living(seen_)) : pick(plain_); }

Entity Editor::component() { return pick(living(components_)); }

Entity Editor::relation() {
    const Entities relations = living(relations_);
    if (!living(components_).empty() && one_in(30)) return component();
    return relations.empty() || one_in(4) ? pick<Entity>({ChildOf, ChildOf, IsA}) : pick(relations);
}

// Runs of edits to one entity are what a flush merges.
Entity Editor::subject() {
    if (!latest_ || one_in(2)) latest_ = one_in(40) ? pick(seen_) : entity();
    return latest_;
}

Id Editor::id() {
    if (one_in(12)) return pick<Entity>({Prefab, Prefab, Ordered, Ordered, Disabled, Final});
    if (one_in(40)) return pick<Entity>({Final, Relationship, Target});
    if (one_in(40)) {
        const Entity restricted = pick(model_->owners(pick<Entity>({Final, Relationship, Target})));
        if (restricted)
            return pick<Id>({restricted, {restricted, entity()}, {relation(), restricted}, {IsA, restricted}});
    }
    if (one_in(60)) return one_in(2) ? Id{pick(seen_)} : Id{relation(), pick(seen_)};
    if (one_in(2)) return component();
    const Entity first = relation();
    const Entities prefabs = model_->owners(Prefab);
    const bool about_prefabs = is_builtin(first) && !prefabs.empty() && one_in(2);
    return {first, about_prefabs ? pick(prefabs) : entity()};
}

Id Editor::pattern(Entity owner) {
    std::vector<Id> owned = model_->matching(owner, Any);
    for (const Id pair : model_->matching(owner, {Any, Any})) owned.push_back(pair);
    std::erase_if(owned, [](Id each) { return each.first.index >= Destroyed.index && is_builtin(each.first); });
    Id chosen = owned.empty() || one_in(6) ? id() : pick(owned);
    if (chosen.is_pair() && one_in(4)) chosen.second = Any;
    const bool may_match_traits = model_->in_use(owner);
    if (chosen.is_pair() && one_in(8) && !may_match_traits) chosen.first = Any;
    return chosen;
}

std::vector<Editor::Role> Editor::roles() {
    const Id inherited{OnInstantiate, Inherit}, not_inherited{OnInstantiate, DontInherit};
    const bool data = types_ < native_types || one_in(2);
    if (living(components_).size() < ids_of_each_kind) {
        const Id with = living(components_).empty() ? Id{Inheritable} : Id{With, component()};
        return {{false, data, {}},
                {false, data, {}},
                {false, data, {}},
                {false, data, {Sparse}},
                {false, data, {Sparse, with}},
                {false, data, {CanToggle}},
                {false, data, {CanToggle, inherited}},
                {false, data, {Cleanup}},
                {false, data, {Cleanup, Sparse}},
                {false, data, {with}},
                {false, data, {inherited}},
                {false, data, {not_inherited}},
                {false, data, {Singleton}},
                {false, true, {Shared}},
                {false, true, {Shared, CanToggle}},
                {false, true, {Tracked}},
                {false, true, {Tracked, CanToggle}},
                {false, true, {Tracked, Sparse}}};
    }
    const Id with{With, living(relations_).empty() ? ChildOf : pick(living(relations_))};
    return {{true, data, {}},
            {true, data, {Exclusive}},
            {true, data, {Symmetric}},
            {true, data, {Symmetric, Exclusive}},
            {true, data, {Acyclic, Relationship}},
            {true, data, {Traversable}},
            {true, data, {Traversable, Exclusive}},
            {true, false, {Transitive}},
            {true, false, {Transitive, Reflexive}},
            {true, false, {Transitive, Symmetric}},
            {true, data, {Exclusive, Partition}},
            {true, data, {Partition}},
            {true, data, {Partition, Traversable, inherited}},
            {true, data, {Exclusive, Partition, Symmetric}},
            {true, data, {{OnDeleteTarget, Delete}}},
            {true, data, {{OneOf, entity()}}},
            {true, data, {with}},
            {true, data, {inherited}},
            {true, data, {inherited, Exclusive}},
            {true, data, {not_inherited}}};
}

Edit Editor::new_id() {
    awaited_ = types_ == 0 ? roles().at(seed_ % component_roles) : pick(roles());
    before_new_id_.clear();
    for (const auto& entry : model_->contents) before_new_id_.push_back(entry.first);
    if (!awaited_->has_data) return {Edit::spawn};
    const bool native = ++types_ <= native_types;
    return {.kind = native ? Edit::register_type : Edit::define,
            .flag = types_ % 2 == 0,
            .name = "Id" + std::to_string(types_)};
}

void Editor::adopt_new_id() {
    for (const auto& [entity, node] : model_->contents) {
        if (std::ranges::binary_search(before_new_id_, entity)) continue;
        (awaited_->is_relation ? relations_ : components_).push_back(entity);
        if (node.name.empty() && !one_in(4)) {
            planned_.push_back({.kind = Edit::rename, .entity = entity, .name = "Tag" + std::to_string(seen_.size())});
        }
        for (const Id trait : awaited_->traits) planned_.push_back({Edit::add, entity, trait});
    }
    awaited_.reset();
}

Edit Editor::put() {
    Edit edit{Edit::add, subject(), id()};
    if (model_->owns(edit.id.first, Singleton) && one_in(2)) edit.entity = edit.id.first;
    if (!model_->node(edit.id.first).is_component || one_in(4)) return edit;
    edit.kind = Edit::set;
    edit.value = {static_cast<int>(below(5)), one_in(2) ? entity() : Entity{}};
    return edit;
}

Edit Editor::rare_edit() {
    const Entity some_id = one_in(2) ? component() : pick(living(relations_));
    const Entity target = entity();
    switch (below(10)) {
        case 0: return {Edit::destroy, some_id};
        case 1:
            return {
                Edit::add, some_id, {pick<Entity>({OnDelete, OnDeleteTarget}), pick<Entity>({Remove, Delete, Panic})}};
        case 2: return {Edit::add, some_id, model_->in_use(some_id) ? Acyclic : Transient};
        case 3: return {Edit::add, component(), {IsA, component()}};
        case 4: return {Edit::destroy_all, {}, pattern(target)};
        case 5: return {Edit::remove_all, {}, pattern(target)};
        case 6:
            return {.kind = Edit::relate_all, .id = {relation(), target}, .entities = {entity(), entity(), entity()}};
        case 7: {
            const Entity first = relation();
            Edit edit{
                .kind = Edit::set_order, .entity = target, .id = first, .entities = model_->sources(target, first)};
            shuffle(edit.entities);
            if (one_in(5)) edit.entities.push_back(entity());
            return edit;
        }
        default: return {.kind = Edit::clone, .entity = target, .flag = !one_in(4)};
    }
}

// Two bases that disagree about a component, a variant of both, and an instance of that.
Edit Editor::instance_of_several_bases() {
    const Entity variant = entity(), disputed = component();
    for (const int number : {1, 2}) {
        const Entity base = entity();
        const bool has_data = model_->node(disputed).is_component;
        planned_.push_back({Edit::add, variant, {IsA, base}});
        planned_.push_back({has_data ? Edit::set : Edit::add, base, disputed, {has_data ? number : 0, {}}});
    }
    planned_.push_back({Edit::add, entity(), {IsA, variant}});
    return {Edit::remove, variant, disputed};
}

// A file can refer only to entities with paths, and can give a parent only to a new one.
Edit Editor::load() {
    Entities known{newcomer};
    std::ranges::copy_if(plain_, std::back_inserter(known), [&](Entity each) { return model_->has_path(each); });
    Edit edit{Edit::load};
    for (std::size_t tries = 1 + below(6); tries > 0; --tries) {
        Fact fact{pick(known), id()};
        if (fact.id.is_pair() && !model_->has_path(fact.id.second)) fact.id.second = pick(known);
        if (fact.id.first == ChildOf) fact.entity = newcomer;
        if (model_->node(fact.id.first).is_component) fact.value = {static_cast<int>(below(5)), pick(known)};
        const auto repeats = [&](const Fact& other) {
            const bool is_mirror = other.entity == fact.id.second && other.id == Id{fact.id.first, fact.entity};
            return is_mirror || (other.entity == fact.entity && other.id == fact.id);
        };
        if (model_->has_path(fact.id.first) && std::ranges::none_of(edit.facts, repeats)) edit.facts.push_back(fact);
    }
    return edit;
}

Edit Editor::transfer() {
    if (one_in(2)) return {Edit::transfer_out, entity()};
    return {Edit::transfer_in, entity(), one_in(3) ? Entity{} : entity()};
}

Edit Editor::next() {
    if (awaited_) adopt_new_id();
    plain_.clear();
    for (const auto& [entity, node] : model_->contents) {
        if (std::ranges::count(seen_, entity) == 0) seen_.push_back(entity);
        if (std::ranges::count(components_, entity) + std::ranges::count(relations_, entity) == 0)
            plain_.push_back(entity);
    }
    if (!planned_.empty()) {
        Edit edit = planned_.front();
        planned_.pop_front();
        return edit;
    }
    if (living(plain_).size() < few_entities) return {Edit::spawn};
    if (plain_.size() > many_entities && one_in(2)) return {Edit::destroy, pick(plain_)};
    if (living(components_).size() + living(relations_).size() < 2 * ids_of_each_kind) return new_id();

    const std::size_t roll = below(100);
    if (roll < 46) return put();
    if (roll < 47) return instance_of_several_bases();
    if (roll < 52) return load();
    if (roll < 55) return transfer();
    if (roll < 58) return {.kind = Edit::rename, .entity = entity(), .name = {static_cast<char>('a' + below(6))}};
    if (roll < 60) return {Edit::spawn};
    if (roll < 63) {
        const Id first = id();
        return first.first == IsA ? Edit{Edit::spawn} : Edit{Edit::spawn_with, {}, first};
    }
    if (roll < 72) return rare_edit();
    const Entity owner = subject();
    if (roll < 86) return {Edit::remove, owner, pattern(owner)};
    if (roll < 89) return {Edit::destroy, owner};
    if (roll < 94)
        return {.kind = Edit::rename, .entity = owner, .name = pick<std::string>({"", "a", "b", "a.b", "#7"})};
    const Entity toggled =
        one_in(8) || model_->owners(CanToggle).empty() ? component() : pick(model_->owners(CanToggle));
    const Entities holders = model_->owners(toggled);
    return {.kind = Edit::toggle, .entity = holders.empty() ? owner : pick(holders), .id = toggled, .flag = one_in(3)};
}

}  // namespace reference
