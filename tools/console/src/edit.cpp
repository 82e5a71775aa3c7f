// Edits written as text.
#include "kith/console/edit.hpp"

#include "kith/console/detail/arguments.hpp"
#include "kith/serialization/json.hpp"

namespace kith {
namespace {

using detail::Arguments;

Result<EditScope> create(World& world, Arguments& arguments) {
    const auto path = arguments.path();
    if (!path) return path.error();
    KITH_TRY(arguments.end());
    KITH_TRY(world.try_entity(*path));
    return EditScope::schema;
}

Result<EditScope> destroy(World& world, Arguments& arguments) {
    const auto entity = arguments.entity(world);
    if (!entity) return entity.error();
    KITH_TRY(arguments.end());
    KITH_TRY(world.try_destroy(*entity));
    return EditScope::schema;
}

Result<EditScope> rename_entity(World& world, Arguments& arguments) {
    const auto entity = arguments.entity(world);
    if (!entity) return entity.error();
    const auto name = arguments.name();
    if (!name) return name.error();
    KITH_TRY(arguments.end());
    KITH_TRY(world.try_set_name(*entity, *name));
    return EditScope::schema;
}

// Whether an edit of the id may add or remove a built-in one, and so change a path, a trait or a base. A wildcard
// counts as built in, and an id with a `With` pair may bring one along.
bool may_be_builtin(const World& world, Id id) { return is_builtin(id.first) || world.has(id.first, {With, Any}); }

Result<> write_value(World& world, Entity entity, Id id, Arguments& arguments) {
    const std::string_view json = arguments.rest();
    if (json.empty()) return arguments.here({ErrorCode::syntax, R"(expected a value in JSON, such as {"x": 1})"});
    const auto written = set_json(world, entity, id, json);
    return written ? written : arguments.here(written.error());
}

Result<EditScope> change(World& world, std::string_view verb, Arguments& arguments) {
    const auto entity = arguments.entity(world);
    if (!entity) return entity.error();
    const auto id = arguments.id(world);
    if (!id) return id.error();
    if (verb != "remove" && (id->first == Any || id->second == Any)) {
        return arguments.here({ErrorCode::syntax, "only 'remove' takes * in a pair"});
    }
    const bool builtin = may_be_builtin(world, *id);
    if (verb == "set") {
        KITH_TRY(write_value(world, *entity, *id, arguments));
    } else {
        KITH_TRY(arguments.end());
        KITH_TRY(verb == "add" ? world.try_add(*entity, *id) : world.try_remove(*entity, *id));
    }
    // A lingering entity dies with its last `Cleanup` component.
    return builtin || !world.alive(*entity) ? EditScope::schema : EditScope::data;
}

Result<EditScope> toggle(World& world, Arguments& arguments) {
    const auto entity = arguments.entity(world);
    if (!entity) return entity.error();
    const auto id = arguments.entity(world);
    if (!id) return id.error();
    const std::string_view state = arguments.word();
    if (state != "on" && state != "off") return arguments.here({ErrorCode::syntax, "expected on or off"});
    KITH_TRY(arguments.end());
    KITH_TRY(world.try_toggle(*entity, *id, state == "on"));
    return EditScope::data;
}

}  // namespace

Result<EditScope> apply_edit(World& world, std::string_view command) {
    Arguments arguments{command};
    const std::string_view verb = arguments.word();
    if (verb == "new") return create(world, arguments);
    if (verb == "delete") return destroy(world, arguments);
    if (verb == "rename") return rename_entity(world, arguments);
    if (verb == "toggle") return toggle(world, arguments);
    if (verb == "add" || verb == "remove" || verb == "set") return change(world, verb, arguments);
    return arguments.here({ErrorCode::syntax, "expected new, add, remove, set, toggle, rename or delete"});
}

}  // namespace kith
