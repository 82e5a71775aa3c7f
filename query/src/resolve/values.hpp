// The values that comparisons and stages work on: reflected fields, and literals.
#pragma once

#include <cmath>
#include <compare>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string_view>

#include "resolve/resolved.hpp"

namespace kith::detail::engine {

/// A field inside a component's value.
struct Place {
    std::size_t offset = 0;
    const Type* type = nullptr;
};

/// The one field of a component that is itself an enum, a number, a string, an array or a container.
inline constexpr std::string_view whole_value = "value";
bool is_one_value(const Type& component);

/// The field at a path such as `at.x` or `points.0`, or an error that suggests one.
Result<Place> find_place(const Type& component, std::string_view path);

template <class T>
T load(const void* bytes) {
    T value;
    std::memcpy(&value, bytes, sizeof value);
    return value;
}

/// What an optional holds, or else the type itself.
inline const Type& value_type_of(const Type& type) {
    return type.kind() == TypeKind::optional ? *type.element() : type;
}

/// What a type compares with. Null, and a parameter without a value, are `unknown`: they fit anything.
enum class ValueClass : std::uint8_t { other, number, boolean, enumeration, string, entity, unknown };
ValueClass class_of(const Type& type);

/// A value of any class. Booleans and enums are integers; an entity is its index, or 0 if it is null or dead.
struct Scalar {
    enum class Kind : std::uint8_t { absent, signed_integer, unsigned_integer, real, string };

    Kind kind = Kind::absent;
    /// Either kind of integer.
    std::uint64_t bits = 0;
    double real = 0;
    std::string_view string;

    static Scalar of_signed(std::int64_t value) { return {Kind::signed_integer, static_cast<std::uint64_t>(value)}; }
    static Scalar of_unsigned(std::uint64_t value) { return {Kind::unsigned_integer, value}; }
    static Scalar of_real(double value) { return {Kind::real, 0, value}; }
    static Scalar of_string(std::string_view value) { return {Kind::string, 0, 0, value}; }

    [[nodiscard]] bool is_null() const { return kind == Kind::absent; }
    [[nodiscard]] bool is_nan() const { return kind == Kind::real && std::isnan(real); }
    /// Whether it has no place in an order.
    [[nodiscard]] bool is_missing() const { return is_null() || is_nan(); }
    /// Whether it is an integer that an `int64_t` holds.
    [[nodiscard]] bool fits_signed() const {
        return kind == Kind::signed_integer || (kind == Kind::unsigned_integer && static_cast<std::int64_t>(bits) >= 0);
    }
    /// For an entity: its index, or 0 if it is null or missing.
    [[nodiscard]] Index entity_index() const { return negative_integer() ? 0 : static_cast<Index>(bits); }
    [[nodiscard]] bool negative_integer() const {
        return kind == Kind::signed_integer && static_cast<std::int64_t>(bits) < 0;
    }
    /// The nearest double to a number.
    [[nodiscard]] double to_real() const;
    /// A number as an integer; null unless that is exact.
    [[nodiscard]] Scalar to_integer() const;
};

/// A value as a message shows it.
std::string text_of_literal(const Scalar& value);

/// Reads a field of a component's value, which may be null. An optional of the class `other` gives 1 if it has a value.
Scalar read_scalar(const State& state, const Place& place, const void* component);
/// The same for the length of an array or a container.
Scalar read_length(const Place& place, const void* component);
/// A value of an integer or an enum type, as `Type::integer` gives it.
Scalar integer_of(const Type& type, std::int64_t value);
/// A literal as a value of a field's type, which is not `entity`. A string borrows the word's text.
Result<Scalar> literal_for(const State& state, const Type& type, const Ref& literal);

constexpr bool is_equality(Compare compare) { return compare == Compare::equal || compare == Compare::not_equal; }
/// What holds of `b` and `a` if `compare` holds of `a` and `b`.
constexpr Compare mirrored(Compare compare) {
    switch (compare) {
        case Compare::less: return Compare::greater;
        case Compare::less_equal: return Compare::greater_equal;
        case Compare::greater: return Compare::less;
        case Compare::greater_equal: return Compare::less_equal;
        default: return compare;
    }
}
/// Exact, whatever the kinds of two numbers.
std::partial_ordering order(const Scalar& a, const Scalar& b);
bool holds(const Scalar& a, Compare compare, const Scalar& b);
/// `~=`: whether the text has the pattern in it, ignoring ASCII case. A leading `!` negates it.
bool contains(std::string_view text, std::string_view pattern);

}  // namespace kith::detail::engine
