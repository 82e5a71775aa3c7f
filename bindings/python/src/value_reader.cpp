// Copies values out of a world.
#include "kith/core/type.hpp"
#include "values.hpp"

namespace kith::python {
namespace {

nb::object integer_to_python(const Type& type, std::int64_t number) {
    const bool is_signed = (type.is_enum() ? *type.element() : type).is_signed();
    return is_signed ? nb::int_{number} : nb::int_{static_cast<std::uint64_t>(number)};
}

// The names of the flags that are set, and then a number for any other bits.
nb::object flags_to_python(const Type& type, std::int64_t bits) {
    nb::list names;
    std::int64_t unnamed = bits;
    for (const Constant& flag : type.constants()) {
        if ((bits & flag.value) != flag.value || (unnamed & flag.value) == 0) continue;
        names.append(to_str(flag.name));
        unnamed &= ~flag.value;
    }
    if (unnamed != 0) names.append(integer_to_python(type, unnamed));
    return names;
}

nb::object enum_to_python(const Type& type, std::int64_t number) {
    if (type.kind() == TypeKind::flags) return flags_to_python(type, number);
    const Constant* constant = type.constant(number);
    return constant ? to_str(constant->name) : integer_to_python(type, number);
}

nb::object scalar_to_python(const Session& session, const Type& type, const void* value) {
    switch (type.kind()) {
        case TypeKind::boolean: return nb::bool_{*static_cast<const bool*>(value)};
        case TypeKind::f32: return nb::float_{static_cast<double>(*static_cast<const float*>(value))};
        case TypeKind::f64: return nb::float_{*static_cast<const double*>(value)};
        case TypeKind::string: return to_str(*static_cast<const std::string*>(value));
        case TypeKind::entity: return to_python(session, *static_cast<const Entity*>(value));
        case TypeKind::enumeration:
        case TypeKind::flags: return enum_to_python(type, type.integer(value));
        default: return integer_to_python(type, type.integer(value));
    }
}

nb::object struct_to_python(const Session& session, const Type& type, const void* value) {
    nb::dict fields;
    for (const Field& field : type.fields()) {
        fields[to_str(field.name)] = to_python(session, *field.type, detail::at_offset(value, field.offset));
    }
    return fields;
}

// A key that Python cannot hash makes it a list of tuples.
nb::object map_to_python(const Session& session, const Type& type, const void* value) {
    nb::list entries;
    type.each(value, [&](const void* key, const void* element) {
        entries.append(
            nb::make_tuple(to_python(session, *type.key(), key), to_python(session, *type.element(), element)));
    });
    if (type.key()->kind() > TypeKind::enumeration) return entries;
    return nb::handle{reinterpret_cast<PyObject*>(&PyDict_Type)}(entries);
}

nb::object elements_to_python(const Session& session, const Type& type, const void* value) {
    nb::list elements;
    type.each(value, [&](const void* /*key*/, const void* element) {
        elements.append(to_python(session, *type.element(), element));
    });
    if (type.kind() != TypeKind::optional) return elements;
    return elements.empty() ? nb::none() : nb::object{elements[0]};
}

}  // namespace

// Python's worlds have no C++ types, and so no codec and nothing opaque.
nb::object to_python(const Session& session, const Type& type, const void* value) {
    if (type.kind() <= TypeKind::flags) return scalar_to_python(session, type, value);
    if (type.kind() == TypeKind::structure) return struct_to_python(session, type, value);
    return type.kind() == TypeKind::map ? map_to_python(session, type, value)
                                        : elements_to_python(session, type, value);
}

nb::object to_python(const Session& session, const QueryCell& cell) {
    switch (cell.kind) {
        case QueryCell::Kind::null: break;
        case QueryCell::Kind::boolean: return nb::bool_{cell.boolean};
        case QueryCell::Kind::signed_integer: return nb::int_{cell.signed_integer};
        case QueryCell::Kind::unsigned_integer: return nb::int_{cell.unsigned_integer};
        case QueryCell::Kind::real: return nb::float_{cell.real};
        case QueryCell::Kind::string: return to_str(cell.string);
        case QueryCell::Kind::enumeration: return enum_to_python(*cell.type, cell.signed_integer);
        case QueryCell::Kind::entity: return to_python(session, cell.entity);
    }
    return nb::none();
}

}  // namespace kith::python
