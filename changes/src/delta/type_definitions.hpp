// Makes run-time types that may name each other.
#pragma once

#include <span>
#include <vector>

#include "kith/core/detail/type_registry.hpp"

namespace kith::detail::changes {

/// A type that has been declared, and what it is to be.
struct TypeDefinition {
    Type* type = nullptr;
    TypeSpec spec;
    std::vector<Entity> held_by_value;  // the named types whose size it needs
};

/// Defines each after those that it holds by value. `type_of` gives the type for an entity of a spec.
Result<> define_types(TypeRegistry& registry, std::span<const TypeDefinition> definitions,
                      TypeRegistry::TypeOf type_of);

}  // namespace kith::detail::changes
