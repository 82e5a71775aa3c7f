// Defines run-time types. The type of a field is text, as the shell shows it: `f32`, `u8[4]`, `map<string, Position>`.
#include <charconv>
#include <optional>

#include "bind.hpp"
#include "handles.hpp"
#include "kith/serialization/json.hpp"

namespace kith::python {
namespace types {
namespace {

std::optional<Primitive> primitive_named(std::string_view name) {
    for (int kind = 0; kind <= static_cast<int>(Primitive::entity); ++kind) {
        if (kind_name(static_cast<TypeKind>(kind)) == name) return static_cast<Primitive>(kind);
    }
    return {};
}

// What lies between the brackets of `container<...>`.
std::optional<std::string_view> inside(std::string_view text, std::string_view opening) {
    if (!text.starts_with(opening) || !text.ends_with('>')) return {};
    return text.substr(opening.size(), text.size() - opening.size() - 1);
}

// The first comma that is outside all brackets, or the text's size.
std::size_t outer_comma(std::string_view text) {
    std::size_t at = 0;
    for (int depth = 0; at < text.size() && (text[at] != ',' || depth != 0); ++at) {
        depth += static_cast<int>(text[at] == '<') - static_cast<int>(text[at] == '>');
    }
    return at;
}

FieldType parse(const World& world, std::string_view text, std::size_t depth = 0) {
    if (depth > max_type_depth) {
        refuse(ErrorCode::limit, "types nest deeper than the limit of " + std::to_string(max_type_depth));
    }
    while (text.starts_with(' ')) text.remove_prefix(1);
    const auto part = [&](std::string_view inner) { return parse(world, inner, depth + 1); };
    if (const std::optional<Primitive> primitive = primitive_named(text)) return *primitive;
    if (const Entity named = world.lookup(text)) return named;
    if (const std::size_t open = text.rfind('['); open != std::string_view::npos && text.ends_with(']')) {
        std::size_t count = 0;
        const auto [end, failure] = std::from_chars(&text[open] + 1, &text.back(), count);
        if (failure == std::errc{} && end == &text.back()) return FieldType::array(part(text.substr(0, open)), count);
    }
    if (const auto element = inside(text, "list<")) return FieldType::list(part(*element));
    if (const auto element = inside(text, "optional<")) return FieldType::optional(part(*element));
    if (const auto both = inside(text, "map<"); both && outer_comma(*both) != both->size()) {
        return FieldType::map(part(both->substr(0, outer_comma(*both))), part(both->substr(outer_comma(*both) + 1)));
    }
    refuse(ErrorCode::unknown_name,
           "unknown type '" + std::string{text} +
               "': a type is bool, i8 to i64, u8 to u64, f32, f64, string, entity, the path of "
               "a type, T[N], list<T>, optional<T> or map<K, T>");
}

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
