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

std::string type_text(const World& world, const Type& type) {
    const auto part = [&](const Type& inner) {
        return inner.entity() ? world.path(inner.entity()) : type_text(world, inner);
    };
    switch (type.kind()) {
        case TypeKind::structure:
            return join(type.fields(), ", ", [&](const Field& field) { return field.name + ": " + part(*field.type); });
        case TypeKind::enumeration:
        case TypeKind::flags:
            return join(type.constants(), " | ", [](const Constant& constant) { return constant.name; });
        case TypeKind::array: return part(*type.element()) + '[' + std::to_string(type.count()) + ']';
        case TypeKind::list:
        case TypeKind::optional: return std::string{kind_name(type.kind())} + '<' + part(*type.element()) + '>';
        case TypeKind::map: return "map<" + part(*type.key()) + ", " + part(*type.element()) + '>';
        case TypeKind::codec: return part(*type.element());
        default: return std::string{kind_name(type.kind())};
    }
}

std::vector<std::string> hidden_builtins(const World& world) {
    std::vector<std::string> names;
    for (Entity builtin = ChildOf; is_builtin(builtin); ++builtin.index) {
        if (world.child({}, world.name(builtin))) names.emplace_back(world.name(builtin));
    }
    return names;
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
