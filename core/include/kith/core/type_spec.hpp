// The description of a type that is defined at run time.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "kith/core/entity.hpp"
#include "kith/core/type.hpp"

namespace kith {

/// The most elements in a fixed array of a run-time type.
inline constexpr std::size_t max_array_count = 65536;
/// The most bytes in a value of a run-time type, not counting what its strings and containers hold.
inline constexpr std::size_t max_type_size = std::size_t{1} << 20U;
/// The most fields or constants of a run-time type.
inline constexpr std::size_t max_type_members = 4096;
/// How deep the structs and arrays of a run-time type may nest.
inline constexpr std::size_t max_type_depth = 32;

/// The type of a run-time field: a primitive, the entity of a type, or a container of either.
class FieldType {
public:
    FieldType(Primitive primitive) : kind_{static_cast<TypeKind>(primitive)} {}
    FieldType(Entity type) : kind_{TypeKind::structure}, entity_{type} {}

    /// Exactly `count` elements.
    [[nodiscard]] static FieldType array(FieldType element, std::size_t count);
    /// Any number of elements.
    [[nodiscard]] static FieldType list(FieldType element);
    /// An element or none.
    [[nodiscard]] static FieldType optional(FieldType element);
    /// An element for each key.
    [[nodiscard]] static FieldType map(FieldType key, FieldType element);

private:
    friend detail::TypeRegistry;

    FieldType(TypeKind kind, FieldType element);

    TypeKind kind_;  // `structure` stands for any named type.
    Entity entity_;
    std::size_t count_ = 0;
    std::vector<FieldType> parts_;  // The element, then a map's key.
};

/// A field of a run-time struct.
struct FieldSpec {
    std::string name;
    FieldType type;
};

/// A run-time type: an enum if it has `constants`, `flags` or `underlying`, an alias if it has `alias`, else a struct.
struct TypeSpec {
    std::vector<FieldSpec> fields;
    std::vector<Constant> constants;
    /// Whether the constants combine as bits.
    bool flags = false;
    /// The integer that holds an enum; `i32` unless given.
    std::optional<Primitive> underlying;
    /// Makes a type whose values are those of another.
    std::optional<FieldType> alias;
};

}  // namespace kith
