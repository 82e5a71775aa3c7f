#include "delta/type_definitions.hpp"

#include <unordered_map>

namespace kith::detail::changes {

Result<> define_types(TypeRegistry& registry, std::span<const TypeDefinition> definitions,
                      TypeRegistry::TypeOf type_of) {
    std::unordered_map<const Type*, std::vector<std::size_t>> holders;
    for (const TypeDefinition& definition : definitions) holders.try_emplace(definition.type);
    std::vector<std::size_t> waits_for(definitions.size());
    std::vector<std::size_t> ready;
    for (std::size_t i = 0; i < definitions.size(); ++i) {
        for (const Entity part : definitions[i].held_by_value) {
            const auto undefined = holders.find(type_of(part));
            if (undefined == holders.end()) continue;
            undefined->second.push_back(i);
            ++waits_for[i];
        }
        if (waits_for[i] == 0) ready.push_back(i);
    }
    for (std::size_t next = 0; next < ready.size(); ++next) {
        const TypeDefinition& definition = definitions[ready[next]];
        KITH_TRY(registry.define(*definition.type, definition.spec, type_of));
        for (const std::size_t holder : holders[definition.type]) {
            if (--waits_for[holder] == 0) ready.push_back(holder);
        }
    }
    if (ready.size() == definitions.size()) return {};
    return Error{ErrorCode::cycle, "a type contains itself"};
}

}  // namespace kith::detail::changes
