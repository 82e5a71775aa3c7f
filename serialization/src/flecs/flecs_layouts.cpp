// Infers the layout of a component from its values.
#include <algorithm>
#include <cmath>

#include "flecs/flecs_import.hpp"
#include "json/numbers.hpp"

namespace kith::detail::files {
namespace {

// All that has been seen at one place in a component's values.
struct Shape {
    void include(Json value, std::size_t depth);
    void include_scalar(Json value);
    [[nodiscard]] std::optional<Primitive> primitive() const;

    std::string_view name;
    std::vector<Shape> fields;
    std::vector<Shape> element;  // at most one
    bool object = false;
    bool array = false;
    bool boolean = false;
    bool text = false;
    bool number = false;
    bool needs_integer = false;  // some number is too large for an f64 to hold exactly
    bool fits_signed = true;
    bool fits_unsigned = true;
};

void Shape::include_scalar(Json value) {
    constexpr double exact_below = 0x1p53;
    const std::optional<double> real = parse_double(value.text());
    // Flecs quotes only those numbers that a double would not carry.
    if (!real || (value.is(JsonKind::string) && std::abs(*real) < INT32_MAX)) {
        (value.is(JsonKind::boolean) ? boolean : text) = true;
        return;
    }
    number = true;
    needs_integer |= std::abs(*real) >= exact_below;
    fits_signed = fits_signed && read_integer(value, Type::of(Primitive::i64));
    fits_unsigned = fits_unsigned && read_integer(value, Type::of(Primitive::u64));
}

void Shape::include(Json value, std::size_t depth) {
    if (value.is(JsonKind::null) || depth > max_type_depth) return;
    if (value.is(JsonKind::array)) {
        array = true;
        element.resize(1);
        for (const Json item : value.elements()) element[0].include(item, depth + 1);
    } else if (value.is(JsonKind::object)) {
        object = true;
        for (const auto [key, member] : value.members()) {
            if (fields.size() > max_type_members) return;
            const auto known = std::ranges::find(fields, key.text(), &Shape::name);
            (known != fields.end() ? *known : fields.emplace_back(Shape{key.text()})).include(member, depth + 1);
        }
    } else {
        include_scalar(value);
    }
}

std::optional<Primitive> Shape::primitive() const {
    if (object || array) return {};
    if (boolean) return Primitive::boolean;
    if (text || !number) return Primitive::string;
    if (needs_integer && (fits_signed || fits_unsigned)) return fits_signed ? Primitive::i64 : Primitive::u64;
    return Primitive::f64;
}

void define(StagedFile& file, Ref entity, const Shape& shape);

// The struct of a field becomes a child of its owner, named after the field.
FieldType type_of(StagedFile& file, StagedType& owner, std::string_view name, const Shape& shape) {
    if (const std::optional<Primitive> primitive = shape.primitive()) return *primitive;
    if (shape.array) return FieldType::list(type_of(file, owner, name, shape.element[0]));
    std::string path = std::string{file.references[owner.entity].path} + '.';
    append_escaped(path, name);
    const Ref nested = file.refer(file.keep(std::move(path)), owner.offset);
    define(file, nested, shape);
    owner.holds.push_back(nested);
    return StagedFile::stand_in(nested);
}

void define(StagedFile& file, Ref entity, const Shape& shape) {
    StagedType type{entity, file.references[entity].offset};
    if (shape.object && !shape.array) {
        for (const Shape& field : shape.fields) {
            type.spec.fields.push_back({std::string{field.name}, type_of(file, type, field.name, field)});
        }
    } else {
        type.spec.alias = type_of(file, type, "element", shape);
    }
    file.types.push_back(std::move(type));
}

}  // namespace

void infer_layouts(StagedFile& file) {
    std::vector<bool> defined(file.references.size());
    for (const StagedType& type : file.types) defined[type.entity] = true;
    std::map<Ref, Shape> shapes;
    for (const StagedId& id : file.ids) {
        if (id.value == none || defined[id.first] || file.references[id.first].path.starts_with("kith.")) continue;
        // In flecs, a pair whose relation has no data takes the type of its target.
        if (id.second == none || !defined[id.second]) shapes[id.first].include(file.value(id.value), 0);
    }
    for (const auto& [entity, shape] : shapes) define(file, entity, shape);
}

}  // namespace kith::detail::files
