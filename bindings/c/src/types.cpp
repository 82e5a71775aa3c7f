// Defines run-time types, and describes them.
#include "handles.hpp"
#include "kith/core/detail/type_registry.hpp"
#include "type_text.hpp"

namespace kith::detail::c_api {
namespace {

// A world that C made has run-time types only, which are of no later kind.
static_assert(KITH_TYPE_BOOL == int(TypeKind::boolean) && KITH_TYPE_ENTITY == int(TypeKind::entity) &&
              KITH_TYPE_MAP == int(TypeKind::map));
static_assert(sizeof(kith_entity_field) == sizeof(Entity) && alignof(kith_entity_field) == alignof(Entity));

FieldType to_field_type(const World& world, const char* text) {
    return must(bindings::parse_type(world, required(text, "type")));
}

void check_member_count(std::size_t count) {
    if (count <= max_type_members) return;
    refuse(KITH_ERROR_LIMIT, "a type has more members than the limit of " + std::to_string(max_type_members));
}

// Lays the type out apart from the world, so that a refusal leaves nothing behind.
void check_layout(const World& world, const TypeSpec& spec, std::span<const kith_field_spec> fields, std::size_t size) {
    TypeRegistry scratch;
    const Type& type = *must(scratch.define(spec, [&](Entity entity) { return world.type(entity); }));
    const auto check_same = [&](const std::string& what, std::size_t given, std::size_t actual) {
        if (given == actual) return;
        const char* hint = "";
        if (type.has_entities()) hint = ". Hold an entity as a kith_entity_field, which is aligned to four bytes";
        if (!type.trivial()) hint = ". A type with a string or a container has no C struct: give a size of 0";
        refuse(KITH_ERROR_TYPE_MISMATCH,
               what + " is " + std::to_string(actual) + " in kith, not " + std::to_string(given) + hint);
    };
    for (std::size_t i = 0; i < fields.size(); ++i) {
        check_same("the offset of '" + spec.fields[i].name + "'", fields[i].offset, type.fields()[i].offset);
    }
    check_same("the size of the struct", size, type.size());
}

kith_entity define_at(World& world, const char* path, const TypeSpec& spec) {
    return must(world.define(required(path, "path"), spec)).entity().bits();
}

}  // namespace
}  // namespace kith::detail::c_api

using namespace kith;
using namespace kith::detail::c_api;

kith_entity_field kith_entity_to_field(kith_entity entity) {
    const Entity halves = to_entity(entity);
    return {halves.index, halves.generation};
}

kith_entity kith_entity_from_field(kith_entity_field field) { return Entity{field.index, field.generation}.bits(); }

kith_status kith_define_struct(kith_world* world, const char* path, const kith_field_spec* fields, size_t count,
                               size_t size, kith_entity* component) {
    zero(component);
    return guard([&] {
        World& edited = to_world(world);
        check_member_count(count);
        const std::span<const kith_field_spec> given = to_span(fields, count, "fields");
        TypeSpec spec;
        spec.fields.reserve(count);
        for (const kith_field_spec& field : given) {
            FieldType type = to_field_type(edited, field.type);
            spec.fields.push_back({required(field.name, "name"), std::move(type)});
        }
        if (size != 0) check_layout(edited, spec, given, size);
        output(component, define_at(edited, path, spec));
    });
}

kith_status kith_define_enum(kith_world* world, const char* path, const kith_constant_spec* constants, size_t count,
                             const char* underlying, kith_bool flags, kith_entity* component) {
    zero(component);
    return guard([&] {
        check_member_count(count);
        TypeSpec spec{.flags = flags != 0,
                      .underlying = detail::bindings::primitive_named(underlying ? underlying : "i32")};
        if (!spec.underlying) refuse(KITH_ERROR_TYPE_MISMATCH, "an enum is held in an integer type");
        spec.constants.reserve(count);
        for (const kith_constant_spec& constant : to_span(constants, count, "constants")) {
            spec.constants.push_back({required(constant.name, "name"), constant.value});
        }
        output(component, define_at(to_world(world), path, spec));
    });
}

kith_status kith_define_alias(kith_world* world, const char* path, const char* type, kith_entity* component) {
    zero(component);
    return guard([&] {
        World& edited = to_world(world);
        TypeSpec spec;
        spec.alias = to_field_type(edited, type);
        output(component, define_at(edited, path, spec));
    });
}

const kith_type* kith_type_of(const kith_world* world, kith_entity id, kith_entity target) {
    return answer([&] { return from_type(to_world(world).type(to_id(id, target))); });
}

kith_status kith_type_describe(const kith_type* type, kith_type_info* info) {
    return guard([&] {
        write_struct(info, {});
        const Type& described = to_type(type);
        write_struct(info, {.size = described.size(),
                            .alignment = described.alignment(),
                            .count = described.fields().size() + described.constants().size() + described.count(),
                            .element = from_type(described.element()),
                            .key = from_type(described.key()),
                            .entity = described.entity().bits(),
                            .kind = static_cast<std::int32_t>(described.kind()),
                            .is_plain = described.trivial()});
    });
}

kith_status kith_type_field(const kith_type* type, size_t index, const char** name, size_t* offset,
                            const kith_type** field_type) {
    zero(name, offset, field_type);
    return guard([&] {
        const std::span<const Field> fields = to_type(type).fields();
        check_index(index, fields.size(), "fields");
        output(name, fields[index].name.c_str());
        output(offset, fields[index].offset);
        output(field_type, from_type(fields[index].type));
    });
}

kith_status kith_type_constant(const kith_type* type, size_t index, const char** name, int64_t* value) {
    zero(name, value);
    return guard([&] {
        const std::span<const Constant> constants = to_type(type).constants();
        check_index(index, constants.size(), "constants");
        output(name, constants[index].name.c_str());
        output(value, constants[index].value);
    });
}
