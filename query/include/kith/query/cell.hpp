// One value of an expression: what a column gives, and what a parameter takes.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <type_traits>

#include "kith/core/entity.hpp"

namespace kith {

class Type;

/// The member that `kind` names is set. It borrows its string, which in a row is valid for as long as the row is.
struct QueryCell {
    enum class Kind : std::uint8_t {
        null,
        boolean,
        signed_integer,
        unsigned_integer,
        real,
        string,
        enumeration,
        entity
    };

    /// Null.
    QueryCell() = default;
    QueryCell(std::nullptr_t /*null*/) {}
    template <class N>
        requires(std::is_arithmetic_v<N> || std::is_enum_v<N>)
    QueryCell(N value) {
        if constexpr (std::is_enum_v<N>) {
            *this = QueryCell{static_cast<std::underlying_type_t<N>>(value)};
        } else if constexpr (std::is_same_v<N, bool>) {
            kind = Kind::boolean;
            boolean = value;
        } else {
            kind = std::is_floating_point_v<N> ? Kind::real
                   : std::is_signed_v<N>       ? Kind::signed_integer
                                               : Kind::unsigned_integer;
            real = static_cast<double>(value);
            if constexpr (std::is_integral_v<N>) {
                signed_integer = static_cast<std::int64_t>(value);  // NOLINT(bugprone-signed-char-misuse)
                unsigned_integer = static_cast<std::uint64_t>(signed_integer);
            }
        }
    }
    QueryCell(std::string_view text) : kind{Kind::string}, string{text} {}
    QueryCell(const std::string& text) : QueryCell{std::string_view{text}} {}
    QueryCell(const char* text) : QueryCell{std::string_view{text}} {}
    /// A null entity gives a null cell.
    template <class E>
        requires(std::is_convertible_v<const E&, Entity>)
    QueryCell(const E& value) : entity{static_cast<Entity>(value)} {
        if (entity) kind = Kind::entity;
    }

    [[nodiscard]] bool is_null() const { return kind == Kind::null; }
    [[nodiscard]] bool is_number() const { return kind >= Kind::signed_integer && kind <= Kind::real; }
    /// A number, an enum or a bool as any type of number or enum: `row.cell("ships").as<int>()`. Null gives 0. The
    /// value must fit the type, and a real loses its fraction.
    template <class N>
        requires(std::is_arithmetic_v<N> || std::is_enum_v<N>)
    [[nodiscard]] N as() const {
        if constexpr (std::is_enum_v<N>) {
            return static_cast<N>(as<std::underlying_type_t<N>>());
        } else {
            if (kind == Kind::boolean) return static_cast<N>(boolean);
            if (kind == Kind::real) return static_cast<N>(real);
            return kind == Kind::unsigned_integer ? static_cast<N>(unsigned_integer) : static_cast<N>(signed_integer);
        }
    }

    Kind kind = Kind::null;
    bool boolean = false;
    /// Both are set for any integer and for an enum. The one that cannot hold the value has wrapped around.
    std::int64_t signed_integer = 0;
    std::uint64_t unsigned_integer = 0;
    /// For any number, the nearest double.
    double real = 0;
    /// For an enum, the name of its constant, if one has that value.
    std::string_view string;
    Entity entity;
    /// The type of the field that the value came from, if no arithmetic has changed it. An enum always has one.
    const Type* type = nullptr;
};

}  // namespace kith
