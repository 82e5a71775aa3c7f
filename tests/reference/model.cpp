#include "reference/model.hpp"

#include <algorithm>

namespace reference {
namespace {

using namespace kith;

bool fits(Id id, Id pattern) {
    return id.is_pair() == pattern.is_pair() && (pattern.first == Any || pattern.first == id.first) &&
           (pattern.second == Any || pattern.second == id.second);
}

bool may_change_in_use(Entity trait) {
    return contains({OnDelete, OnDeleteTarget, Final, Inheritable, Transient}, trait);
}

void unlist(std::map<Entity, Entities>& lists, Entity relation, Entity end) {
    std::erase(lists[relation], end);
    if (lists[relation].empty()) lists.erase(relation);
}

Node with_ids(const std::vector<Id>& ids) {
    Node node;
    for (const Id id : ids) node.ids[id] = {};
    return node;
}

}  // namespace

// ---- Reading ----

bool Model::owns(Entity entity, Id pattern) const {
    const auto& ids = node(entity).ids;
    if (pattern.first != Any && pattern.second != Any) return ids.contains(pattern);
    return !matching(entity, pattern).empty();
}

bool Model::alive(Entity entity) const { return contents.contains(entity) || (is_builtin(entity) && entity != Any); }

const Node& Model::node(Entity entity) const {
    static const Node nothing;
    static const Id not_inherited{OnInstantiate, DontInherit};
    static const Contents builtins{
        {ChildOf, with_ids({Exclusive, Traversable, Relationship, {OnDeleteTarget, Delete}, not_inherited})},
        {IsA, with_ids({Traversable, Transitive, Reflexive, Relationship, not_inherited})},
        {Prefab, with_ids({not_inherited})},
        {OnDelete, with_ids({Exclusive})},
        {OnDeleteTarget, with_ids({Exclusive})},
        {OnInstantiate, with_ids({Exclusive})}};
    const Contents& home = is_builtin(entity) ? builtins : contents;
    const auto found = home.find(entity);
    return found == home.end() ? nothing : found->second;
}

std::vector<Id> Model::matching(Entity entity, Id pattern) const {
    std::vector<Id> ids;
    for (const auto& [id, held] : node(entity).ids) {
        if (fits(id, pattern)) ids.push_back(id);
    }
    return ids;
}

Entities Model::owners(Id pattern) const {
    Entities found;
    for (const auto& entry : contents) {
        if (owns(entry.first, pattern)) found.push_back(entry.first);
    }
    return found;
}

Entities Model::targets(Entity entity, Entity relation) const {
    const auto& all = node(entity).targets;
    return all.contains(relation) ? all.at(relation) : Entities{};
}

Entities Model::sources(Entity entity, Entity relation) const {
    const auto& all = node(entity).sources;
    return all.contains(relation) ? all.at(relation) : Entities{};
}

Entities Model::reachable(Entity entity, Entity relation) const {
    Entities found = targets(entity, relation);
    for (std::size_t i = 0; i < found.size(); ++i) {
        for (const Entity next : targets(found[i], relation)) {
            if (!contains(found, next)) found.push_back(next);
        }
    }
    return found;
}

Entity Model::parent(Entity entity) const {
    const Entities parents = targets(entity, ChildOf);
    return parents.empty() ? Entity{} : parents[0];
}

bool Model::has_path(Entity entity) const {
    if (is_builtin(entity)) return true;
    return !node(entity).name.empty() && (!parent(entity) || has_path(parent(entity)));
}

// ---- Refusing ----

void Model::require_editable(Entity entity) const { require(contents.contains(entity) && !owns(entity, Destroyed)); }

void Model::require_allowed(Entity entity, Id id) const {
    require_editable(entity);
    require(alive(id.first) && !owns(id.first, Destroyed));
    require(!is_trait(id.first) || may_change_in_use(id.first) || !in_use(entity));
    require(keeps_rules(entity, id));
    if (id.is_pair()) require(alive(id.second) && !owns(id.second, Destroyed));
}

bool Model::keeps_rules(Entity entity, Id id) const {
    if (owns(id.first, Target) || (owns(id.first, Singleton) && entity != id.first)) return false;
    if (id == Id{Relationship}) {
        const auto is_owned = [&](Entity trait) { return owns(entity, trait); };
        return std::ranges::none_of(Entities{Target, Shared, CanToggle, Cleanup}, is_owned);
    }
    if (!id.is_pair()) return !owns(id.first, Relationship);
    if (id.first == IsA) return !owns(id.second, Final);
    return is_builtin(id.first) || !owns(id.second, Relationship);
}

// Unlike the other rules this holds only when a pair is added, as the target may move afterwards.
bool Model::suits_one_of(Id pair) const {
    if (!pair.is_pair()) return true;
    if (owns(pair.first, OneOf) && parent(pair.second) != pair.first) return false;
    return std::ranges::all_of(targets(pair.first, OneOf), [&](Entity home) { return parent(pair.second) == home; });
}

void Model::require_alive(Id pattern) const {
    require(pattern.first == Any || alive(pattern.first));
    require(!pattern.is_pair() || pattern.second == Any || alive(pattern.second));
}

bool Model::is_whole() const {
    std::set<std::pair<Entity, std::string>> names;
    for (const auto& [entity, held] : contents) {
        if (!held.name.empty() && !names.emplace(parent(entity), held.name).second) return false;
        for (const auto& entry : held.ids) {
            if (!keeps_rules(entity, entry.first)) return false;
        }
        for (const auto& [relation, related] : held.sources) {
            const bool acyclic = owns(relation, Acyclic) || owns(relation, Traversable);
            if (acyclic && contains(reachable(entity, relation), entity)) return false;
        }
    }
    return true;
}

// ---- Editing ----

Model::Verdict Model::apply(const Edit& edit, const Handles& handles) {
    const Contents before = contents;
    handles_ = &handles;
    heard.clear();
    try {
        run(edit);
        require_whole();
    } catch (const Stop& stop) {
        contents = before;
        heard.clear();
        return stop.verdict;
    }
    report_arrivals();
    bury_cleaned_up();
    return Verdict::accepted;
}

void Model::run(const Edit& edit) {
    const auto& [kind, entity, id, value, flag, name, entities, facts] = edit;
    switch (kind) {
        case Edit::spawn: create(); break;
        case Edit::add: put(entity, id); break;
        case Edit::set: put(entity, id, value); break;
        case Edit::remove: remove({entity}, id); break;
        case Edit::toggle:
            require(owns(entity, id) && owns(id.first, CanToggle));
            contents[entity].ids[id].on = flag;
            break;
        case Edit::rename:
            require_editable(entity);
            contents[entity].name = name;
            break;
        case Edit::destroy: destroy({entity}); break;
        case Edit::spawn_with: put(create(), id); break;
        case Edit::register_type:
        case Edit::define: {
            const Entity type = create();
            contents[type] = {.name = name, .is_component = true};
            if (kind == Edit::register_type) cpp_types_.push_back(type);
            break;
        }
        case Edit::set_order: set_order(entity, id.first, entities); break;
        case Edit::clone: clone(entity, flag); break;
        case Edit::destroy_all:
            require_alive(id);
            destroy(owners(id));
            break;
        case Edit::remove_all: remove(owners(id), id); break;
        case Edit::relate_all: relate_all(entities, id); break;
        case Edit::load: load(facts); break;
        case Edit::transfer_out: transfer_out(entity); break;
        case Edit::transfer_in: transfer_in(entity, id.first); break;
    }
}

Entity Model::create(Entity original, Entity parent) {
    return contents.try_emplace((*handles_)(original, parent)).first->first;
}

void Model::put(Entity entity, Id id, std::optional<Value> value) {
    const bool mirrored = id.is_pair() && owns(id.first, Symmetric) && id.second != entity;
    if (node(entity).ids.contains(id)) {
        if (!value) return;
        const auto write = [&](Entity holder, Id held) {
            contents[holder].ids[held].value = *value;
            heard.push_back({Trigger::set, holder, held});
        };
        write(entity, id);
        if (mirrored) write(id.second, {id.first, entity});
        return;
    }
    gain(entity, id, value.value_or(Value{}));
    for (const Entity companion : reachable(id.first, With))
        gain(entity, kith::detail::id_of(companion, id.second), {});
    if (id.first == IsA) instantiate(entity, id.second);
}

void Model::gain(Entity entity, Id id, Value value) {
    if (node(entity).ids.contains(id)) return;
    require_allowed(entity, id);
    require(suits_one_of(id));
    insert(entity, id, {value});
    if (id.is_pair() && owns(id.first, Symmetric)) gain(id.second, {id.first, entity}, value);
}

void Model::relate_all(const Entities& sources, Id pair) {
    require_alive(pair);
    for (const Entity source : sources) put(source, pair);
    const auto takes_one_source = [&](const Heard& event) {
        return owns(event.id.first, Symmetric) && owns(event.id.first, Exclusive);
    };
    require(std::set(sources.begin(), sources.end()).size() == 1 || pair.first == IsA ||
            std::ranges::none_of(heard, takes_one_source));
}

void Model::insert(Entity entity, Id id, Held held) {
    if (id.is_pair() && owns(id.first, Exclusive)) {
        for (const Id old : matching(entity, {id.first, Any})) erase(entity, old);
    }
    contents[entity].ids[id] = held;
    if (id.is_pair()) contents[entity].targets[id.first].push_back(id.second);
    if (contents.contains(id.second)) contents[id.second].sources[id.first].push_back(entity);
    heard.push_back({Trigger::add, entity, id});
    if (node(id.first).is_component) heard.push_back({Trigger::set, entity, id});
}

void Model::erase(Entity entity, Id id) {
    auto& ids = contents[entity].ids;
    if (!ids.contains(id)) return;
    heard.push_back({Trigger::remove, entity, id, ids[id].value});
    ids.erase(id);
    if (id.is_pair()) unlist(contents[entity].targets, id.first, id.second);
    if (!contents.contains(id.second)) return;
    unlist(contents[id.second].sources, id.first, entity);
    if (owns(id.first, Symmetric)) erase(id.second, {id.first, entity});
}

void Model::remove(const Entities& entities, Id pattern) {
    require_alive(pattern);
    for (const Entity entity : entities) {
        require(contents.contains(entity));
        for (const Id id : matching(entity, pattern)) {
            require(!is_trait(id.first) || may_change_in_use(id.first) || !in_use(entity));
        }
    }
    for (const Entity entity : entities) {
        for (const Id id : matching(entity, pattern)) erase(entity, id);
    }
}

void Model::set_order(Entity target, Entity relation, const Entities& order) {
    require_editable(target);
    require(alive(relation) && std::ranges::is_permutation(order, sources(target, relation)));
    put(target, Ordered);
    if (!order.empty()) contents[target].sources[relation] = order;
}

// Observers of additions read values as they are when the whole edit is done.
void Model::report_arrivals() {
    for (Heard& event : heard) {
        if (event.trigger != Trigger::remove && owns(event.entity, event.id)) {
            event.value = node(event.entity).ids.at(event.id).value;
        }
    }
}

// ---- Deleting ----

void Model::destroy(const Entities& roots) {
    for (const Entity root : roots) require(contents.contains(root));
    Entities doomed = roots;
    std::erase_if(doomed, [&](Entity root) { return owns(root, Destroyed); });
    std::vector<std::pair<Entity, Id>> uses;
    for (std::size_t i = 0; i < doomed.size(); ++i) {
        require(!contains(cpp_types_, doomed[i]));
        for (const auto& [user, held] : contents) {
            for (const auto& [id, value] : held.ids) {
                const bool as_id = id.first == doomed[i], as_target = id.second == doomed[i];
                const auto policy_is = [&, first = id.first](Entity policy) {
                    return (as_id && owns(first, {OnDelete, policy})) ||
                           (as_target && owns(first, {OnDeleteTarget, policy}));
                };
                require(!policy_is(Panic));
                if (policy_is(Delete) && !contains(doomed, user)) doomed.push_back(user);
                if (as_id || as_target) uses.emplace_back(user, id);
            }
        }
    }
    for (const Entity entity : doomed) {
        for (const auto& [id, held] : node(entity).ids) {
            if (id != Id{Destroyed} && (id.is_pair() || !owns(id.first, Cleanup))) uses.emplace_back(entity, id);
        }
    }
    for (const auto& [user, id] : uses) erase(user, id);
    for (const Entity entity : doomed) {
        contents[entity].name.clear();
        contents[entity].is_component = false;
        if (node(entity).ids.empty()) {
            contents.erase(entity);
        } else if (!owns(entity, Destroyed)) {
            insert(entity, Destroyed, {});
        }
    }
}

void Model::bury_cleaned_up() {
    for (const Entity entity : owners(Destroyed)) {
        if (node(entity).ids.size() > 1) continue;
        erase(entity, Destroyed);
        contents.erase(entity);
    }
}

}  // namespace reference
