// Reads and writes values, as bytes and as JSON.
#include "values.hpp"

#include "kith/serialization/json.hpp"

namespace kith::detail::c_api {
namespace {

std::string quoted_id(const World& world, Id id) { return "'" + world.id_text(id) + "'"; }

// Asking for what an entity lacks is common, so that failure is not thrown.
kith_status report_absent(const World& world, kith_entity entity, Id id) {
    const Entity holder = to_live(world, entity);
    if (id.is_pair()) to_live(world, id.second.bits(), "target");
    const char* reason = world.has(holder, id) ? " only inherits " : " does not have ";
    return remember(KITH_ERROR_NOT_FOUND, quoted_id(world, holder) + reason + quoted_id(world, id));
}

QueryCell read_cell(const Type& type, const void* value) {
    switch (type.kind()) {
        case TypeKind::boolean: return *static_cast<const bool*>(value);
        case TypeKind::f32: return *static_cast<const float*>(value);
        case TypeKind::f64: return *static_cast<const double*>(value);
        case TypeKind::string: return *static_cast<const std::string*>(value);
        case TypeKind::entity: return *static_cast<const Entity*>(value);
        default: break;
    }
    if (!type.is_integer() && !type.is_enum()) {
        refuse(KITH_ERROR_TYPE_MISMATCH, "a value of the kind " + std::string{kind_name(type.kind())} + " is no cell");
    }
    const std::int64_t number = type.integer(value);
    if (type.is_integer()) return type.is_signed() ? QueryCell{number} : QueryCell{static_cast<std::uint64_t>(number)};
    QueryCell cell{number};
    cell.kind = QueryCell::Kind::enumeration;
    if (const Constant* constant = type.constant(number)) cell.string = constant->name;
    return cell;
}

}  // namespace

const Type& type_with_data(const World& world, Id id) {
    if (const Type* type = world.type(id)) return *type;
    to_live(world, id.first.bits(), "id");
    refuse(KITH_ERROR_TYPE_MISMATCH, quoted_id(world, id) + " has no data");
}

void check_size(const World& world, const Type& type, std::size_t size) {
    if (size == type.size()) return;
    refuse(KITH_ERROR_TYPE_MISMATCH, "a value of " + quoted_id(world, type.entity()) + " takes " +
                                         std::to_string(type.size()) + " bytes, not " + std::to_string(size));
}

const Type& plain_type(const World& world, Id id, std::size_t size) {
    const Type& type = type_with_data(world, id);
    if (!type.trivial()) {
        refuse(KITH_ERROR_TYPE_MISMATCH,
               quoted_id(world, id.first) + " has a string or a container, so it cannot be copied as bytes: use JSON");
    }
    check_size(world, type, size);
    return type;
}

}  // namespace kith::detail::c_api

using namespace kith;
using namespace kith::detail::c_api;

kith_status kith_set(kith_world* world, kith_entity entity, kith_entity id, kith_entity target, const void* value,
                     size_t size) {
    return guard([&] {
        World& edited = to_world(world);
        plain_type(edited, to_id(id, target), size);
        must(edited.try_set_raw(to_entity(entity), to_id(id, target), required(value, "value")));
    });
}

kith_status kith_get(const kith_world* world, kith_entity entity, kith_entity id, kith_entity target, void* value,
                     size_t size) {
    return guard([&]() -> kith_status {
        const World& read = to_world(world);
        plain_type(read, to_id(id, target), size);
        const void* found = read.get_raw(to_entity(entity), to_id(id, target));
        if (!found) return report_absent(read, entity, to_id(id, target));
        std::memmove(required(value, "value"), found, size);
        return KITH_OK;
    });
}

kith_status kith_get_pointer(const kith_world* world, kith_entity entity, kith_entity id, kith_entity target,
                             size_t size, const void** value) {
    zero(value);
    return guard([&] {
        const World& read = to_world(world);
        check_size(read, type_with_data(read, to_id(id, target)), size);
        const void* found = read.get_raw(to_entity(entity), to_id(id, target));
        output(value, found);
        return found ? kith_status{KITH_OK} : report_absent(read, entity, to_id(id, target));
    });
}

kith_status kith_get_mut(kith_world* world, kith_entity entity, kith_entity id, kith_entity target, size_t size,
                         void** value) {
    zero(value);
    return guard([&] {
        World& edited = to_world(world);
        check_size(edited, type_with_data(edited, to_id(id, target)), size);
        void* found = edited.get_raw_mut(to_entity(entity), to_id(id, target));
        output(value, found);
        return found ? kith_status{KITH_OK} : report_absent(edited, entity, to_id(id, target));
    });
}

kith_status kith_set_json(kith_world* world, kith_entity entity, kith_entity id, kith_entity target, const char* json) {
    return guard(
        [&] { must(set_json(to_world(world), to_entity(entity), to_id(id, target), required(json, "json"))); });
}

kith_status kith_get_json(const kith_world* world, kith_entity entity, kith_entity id, kith_entity target,
                          char** json) {
    return guard([&]() -> kith_status {
        char*& text = owned_output(json, "json");
        const World& read = to_world(world);
        const Type& type = type_with_data(read, to_id(id, target));
        const void* found = read.get_raw(to_entity(entity), to_id(id, target));
        if (!found) return report_absent(read, entity, to_id(id, target));
        text = copy_text(value_to_json(read, type, found));
        return KITH_OK;
    });
}

kith_status kith_entity_json(const kith_world* world, kith_entity entity, char** json) {
    return guard([&] {
        char*& text = owned_output(json, "json");
        text = copy_text(must(entity_to_json(to_world(world), to_entity(entity))));
    });
}

kith_status kith_value_json(const kith_world* world, const kith_type* type, const void* value, char** json) {
    return guard([&] {
        char*& text = owned_output(json, "json");
        text = copy_text(value_to_json(to_world(world), to_type(type), required(value, "value")));
    });
}

kith_status kith_value_cell(const kith_type* type, const void* value, kith_cell* cell) {
    zero(cell);
    return guard([&] { output(cell, from_cell(read_cell(to_type(type), required(value, "value")))); });
}
