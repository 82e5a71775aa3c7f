// The model's loads and transfers. They restore state: nothing is instantiated, and `With` adds nothing.
#include "reference/model.hpp"

namespace reference {

using namespace kith;

// ---- Loading ----

// Adds the other end of each symmetric pair, and refuses two targets of an exclusive relation.
void Model::complete(std::vector<Fact>& facts) const {
    for (const auto& [entity, id, value] : std::vector{facts}) {
        const bool mirrored = id.is_pair() && owns(id.first, Symmetric) && id.second != entity;
        if (mirrored) facts.push_back({id.second, {id.first, entity}, value});
    }
    std::set<std::pair<Entity, Entity>> taken;
    for (const auto& [entity, id, value] : facts) {
        if (id.is_pair() && owns(id.first, Exclusive)) require(taken.emplace(entity, id.first).second);
    }
}

void Model::load(std::vector<Fact> facts) {
    const Entity made = create();
    for (Fact& fact : facts) {
        for (Entity* entity : {&fact.entity, &fact.id.second, &fact.value.at}) {
            if (*entity == newcomer) *entity = made;
        }
    }
    complete(facts);
    // Traits come first, so that only the world's own use of an id fixes them.
    std::ranges::stable_partition(facts, [](const Fact& fact) { return is_trait(fact.id.first); });
    for (const auto& [entity, id, value] : facts) {
        if (owns(entity, id)) {
            contents[entity].ids[id] = {value};
            if (node(id.first).is_component) heard.push_back({Trigger::set, entity, id});
        } else {
            require_allowed(entity, id);
            insert(entity, id, {value});
        }
    }
}

// ---- Transferring ----

// The root and its descendants, parents first. The model leaves open what becomes of ids and their traits.
Entities Model::movable_subtree(Entity root) const {
    require_editable(root);
    Entities subtree{root};
    for (std::size_t i = 0; i < subtree.size(); ++i) {
        for (const Entity child : sources(subtree[i], ChildOf)) subtree.push_back(child);
    }
    for (const Entity entity : subtree) {
        const bool is_named_by_trait = !sources(entity, With).empty() || !sources(entity, OneOf).empty();
        open_if(node(entity).is_component || in_use(entity) || is_named_by_trait);
        for (const auto& [id, held] : node(entity).ids) open_if(is_trait(id.first) || owns(id.first, Transient));
    }
    for (const Entity entity : subtree) {
        for (const auto& [id, held] : node(entity).ids) {
            open_if(contains(cpp_types_, id.first) && !has_path(id.first));
            require(has_path(id.first));
        }
    }
    return subtree;
}

void Model::transfer_out(Entity root) {
    require(!in_transaction);  // what has left could not be brought back
    const Entities subtree = movable_subtree(root);
    // The root lands at the top of the other world, where a namesake may have to be declared.
    for (const auto& [entity, held] : contents) {
        open_if(entity != root && !parent(entity) && !held.name.empty() && held.name == node(root).name);
    }
    for (const auto& [entity, held] : Contents{contents}) {
        for (const auto& entry : held.ids) {
            if (contains(subtree, entity) || contains(subtree, entry.first.second)) erase(entity, entry.first);
        }
    }
    for (const Entity entity : subtree) contents.erase(entity);
    std::erase_if(heard, [&](const Heard& event) { return contains(subtree, event.entity); });
}

void Model::transfer_in(Entity root, Entity new_parent) {
    if (new_parent) require_editable(new_parent);
    const Entities subtree = movable_subtree(root);
    const Model source = *this;
    Copies copies;
    for (const Entity entity : subtree) {
        const Entity home = entity == root ? new_parent : copies[parent(entity)];
        const Entity copy = copies[entity] = create(entity, home);
        contents[copy].name = node(entity).name;
        if (home) insert(copy, {ChildOf, home}, {});
    }
    const auto here = [&](Entity entity) {
        if (copies.contains(entity)) return copies.at(entity);
        return source.has_path(entity) ? entity : Entity{};
    };
    // The worlds cannot tell that their traits agree if one of those names an entity without a path.
    const auto has_unmatched_trait = [&](Entity id) {
        const auto lacks_path = [&](Entity named) { return !source.has_path(named); };
        return std::ranges::any_of(targets(id, With), lacks_path) ||
               std::ranges::any_of(targets(id, OneOf), lacks_path);
    };
    for (const Entity entity : subtree) {
        for (const auto& [id, held] : source.node(entity).ids) {
            open_if(has_unmatched_trait(id.first) || has_unmatched_trait(id.second));
            if (id.first == ChildOf || (id.is_pair() && !here(id.second))) continue;
            const Id arriving = kith::detail::id_of(id.first, here(id.second));
            const Held moved{{held.value.number, here(held.value.at)}, held.on};
            open_if(!suits_one_of(arriving));
            insert(copies[entity], arriving, moved);
            if (!id.is_pair() || !owns(id.first, Symmetric) || copies.contains(id.second)) continue;
            require(!owns(id.first, Exclusive));  // the original is its partner
            insert(id.second, {id.first, copies[entity]}, moved);
        }
    }
}

}  // namespace reference
