// The model's instances and clones.
#include "reference/model.hpp"

namespace reference {

using namespace kith;

bool Model::is_copied(Id id) const {
    return !is_trait(id.first) && id.first != ChildOf && !owns(id.first, Singleton) && !owns(id.first, Cleanup);
}

// Of two pairs that a copy turns into one, the earlier wins.
std::vector<Id> Model::ids_in_order(Entity entity) const {
    std::vector<Id> ids = matching(entity, Any);
    for (const auto& [relation, targets] : node(entity).targets) {
        for (const Entity target : targets) ids.emplace_back(relation, target);
    }
    return ids;
}

// A child is merged into one of the same name that is already there.
void Model::create_descendants(Entity original, Copies& copies, Entities& made, bool as_prefabs) {
    const Entity home = copies[original];
    for (const Entity child : sources(original, ChildOf)) {
        const std::string name = node(child).name;
        for (const Entity sibling : sources(home, ChildOf)) {
            if (name.empty() || node(sibling).name != name) continue;
            open_if(owns(home, Ordered) || owns(original, Ordered));
            copies[child] = sibling;
        }
        if (!copies.contains(child)) {
            const Entity copy = copies[child] = create(child, home);
            contents[copy].name = name;
            insert(copy, {ChildOf, home}, {});
            if (as_prefabs) insert(copy, Prefab, {});
        }
        made.push_back(child);
        create_descendants(child, copies, made, as_prefabs);
    }
}

void Model::match_descendants(Entity original, Entity counterpart, Copies& copies) const {
    copies.emplace(original, counterpart);
    for (const Entity child : sources(original, ChildOf)) {
        for (const Entity own : sources(counterpart, ChildOf)) {
            if (!node(own).name.empty() && node(own).name == node(child).name) match_descendants(child, own, copies);
        }
    }
}

void Model::copy_id(Entity original, Id id, const Copies& copies, bool keeps_target) {
    const auto inside = [&](Entity entity) { return copies.contains(entity) ? copies.at(entity) : entity; };
    const Entity copy = inside(original);
    const Entity relation = id.first;
    Held held = node(original).ids.at(id);
    held.value.at = inside(held.value.at);
    if (!keeps_target && !owns(relation, {OneOf, Any})) id.second = inside(id.second);
    const bool exclusive = id.is_pair() && owns(relation, Exclusive);
    const bool symmetric = id.is_pair() && owns(relation, Symmetric);
    const bool acyclic = id.is_pair() && (owns(relation, Acyclic) || owns(relation, Traversable));
    if (owns(copy, id)) return;

    if (exclusive && (owns(copy, {relation, Any}) || (symmetric && owns(id.second, {relation, Any})))) return;
    if (acyclic && (id.second == copy || contains(reachable(id.second, relation), copy))) return;
    // The pair may be left out, or the whole copy refused.
    open_if(!keeps_rules(copy, id) || (symmetric && !keeps_rules(id.second, {relation, copy})) || !suits_one_of(id));
    insert(copy, id, held);
    if (symmetric && id.second != copy) insert(id.second, {relation, copy}, held);
}

void Model::instantiate(Entity instance, Entity base) {
    require_whole();
    Entities bases = reachable(base, IsA);
    bases.insert(bases.begin(), base);
    require(!owns(base, Prefab) || !contains(reachable(instance, ChildOf), base));
    for (const Entity each : bases) {
        for (const Entity above : reachable(each, ChildOf)) open_if(above == instance || contains(bases, above));
    }
    Copies copies{{base, instance}};
    Entities parts;
    if (owns(base, Prefab)) create_descendants(base, copies, parts, owns(instance, Prefab));
    const auto is_passed_on = [&](Id id) { return is_copied(id) && !owns(id.first, {OnInstantiate, DontInherit}); };
    for (const Entity each : bases) {
        Copies counterparts = copies;
        match_descendants(each, instance, counterparts);
        for (const Id id : ids_in_order(each)) {
            if (is_passed_on(id) && !owns(id.first, {OnInstantiate, Inherit})) copy_id(each, id, counterparts);
        }
    }
    for (const Entity part : parts) {
        for (const Id id : ids_in_order(part)) {
            if (is_passed_on(id) || id.first == IsA) copy_id(part, id, copies, id.first == IsA);
        }
    }
}

void Model::clone(Entity original, bool children) {
    require_editable(original);
    Copies copies{{original, create(original, parent(original))}};
    if (parent(original)) insert(copies[original], {ChildOf, parent(original)}, {});
    Entities originals{original};
    if (children) create_descendants(original, copies, originals);
    for (const Entity each : originals) {
        for (const Id id : ids_in_order(each)) {
            if (is_copied(id)) copy_id(each, id, copies);
        }
    }
}

}  // namespace reference
