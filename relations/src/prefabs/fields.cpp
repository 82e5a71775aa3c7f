#include "prefabs/fields.hpp"

#include <algorithm>
#include <cstring>

#include "kith/core/detail/native_type.hpp"

namespace kith::detail::prefabs {
namespace {

bool has_own_equality(const Type& type) { return type.native() && type.native()->equal; }

bool is_leaf(const Type& type) { return type.kind() != TypeKind::structure || type.is_variant(); }

// Numbers compare by their bits, so that a NaN is itself.
bool are_equal_leaves(const Type& type, const void* a, const void* b) {
    if (type.trivial() && std::memcmp(a, b, type.size()) == 0) return true;
    const bool is_number = type.kind() <= TypeKind::flags && type.kind() != TypeKind::string;
    return !is_number && type.equal(a, b);
}

bool leaves_differ(const Type& type, const void* a, const void* b) {
    if (is_leaf(type)) {
        const bool can_compare = type.reflected() || type.trivial() || has_own_equality(type);
        return can_compare && !are_equal_leaves(type, a, b);
    }
    return std::ranges::any_of(type.fields(), [&](const Field& field) {
        return leaves_differ(*field.type, at_offset(a, field.offset), at_offset(b, field.offset));
    });
}

void add_leaves(const Leaf& part, std::vector<Leaf>& leaves) {
    if (is_leaf(*part.type)) return leaves.push_back(part);
    for (const Field& field : part.type->fields()) {
        const std::string path = part.path.empty() ? field.name : part.path + '.' + field.name;
        add_leaves({field.type, part.offset + field.offset, path}, leaves);
    }
}

}  // namespace

bool Leaf::differs(const void* a, const void* b) const {
    return leaves_differ(*type, at_offset(a, offset), at_offset(b, offset));
}

bool Leaf::is_same(const void* a, const void* b) const {
    return are_equal_leaves(*type, at_offset(a, offset), at_offset(b, offset));
}

void Leaf::assign(void* to, const void* from) const {
    void* const place = at_offset(to, offset);
    if (type->trivial() || !type->movable()) {
        type->destroy(place);
        return type->copy(place, at_offset(from, offset));
    }
    const Boxed copy{*type, at_offset(from, offset)};  // first, as making it may throw
    type->destroy(place);
    type->move(place, copy.get());
}

std::vector<Leaf> leaves_of(const Type& type) {
    std::vector<Leaf> leaves;
    add_leaves({&type, 0, {}}, leaves);
    return leaves;
}

bool values_differ(const Type& type, const void* a, const void* b) {
    if (type.trivial() && std::memcmp(a, b, type.size()) == 0) return false;
    if (leaves_differ(type, a, b)) return true;
    // A value with a NaN is not even equal to itself, and then `==` tells nothing.
    return has_own_equality(type) && !type.equal(a, b) && type.equal(a, a);
}

bool are_identical(const Type& type, const void* a, const void* b) {
    if (type.trivial()) return std::memcmp(a, b, type.size()) == 0;
    return has_own_equality(type) && type.equal(a, b) && !leaves_differ(type, a, b);
}

Boxed without_dead_entities(const ContentsView& world, const Type& type, const void* value) {
    Boxed copy{type, value};
    type.map_entities(copy.get(), [&](Entity entity) { return world.alive(entity) ? entity : Entity{}; });
    return copy;
}

}  // namespace kith::detail::prefabs
