// The definition of a type as bytes, so that whoever gets its values can read them.
//
// A definition, and each type inside one, starts with the number of its `TypeKind`:
//
//     a primitive      nothing more                  list, optional   the element
//     array            a varint count, the element   map              the key, the element
//     struct           a count, then each field's name and type
//     enum, flags      the kind of its integer, a count, then each constant's name and signed varint
//
// Inside a definition, a type that has an entity is the kind `struct` and the caller's number for that entity.
#pragma once

#include <cstdint>

#include "kith/core/callback.hpp"
#include "kith/core/type_spec.hpp"
#include "kith/serialization/detail/bytes.hpp"

namespace kith::detail {

/// Defines a reflected type; a codec is defined as what it stores. `number_of` is asked about each type that it names,
/// which needs a definition of its own.
void write_type_bytes(ByteWriter& out, const Type& type, FunctionRef<std::uint64_t(const Type& named)> number_of);

/// Reads a definition for `TypeRegistry::define`, which checks the rest. It is of no use if `in` has then failed.
/// `entity_of` gives what the spec holds for a named type. One that is held `by_value` must be defined first.
[[nodiscard]] TypeSpec read_type_bytes(ByteReader& in,
                                       FunctionRef<Entity(std::uint64_t number, bool by_value)> entity_of);

}  // namespace kith::detail
