// How deep a value is, counted in the arrays and objects that it would have in a JSON file.
#pragma once

#include "json/value_writer.hpp"
#include "kith/serialization/load.hpp"

namespace kith::detail::files {

/// The root, "entities", a record and "components" come before a value.
inline constexpr unsigned depth_of_component = 4;

/// Whether a value of the type can stand at this depth. The parts of an optional or a codec have their own say.
inline bool fits_at_depth(const Type& type, unsigned depth) {
    const bool is_bare =
        type.kind() < TypeKind::flags || type.kind() == TypeKind::optional || type.kind() == TypeKind::codec;
    return depth + (is_bare ? 0U : 1U) <= max_json_depth;
}

/// The depth of the elements, and keys, of an array or a container.
inline unsigned depth_inside(const Type& type, unsigned depth) {
    if (type.kind() == TypeKind::optional) return depth + (is_nullable(*type.element()) ? 1 : 0);
    return depth + (type.key() && type.key()->kind() != TypeKind::string ? 2 : 1);
}

}  // namespace kith::detail::files
