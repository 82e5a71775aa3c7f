// Keeps the values of parameters, and fits them to what they meet.
#include "expression/parameters.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace kith::detail::engine {

std::uint32_t Parameters::find(std::string_view name) const {
    return static_cast<std::uint32_t>(std::ranges::find(list, name, &Parameter::name) - list.begin());
}

QueryCell Parameter::value() const {
    QueryCell value = value_;
    value.string = text_;
    return value;
}

void Parameter::set(const QueryCell& value) {
    if (value.kind == QueryCell::Kind::string) text_ = value.string;
    value_ = value;
    is_set_ = true;
}

ValueType Parameter::type() const {
    switch (value_.kind) {
        case QueryCell::Kind::null: return {};
        case QueryCell::Kind::boolean: return {ValueClass::boolean};
        case QueryCell::Kind::string: return {ValueClass::string};
        case QueryCell::Kind::entity: return {ValueClass::entity};
        default: return {ValueClass::number};
    }
}

Scalar Parameter::as(const State& state, const ValueType& type) const {
    const auto index_of = [&](Entity entity) {
        return Scalar::of_signed(state.alive(entity) ? std::int64_t{entity.index} : missing_entity);
    };
    if (value_.is_number() && type.field && type.field->kind() == TypeKind::f32 &&
        std::abs(value_.real) <= std::numeric_limits<float>::max()) {
        return Scalar::of_real(static_cast<float>(value_.real));
    }
    switch (value_.kind) {
        case QueryCell::Kind::null: return {};
        case QueryCell::Kind::boolean: return Scalar::of_signed(value_.boolean ? 1 : 0);
        case QueryCell::Kind::enumeration:
        case QueryCell::Kind::signed_integer: return Scalar::of_signed(value_.signed_integer);
        case QueryCell::Kind::unsigned_integer: return Scalar::of_unsigned(value_.unsigned_integer);
        case QueryCell::Kind::real: return Scalar::of_real(value_.real);
        case QueryCell::Kind::entity: return index_of(value_.entity);
        case QueryCell::Kind::string: break;
    }
    if (type.kind == ValueClass::entity) return index_of(state.world().lookup(text_));
    if (type.kind != ValueClass::enumeration) return Scalar::of_string(text_);
    const Constant* constant = type.field->constant(text_);
    return constant ? integer_of(*type.field, constant->value) : Scalar{};
}

}  // namespace kith::detail::engine
