#include "kith/relations/detail/traits.hpp"

#include <algorithm>

#include "kith/core/detail/conversion.hpp"
#include "kith/core/detail/native_type.hpp"

namespace kith::detail {
namespace {

struct Clash {
    Traits one;  // any of these
    Traits other;
    const char* why;
};

constexpr Clash clashes[] = {
    {bit(Symmetric), no_cycles, "a Symmetric relation cannot be Acyclic or Traversable: each pair is a cycle"},
    {bit(Symmetric), bit(Singleton), "a Symmetric relation cannot be a Singleton: both ends have the pair"},
    {bit(Relationship), bit(Target), "it cannot be both a Relationship and a Target"},
    {bit(Sparse), bit(Shared), "a Sparse component is in no table, so it cannot be Shared"},
    {bit(Sparse), bit(CanToggle), "a Sparse id is in no table, so it cannot be CanToggle: add and remove it instead"},
    {bit(Shared), bit(Partition), "a Shared component cannot be a Partition too"},
    {bit(Shared, CanToggle, Cleanup), bit(Relationship), "Shared, CanToggle and Cleanup do not apply to pairs"},
    {bit(Cleanup), bit(Inherit), "a Cleanup component belongs to one entity, so it cannot be inherited"},
};

Traits policy(Index choice, Traits if_delete, Traits if_panic) {
    return choice == Delete.index ? if_delete : choice == Panic.index ? if_panic : 0;
}

bool is_one_of(Index index, std::initializer_list<Entity> builtins) {
    return std::ranges::find(builtins, index, &Entity::index) != builtins.end();
}

// Whether `Type::equal` would overlook a member.
bool hides_a_member(const Type& type) {
    if (type.kind() == TypeKind::array) return hides_a_member(*type.element());
    if (type.kind() != TypeKind::structure || !type.native() || type.native()->equal) return false;
    return has_unlisted_member(type) ||
           std::ranges::any_of(type.fields(), [](const Field& field) { return hides_a_member(*field.type); });
}

}  // namespace

const char* malformed_trait(Index first, Index second) {
    if (is_one_of(first, {OnDelete, OnDeleteTarget})) {
        return is_one_of(second, {Remove, Delete, Panic}) ? nullptr : "the policy must be Remove, Delete or Panic";
    }
    if (first == OnInstantiate.index) {
        const bool known = is_one_of(second, {Override, Inherit, DontInherit});
        return known ? nullptr : "the policy must be Override, Inherit or DontInherit";
    }
    if (first == With.index)
        return is_trait(second) || second == Destroyed.index ? "a trait cannot be a companion" : nullptr;
    return second != 0 && first != OneOf.index ? "this trait is a tag, not a relation" : nullptr;
}

Traits trait_of(Index first, Index second) {
    if (first == OnDelete.index) return policy(second, deletes_users, guarded_by_users);
    if (first == OnDeleteTarget.index) return policy(second, deletes_sources, guarded_by_sources);
    if (first == OnInstantiate.index) {
        return second == Inherit.index ? bit(Inherit) : second == DontInherit.index ? bit(DontInherit) : 0;
    }
    const bool has_pairs = first == With.index || first == OneOf.index;
    return is_trait(first) && (second == 0 || has_pairs) ? bit(Entity{first}) : 0;
}

const char* trait_conflict(Traits traits, const Type* type) {
    for (const Clash& clash : clashes) {
        if ((traits & clash.one) != 0 && (traits & clash.other) != 0) return clash.why;
    }
    const auto has = [traits](auto... builtin) { return (traits & bit(builtin...)) != 0; };
    if (has(Shared) && !(type && type->reflected())) return "only a reflected component can be Shared";
    if (!type) return nullptr;
    if (has(Shared) && hides_a_member(*type)) return "a Shared type must reflect every member, or have an operator==";
    if (has(Shared, CanToggle) && !type->movable()) return "a type that cannot be moved is Sparse, and nothing else";
    if (has(Symmetric) && !type->copyable()) return "each end of a Symmetric pair needs a copy of its value";
    return nullptr;
}

Layout layout_of(Traits traits, const Type* type) {
    const auto has = [traits](Entity builtin) { return (traits & bit(builtin)) != 0; };
    const bool is_sparse = has(Sparse) || (type && !type->movable());
    // One end of a symmetric pair is copied from the other, which must stay where it is meanwhile.
    const bool pairs_can_move = type && !type->is_enum() && !is_sparse && !has(Symmetric);
    return {.type = type,
            .sparse = is_sparse,
            .shared = has(Shared) && type,
            .toggled = has(CanToggle),
            .partitioned = has(Partition),
            .pair_columns = has(Partition) && pairs_can_move,
            .exact_stamps = has(Tracked)};
}

}  // namespace kith::detail
