// Creates the built-in entities and gives them their traits.
#include "kith/relations/detail/gate.hpp"

namespace kith::detail {
namespace {

constexpr std::pair<Entity, std::string_view> builtin_names[] = {{ChildOf, "ChildOf"},
                                                                 {IsA, "IsA"},
                                                                 {Prefab, "Prefab"},
                                                                 {Disabled, "Disabled"},
                                                                 {Ordered, "Ordered"},
                                                                 {Destroyed, "Destroyed"},
                                                                 {Exclusive, "Exclusive"},
                                                                 {Symmetric, "Symmetric"},
                                                                 {Transitive, "Transitive"},
                                                                 {Reflexive, "Reflexive"},
                                                                 {Acyclic, "Acyclic"},
                                                                 {Traversable, "Traversable"},
                                                                 {With, "With"},
                                                                 {OneOf, "OneOf"},
                                                                 {Final, "Final"},
                                                                 {Inheritable, "Inheritable"},
                                                                 {Singleton, "Singleton"},
                                                                 {Relationship, "Relationship"},
                                                                 {Target, "Target"},
                                                                 {CanToggle, "CanToggle"},
                                                                 {Partition, "Partition"},
                                                                 {Sparse, "Sparse"},
                                                                 {Shared, "Shared"},
                                                                 {Cleanup, "Cleanup"},
                                                                 {Tracked, "Tracked"},
                                                                 {Transient, "Transient"},
                                                                 {OnDelete, "OnDelete"},
                                                                 {OnDeleteTarget, "OnDeleteTarget"},
                                                                 {OnInstantiate, "OnInstantiate"},
                                                                 {Remove, "Remove"},
                                                                 {Delete, "Delete"},
                                                                 {Panic, "Panic"},
                                                                 {Override, "Override"},
                                                                 {Inherit, "Inherit"},
                                                                 {DontInherit, "DontInherit"}};

}  // namespace

void Gate::create_builtins() {
    // Their names are under the wildcard, apart from the roots that may hide them.
    for (const auto& [entity, name] : builtin_names) {
        create_reserved(entity.index);
        contents_.names.set(entity.index, Any.index, std::string{name});
    }
    const auto declare = [&](Entity entity, std::initializer_list<Id> ids) {
        for (const Id id : ids) put({entity.index, id.first.index, id.second.index});
    };
    const Id never_copied{OnInstantiate, DontInherit};
    for (const Entity policy : {OnDelete, OnDeleteTarget, OnInstantiate}) declare(policy, {Relationship, Exclusive});
    declare(ChildOf, {Relationship, Exclusive, Acyclic, Traversable, {OnDeleteTarget, Delete}, never_copied});
    declare(IsA, {Relationship, Transitive, Reflexive, Acyclic, Traversable, never_copied});
    declare(With, {Relationship});
    declare(Prefab, {never_copied});
    record(Disabled.index);
}

}  // namespace kith::detail
