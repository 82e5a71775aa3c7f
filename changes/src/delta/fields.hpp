// Compares and assigns values field by field.
//
// A *leaf* is a part of a value that changes as a whole: anything but a struct. So a list, a map, a variant and a value
// with a codec are each one leaf.
#pragma once

#include <string>
#include <vector>

#include "delta/value_store.hpp"

namespace kith::detail::changes {

[[nodiscard]] inline bool is_leaf(const Type& type) { return type.kind() != TypeKind::structure || type.is_variant(); }

[[nodiscard]] inline bool is_wholly_reflected(const Type& type) { return same_shape(type, type); }

/// An object without reflection or `==` cannot be compared.
enum class Match { same, different, unknown };

/// Compares two values of one type by their reflected parts. Numbers must have the same bits, or both be NaN.
[[nodiscard]] Match compare(Value a, Value b);

/// Whether two values of one type are the same by every test that it allows, members without reflection included.
[[nodiscard]] bool is_identical(Value a, Value b);

/// The way from a value down to one of its parts, as a list on the stack, innermost first.
struct FieldPath {
    const FieldPath* outer;
    std::string_view name;
};

/// As in ".position.x". Null, the value itself, gives empty text.
[[nodiscard]] std::string text_of(const FieldPath* path);

/// One leaf in three values.
struct ChangedLeaf {
    const FieldPath* path;
    Value before;
    Value after;
    Value other;
};

/// Visits each leaf in which two values of one type are not the same. `other` has the same shape. Where it is a leaf
/// and they are not, as when a C++ type has a codec, that part is visited whole.
void each_changed_leaf(Value before, Value after, Value other, FunctionRef<void(const ChangedLeaf&)> visit);

/// Moves a value into another of its type. False if there is none, or the type cannot be moved.
[[nodiscard]] bool move_assign(Value to, Value from);

/// The value as one line of JSON, for people. `path_of` gives empty text for an entity that is to be null.
[[nodiscard]] std::string text_of(Value value, FunctionRef<std::string(Entity)> path_of);
/// The same, cut short and made safe for a message.
[[nodiscard]] std::string excerpt_of(Value value, FunctionRef<std::string(Entity)> path_of);

/// The types with an entity that a type's definition names.
[[nodiscard]] std::vector<const Type*> named_parts(const Type& type);

}  // namespace kith::detail::changes
