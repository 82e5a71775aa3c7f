// Lists of entities in the order that people expect.
#include "kith/console/detail/browse.hpp"

#include <algorithm>

#include "kith/serialization/json.hpp"

namespace kith::detail {

void sort_by_name(const World& world, std::vector<Entity>& entities) {
    struct Key {
        std::uint64_t label;  // 0 if it has a name
        std::string_view name;
        Entity entity;
    };
    std::vector<Key> keys;
    keys.reserve(entities.size());
    for (const Entity entity : entities) {
        const std::string_view name = world.name(entity);
        keys.push_back({name.empty() ? world.label(entity) : 0, name, entity});
    }
    std::sort(keys.begin(), keys.end(), [](const Key& a, const Key& b) {
        if (a.label != b.label) return a.label < b.label;
        return a.name != b.name ? a.name < b.name : a.entity < b.entity;
    });
    for (std::size_t i = 0; i < keys.size(); ++i) entities[i] = keys[i].entity;
}

std::vector<Entity> roots(const World& world, std::size_t most_sorted) {
    std::vector<Entity> entities = world.entities();
    std::erase_if(entities, [&](Entity entity) { return static_cast<bool>(world.parent(entity)); });
    if (entities.size() <= most_sorted) sort_by_name(world, entities);
    return entities;
}

std::vector<Entity> listed_sources(const World& world, Entity target, Entity relation, std::size_t most_sorted) {
    std::vector<Entity> sources = world.sources(target, relation).to_vector();
    std::erase_if(sources, is_builtin);
    if (!world.owns(target, Ordered) && sources.size() <= most_sorted) sort_by_name(world, sources);
    return sources;
}

std::string short_name(const World& world, Entity entity) {
    const std::string_view name = world.name(entity);
    return name.empty() ? '#' + std::to_string(world.label(entity)) : std::string{name};
}

std::string fields_text(const World& world, Entity entity) {
    const Type* type = world.type(entity);
    if (!type) return {};
    return join(type->fields(), ", ", [&](const Field& field) {
        const Entity named = field.type->entity();
        return field.name + ": " + (named ? world.path(named) : std::string{kind_name(field.type->kind())});
    });
}

std::vector<std::pair<std::string, std::size_t>> named_counts(const World& world) {
    const WorldStats stats = world.stats();
    return {{"entities", stats.entities},
            {"named", stats.named_entities},
            {"relations", stats.relations},
            {"pairs", stats.pairs},
            {"tables", stats.tables}};
}

std::string counts_json(const World& world) {
    const auto member = [](const auto& count) { return json_string(count.first) + ':' + std::to_string(count.second); };
    return '{' + join(named_counts(world), ",", member) + '}';
}

std::string json_paths(const World& world, const std::vector<Entity>& entities) {
    return json_array(entities, [&](Entity entity) { return json_string(world.path(entity)); });
}

}  // namespace kith::detail
