// Finds, reads and compares the values of fields.
#include "resolve/values.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <limits>

#include "kith/core/detail/underlying_type.hpp"
#include "syntax/words.hpp"

namespace kith::detail::engine {
namespace {

template <class T>
bool parse_number(std::string_view text, T& number) {
    if constexpr (std::is_floating_point_v<T>) {
        return syntax::parse_real(text, number) == syntax::RealStatus::ok;
    } else {
        const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
        return error == std::errc{} && end == text.data() + text.size();
    }
}

Error mismatch(const Type& type, std::string_view wanted) {
    return {ErrorCode::type_mismatch,
            "a field of type " + std::string{kind_name(type.kind())} + " compares with " + std::string{wanted}};
}

Result<Scalar> number_for(const Type& type, const Ref& literal) {
    const bool named = literal.kind == Ref::Kind::path && literal.text == "NaN";
    if (literal.kind != Ref::Kind::number && !named) return mismatch(type, "a number");
    const bool integral = type.is_integer() || type.is_enum();
    if (std::int64_t whole = 0; integral && parse_number(literal.text, whole)) return Scalar::of_signed(whole);
    if (std::uint64_t whole = 0; integral && parse_number(literal.text, whole)) return Scalar::of_unsigned(whole);
    // An f32 field meets the literal as an f32, so that `x == 0.1` holds for 0.1f.
    if (float real = 0; type.kind() == TypeKind::f32 && parse_number(literal.text, real)) return Scalar::of_real(real);
    if (double real = 0; parse_number(literal.text, real)) return Scalar::of_real(real);
    return Error{ErrorCode::limit, "the number is out of range"};
}

Result<Scalar> constant_for(const State& state, const Type& type, const Ref& literal) {
    if (literal.kind == Ref::Kind::number) return number_for(type, literal);
    std::string name = literal.kind == Ref::Kind::path ? syntax::unescaped(literal.text) : literal.text;
    const Entity entity = literal.kind == Ref::Kind::path ? state.world().lookup(literal.text) : literal.entity;
    const bool is_child = state.alive(entity) && state.parent(entity.index) == type.entity().index;
    if (!type.constant(name) && is_child) name = state.names().of(entity.index);
    if (name.empty() || literal.kind == Ref::Kind::variable) return mismatch(type, "one of its constants");
    if (const Constant* constant = type.constant(name)) return integer_of(type, constant->value);
    syntax::Suggestion suggestion{name};
    for (const Constant& constant : type.constants()) suggestion.consider(constant.name);
    return Error{ErrorCode::unknown_name, "the enum has no constant '" + name + "'" + suggestion.text()};
}

std::partial_ordering order_integers(const Scalar& a, const Scalar& b) {
    if (a.negative_integer() != b.negative_integer()) return b.negative_integer() <=> a.negative_integer();
    return a.bits <=> b.bits;
}

// Rounding keeps the order, so only a tie needs a closer look, and then the real is a whole number.
std::partial_ordering order_mixed(const Scalar& integer, double real) {
    if (integer.to_real() != real) return integer.to_real() <=> real;
    const Scalar whole = Scalar::of_real(real).to_integer();
    return whole.is_null() ? std::partial_ordering::less : order_integers(integer, whole);
}

}  // namespace

bool is_one_value(const Type& component) {
    return class_of(component) != ValueClass::other || component.is_container() || component.kind() == TypeKind::array;
}

Result<Place> find_place(const Type& component, std::string_view path) {
    Place place{0, &component};
    if (path == whole_value && is_one_value(component)) return place;
    for (std::size_t begin = 0, end = 0; begin < path.size(); begin = end + 1) {
        end = syntax::segment_end(path, begin);
        const std::string name = syntax::unescaped(path.substr(begin, end - begin));
        const Type& outer = *place.type;
        std::size_t element = 0;
        if (const Field* field = outer.field(name)) {
            place = {place.offset + field->offset, field->type};
        } else if (outer.kind() == TypeKind::array && parse_number(name, element) && element < outer.count()) {
            place = {place.offset + element * outer.element()->size(), outer.element()};
        } else if (outer.kind() == TypeKind::optional && begin != 0) {
            return Error{ErrorCode::unknown_name, "has the optional field '" + std::string{path.substr(0, begin - 1)} +
                                                      "', which a query cannot look inside; compare it with null"};
        } else {
            syntax::Suggestion suggestion{name};
            for (const Field& candidate : outer.fields()) suggestion.consider(candidate.name);
            const std::string reason = outer.reflected() ? suggestion.text() : ", as its type is not reflected";
            return Error{ErrorCode::unknown_name, "has no field '" + std::string{path.substr(0, end)} + "'" + reason};
        }
    }
    return place;
}

ValueClass class_of(const Type& type) {
    if (type.is_integer()) return ValueClass::number;
    if (type.is_enum()) return ValueClass::enumeration;
    switch (type.kind()) {
        case TypeKind::f32:
        case TypeKind::f64: return ValueClass::number;
        case TypeKind::boolean: return ValueClass::boolean;
        case TypeKind::string: return ValueClass::string;
        case TypeKind::entity: return ValueClass::entity;
        default: return ValueClass::other;
    }
}

double Scalar::to_real() const {
    if (kind == Kind::real) return real;
    return negative_integer() ? static_cast<double>(static_cast<std::int64_t>(bits)) : static_cast<double>(bits);
}

Scalar Scalar::to_integer() const {
    if (kind != Kind::real) return *this;
    if (std::trunc(real) != real || real < -0x1p63 || real >= 0x1p64) return {};
    return real < 0 ? of_signed(static_cast<std::int64_t>(real)) : of_unsigned(static_cast<std::uint64_t>(real));
}

std::string text_of_literal(const Scalar& value) {
    if (value.is_null()) return "null";
    if (value.kind == Scalar::Kind::string) return '"' + std::string{value.string} + '"';
    if (value.negative_integer()) return std::to_string(static_cast<std::int64_t>(value.bits));
    if (value.kind != Scalar::Kind::real) return std::to_string(value.bits);
    std::array<char, 32> digits{};
    return {digits.data(), std::to_chars(digits.data(), digits.data() + digits.size(), value.real).ptr};
}

Scalar integer_of(const Type& type, std::int64_t value) {
    const bool is_signed = underlying_type_of(type).is_signed();
    return is_signed ? Scalar::of_signed(value) : Scalar::of_unsigned(static_cast<std::uint64_t>(value));
}

Scalar read_length(const Place& place, const void* component) {
    if (!component) return {};
    const void* value = at_offset(component, place.offset);
    if (place.type->kind() != TypeKind::optional) return Scalar::of_unsigned(place.type->length(value));
    Scalar length;
    place.type->each(value,
                     [&](const void*, const void* held) { length = read_length({0, place.type->element()}, held); });
    return length;
}

Scalar read_scalar(const State& state, const Place& place, const void* component) {
    if (!component) return {};
    const void* value = at_offset(component, place.offset);
    switch (place.type->kind()) {
        case TypeKind::optional: {
            const Type& element = *place.type->element();
            Scalar held;
            place.type->each(value, [&](const void* /*key*/, const void* inside) {
                held = class_of(element) == ValueClass::other ? Scalar::of_unsigned(1)
                                                              : read_scalar(state, {0, &element}, inside);
            });
            return held;
        }
        case TypeKind::boolean: return Scalar::of_unsigned(load<bool>(value) ? 1 : 0);
        case TypeKind::f32: return Scalar::of_real(load<float>(value));
        case TypeKind::f64: return Scalar::of_real(load<double>(value));
        case TypeKind::string: return Scalar::of_string(*static_cast<const std::string*>(value));
        case TypeKind::entity: {
            const auto entity = load<Entity>(value);
            return Scalar::of_unsigned(state.alive(entity) ? entity.index : 0);
        }
        default: return integer_of(*place.type, place.type->integer(value));
    }
}

Result<Scalar> literal_for(const State& state, const Type& type, const Ref& literal) {
    switch (class_of(type)) {
        case ValueClass::number: return number_for(type, literal);
        case ValueClass::enumeration: return constant_for(state, type, literal);
        case ValueClass::string:
            if (literal.kind != Ref::Kind::string) return mismatch(type, "a string in double quotes");
            return Scalar::of_string(literal.text);
        default:
            if (literal.kind != Ref::Kind::path || (literal.text != "true" && literal.text != "false")) {
                return mismatch(type, "true or false");
            }
            return Scalar::of_unsigned(literal.text == "true" ? 1 : 0);
    }
}

std::partial_ordering order(const Scalar& a, const Scalar& b) {
    if (a.kind == Scalar::Kind::string) return a.string <=> b.string;
    if (a.kind == Scalar::Kind::real) return b.kind == a.kind ? a.real <=> b.real : 0 <=> order_mixed(b, a.real);
    return b.kind == Scalar::Kind::real ? order_mixed(a, b.real) : order_integers(a, b);
}

bool holds(const Scalar& a, Compare compare, const Scalar& b) {
    if (a.is_null() || b.is_null()) return false;
    switch (compare) {
        case Compare::equal: return std::is_eq(order(a, b));
        case Compare::not_equal: return std::is_neq(order(a, b));
        case Compare::less: return std::is_lt(order(a, b));
        case Compare::less_equal: return std::is_lteq(order(a, b));
        case Compare::greater: return std::is_gt(order(a, b));
        case Compare::greater_equal: return std::is_gteq(order(a, b));
        case Compare::contains: break;
    }
    if (a.kind == Scalar::Kind::string) return contains(a.string, b.string);
    const Scalar flags = b.to_integer();
    return !flags.is_null() && (a.bits & flags.bits) == flags.bits;
}

bool contains(std::string_view text, std::string_view pattern) {
    const bool negated = pattern.starts_with('!');
    if (negated) pattern.remove_prefix(1);
    const auto same = [](char a, char b) { return syntax::lower(a) == syntax::lower(b); };
    const bool found = pattern.empty() || !std::ranges::search(text, pattern, same).empty();
    return found != negated;
}

}  // namespace kith::detail::engine
