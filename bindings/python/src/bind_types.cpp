// Defines run-time types. The type of a field is text.
#include "bind.hpp"
#include "handles.hpp"
#include "kith/serialization/json.hpp"
#include "type_text.hpp"

namespace kith::python {
namespace types {
namespace {

using detail::bindings::primitive_named;

FieldType parse(const World& world, std::string_view text) { return take(detail::bindings::parse_type(world, text)); }

nb::object define(Session& session, nb::handle path, const TypeSpec& spec) {
    return to_python(session, take(session.world.define(text_of(path, "a path"), spec)).entity());
}

nb::object define_struct(Session& session, nb::handle path, const nb::dict& fields) {
    const Turn turn{session, Use::edit};
    TypeSpec spec;
    spec.fields.reserve(fields.size());
    for (const auto [name, type] : fields) {
        spec.fields.push_back({std::string{text_of(name, "a name")}, parse(session.world, text_of(type, "a type"))});
    }
    return define(session, path, spec);
}

nb::object define_alias(Session& session, nb::handle path, std::string_view type) {
    const Turn turn{session, Use::edit};
    return define(session, path, {.alias = parse(session.world, type)});
}

nb::object define_enum(Session& session, nb::handle path, const nb::dict& constants, bool flags,
                       std::string_view integer) {
    const Turn turn{session, Use::edit};
    const Primitive underlying = primitive_named(integer).value_or(Primitive::string);  // which `define` refuses
    TypeSpec spec{.flags = flags, .underlying = underlying};
    spec.constants.reserve(constants.size());
    for (const auto [key, number] : constants) {
        const std::string name{text_of(key, "a name")};
        std::int64_t value = 0;
        std::uint64_t large = 0;
        if (underlying == Primitive::u64 ? !nb::try_cast(number, large) : !nb::try_cast(number, value)) {
            refuse(ErrorCode::type_mismatch, "the constant '" + name + "' does not fit " + std::string{integer});
        }
        spec.constants.push_back({name, value | static_cast<std::int64_t>(large)});
    }
    return define(session, path, spec);
}

nb::object definition(Session& session, nb::handle entity) {
    const Turn turn{session, Use::read};
    const Type* type = session.world.type(entity_of(session, entity));
    return to_str(type ? type_to_json(session.world, *type) : "null");
}

}  // namespace
}  // namespace types

void bind_types(nb::module_& core) {
    bind(core, "define_struct", &types::define_struct);
    bind(core, "define_alias", &types::define_alias);
    bind(core, "define_enum", &types::define_enum);
    bind(core, "definition", &types::definition);
}

}  // namespace kith::python
