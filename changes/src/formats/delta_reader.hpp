// What both formats do with a delta as they read it: make its types, limit its values, and check its structure.
#pragma once

#include <memory>
#include <utility>
#include <vector>

#include "delta/delta_data.hpp"
#include "delta/type_definitions.hpp"

namespace kith::detail::changes {

class DeltaReader {
public:
    /// The size of the input decides how much memory its values may take.
    explicit DeltaReader(std::size_t input_bytes);

    /// Adds an entity that exists on neither side yet. The handles are those of `made_up_handle`, in turn.
    Entity add_entity() { return builder.add(DeltaEntity{{}, made_up_handle(builder.data.entities.size())}).handle; }
    /// Gives an entity a type on one side or both. The caller fills in the definition, before it declares another.
    Result<TypeDefinition*> declare_type(Entity owner, Sides<bool> is_on);
    /// `named` gives the entity, and the side, that a placeholder of a spec stands for.
    Result<> define_declared_types(FunctionRef<std::pair<Entity, Side>(Entity placeholder)> named);

    /// A default value, counted against `memory_left`.
    Result<Value> make_value(const Type& type);
    /// Refuses a delta that refers to what is not there, or lists one id twice.
    Result<Delta> finish();

    DeltaBuilder builder;
    std::size_t memory_left;

private:
    std::shared_ptr<TypeRegistry> types_ = std::make_shared<TypeRegistry>();
    std::vector<TypeDefinition> definitions_;
};

}  // namespace kith::detail::changes
