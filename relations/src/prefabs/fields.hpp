// Compares the values of prefabs and instances, field by field.
//
// A *leaf* is a part of a value that is taken or kept as a whole: anything but a struct.
#pragma once

#include <string>
#include <vector>

#include "kith/relations/detail/contents_view.hpp"

namespace kith::detail::prefabs {

struct Leaf {
    const Type* type;
    std::size_t offset;
    std::string path;  // as in "offset.x"; empty for the value itself

    /// Whether two whole values are known to differ in this leaf. An object without reflection or `==` never is.
    [[nodiscard]] bool differs(const void* a, const void* b) const;
    /// Whether they are known to be the same in it.
    [[nodiscard]] bool is_same(const void* a, const void* b) const;
    /// Copies it from one whole value to another.
    void assign(void* to, const void* from) const;
};

[[nodiscard]] std::vector<Leaf> leaves_of(const Type& type);

/// Whether two values are known to differ, in a leaf or by the type's own `==`.
[[nodiscard]] bool values_differ(const Type& type, const void* a, const void* b);

/// Whether two values are known to be the same, even in the members that are not reflected.
[[nodiscard]] bool are_identical(const Type& type, const void* a, const void* b);

/// A copy of a value in which dead entities are null, as they are in `Blueprint::value_in`.
[[nodiscard]] Boxed without_dead_entities(const ContentsView& world, const Type& type, const void* value);

}  // namespace kith::detail::prefabs
