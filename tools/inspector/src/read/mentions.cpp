// How replies name entities and show values.
#include "read/mentions.hpp"

#include <algorithm>

#include "json/value_writer.hpp"
#include "kith/console/detail/browse.hpp"
#include "kith/query/detail/spelling.hpp"
#include "kith/relations/detail/state.hpp"
#include "kith/serialization/load.hpp"

namespace kith::inspector {
namespace {

constexpr std::size_t longest_path = 1024;

std::string label_text(const World& world, Entity entity) { return '#' + std::to_string(world.label(entity)); }

// A tag or a relation is known only by its use, or by its traits.
Kind kind_by_use(const World& world, Entity entity) {
    const detail::State& state = detail::state_of(world);
    const detail::IdRecord* record = state.storage().id(entity.index);
    if (!record) return state.registration(entity) ? Kind::tag : Kind::entity;
    const Type* type = record->layout.type;
    if (type && type->is_enum()) return Kind::enumeration;
    if (record->relation && record->relation->size() != 0) return Kind::relation;
    if (type) return Kind::component;
    for (const Entity trait : {Exclusive, Symmetric, Transitive, Acyclic, Traversable, Relationship}) {
        if (world.owns(entity, trait)) return Kind::relation;
    }
    const bool is_tag = record->traits != 0 || state.registration(entity) || state.storage().in_use(entity.index);
    return is_tag ? Kind::tag : Kind::entity;
}

// It judges by the first children of the first levels, so that it costs the same for any tree.
bool is_scope(const World& world, Entity entity, int levels) {
    constexpr std::size_t most_judged = 8;
    const Related children = world.children(entity);
    if (levels == 0 || children.empty()) return false;
    if (!detail::state_of(world).storage().table_of(entity.index).columns().empty()) return false;
    std::size_t judged = 0;
    for (const Entity child : children) {
        if (kind_by_use(world, child) == Kind::entity && !is_scope(world, child, levels - 1)) return false;
        if (++judged == most_judged) break;
    }
    return true;
}

bool take_parts(const Type& type, const void* value, std::size_t& room, std::size_t depth) {
    constexpr std::size_t bytes_per_part = 64;
    const bool has_elements = type.is_container() || type.kind() == TypeKind::array;
    std::size_t parts = 1 + (has_elements ? type.length(value) : 0);
    if (type.kind() == TypeKind::string) parts += static_cast<const std::string*>(value)->size() / bytes_per_part;
    if (parts > room) return false;
    room -= parts;
    if (depth == max_json_depth) return true;  // the writer goes no deeper
    bool fits = true;
    for (const Field& field : type.fields()) {
        fits = fits && take_parts(*field.type, detail::at_offset(value, field.offset), room, depth + 1);
    }
    if (!has_elements || type.element()->kind() < TypeKind::string) return fits;
    type.each(value, [&](const void* /*key*/, const void* element) {
        fits = fits && take_parts(*type.element(), element, room, depth + 1);
    });
    return fits;
}

}  // namespace

std::string short_path(const World& world, Entity entity) {
    std::size_t bytes = 0;
    for (Entity at = entity; bytes <= longest_path && !world.name(at).empty(); at = world.parent(at)) {
        bytes += world.name(at).size() + 1;
    }
    if (bytes <= longest_path) return world.path(entity);
    if (world.name(entity).size() >= longest_path) return label_text(world, entity);
    std::string path = label_text(world, world.parent(entity)) + '.';
    detail::append_escaped(path, world.name(entity));
    return path;
}

std::string spelt_path(const World& world, Entity entity) {
    return detail::syntax::spelling_of_path(short_path(world, entity));
}

void write_mention(ReplyWriter& out, const World& world, Entity entity) {
    out.text("path", short_path(world, entity));
    out.text("name", detail::short_name(world, entity));
}

Kind kind_of(const World& world, Entity entity) {
    constexpr int deepest_scope = 4;
    if (is_builtin(entity)) return Kind::builtin;
    if (world.owns(entity, Prefab)) return Kind::prefab;
    if (const Kind used_as = kind_by_use(world, entity); used_as != Kind::entity) return used_as;
    if (world.owns(entity, Disabled)) return Kind::disabled;
    return is_scope(world, entity, deepest_scope) ? Kind::scope : Kind::entity;
}

void write_kind(ReplyWriter& out, const World& world, Entity entity) {
    constexpr std::string_view names[] = {"",         "prefab", "disabled", "component", "enum",
                                          "relation", "tag",    "built-in", "scope"};
    const Kind kind = kind_of(world, entity);
    if (kind != Kind::entity) out.text("kind", names[static_cast<std::size_t>(kind)]);
}

Uses uses_of(const World& world, Entity id) {
    const detail::Storage& storage = detail::state_of(world).storage();
    const detail::IdRecord* record = storage.id(id.index);
    if (!record) return {};
    Uses uses{record->sparse ? record->sparse->size() : 0, record->relation ? record->relation->size() : 0};
    for (const detail::TableId table : record->tables()) uses.holders += storage.tables[table]->size();
    return uses;
}

std::size_t subtree_size(const World& world, Entity root, std::size_t most) {
    std::vector<Entity> found{root};
    for (std::size_t next = 0; next < found.size(); ++next) {  // NOLINT(modernize-loop-convert): it grows
        const Related children = world.children(found[next]);
        if (found.size() + children.size() > most) return found.size() + children.size();
        found.insert(found.end(), children.begin(), children.end());
    }
    return found.size();
}

bool take_room(const Type& type, const void* value, std::size_t& room) {
    std::size_t left = room;
    if (!take_parts(type, value, left, 0)) return false;
    room = left;
    return true;
}

void write_value(detail::files::JsonWriter& out, const World& world, const Type& type, const void* value) {
    std::string path;
    const auto path_of = [&](Entity entity) -> std::string_view { return path = short_path(world, entity); };
    detail::files::ValueWriter{out, path_of}.write(type, value);
}

}  // namespace kith::inspector
