// Checks that a value fits a field, and stores it.
#include "kith/query/detail/assign.hpp"

#include <cmath>
#include <limits>

#include "resolve/values.hpp"

namespace kith::detail::engine {
namespace {

Scalar number_in(const QueryCell& value) {
    if (value.kind == QueryCell::Kind::real) return Scalar::of_real(value.real);
    if (value.kind == QueryCell::Kind::enumeration) return integer_of(*value.type, value.signed_integer);
    return value.kind == QueryCell::Kind::signed_integer ? Scalar::of_signed(value.signed_integer)
                                                         : Scalar::of_unsigned(value.unsigned_integer);
}

Error does_not_fit(const Type& type, const Scalar& number) {
    const bool is_fraction =
        !type.is_enum() && type.is_integer() && number.to_integer().is_null() && std::abs(number.real) < 0x1p63;
    return {ErrorCode::type_mismatch, "is of type " + std::string{kind_name(type.kind())} + ", which cannot hold " +
                                          text_of_literal(number) +
                                          (is_fraction ? "; 'floor' makes a whole number" : "")};
}

Result<> assign_integer(const Type& type, void* field, const Scalar& number) {
    const Scalar whole = number.to_integer();
    const auto bits = static_cast<std::int64_t>(whole.bits);
    const bool is_constant = type.kind() != TypeKind::enumeration || type.constant(bits);
    if (whole.is_null() || !type.fits(bits, whole.negative_integer()) || !is_constant)
        return does_not_fit(type, number);
    type.set_integer(field, bits);
    return {};
}

Result<> assign_optional(const Type& type, void* field, const QueryCell& value) {
    if (value.is_null() && container_of(type)->is_alternative)
        return Error{ErrorCode::type_mismatch, "is an alternative of a variant, so it cannot be null"};
    type.clear(field);
    if (value.is_null()) return {};
    const Boxed element{*type.element()};
    KITH_TRY(assign(*type.element(), element.get(), value));
    type.insert(field, nullptr, element.get());
    return {};
}

template <class T>
Result<> store(void* field, T value) {
    *static_cast<T*>(field) = std::move(value);
    return {};
}

}  // namespace

Result<> assign(const Type& type, void* field, const QueryCell& value) {
    if (type.kind() == TypeKind::optional) return assign_optional(type, field, value);
    if (type.kind() == TypeKind::entity) return store(field, value.entity);
    if (value.is_null()) return Error{ErrorCode::type_mismatch, "is not optional, and its new value is null"};
    switch (type.kind()) {
        case TypeKind::boolean: return store(field, value.boolean);
        case TypeKind::string: return store(field, std::string{value.string});
        case TypeKind::f64: return store(field, value.real);
        case TypeKind::f32:
            if (std::isfinite(value.real) && std::abs(value.real) > std::numeric_limits<float>::max())
                return does_not_fit(type, number_in(value));
            return store(field, static_cast<float>(value.real));
        default: return assign_integer(type, field, number_in(value));
    }
}

}  // namespace kith::detail::engine
