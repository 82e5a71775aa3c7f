// Which types hold which: a type cannot be deleted while another has a field of it.
#include <algorithm>

#include "kith/core/detail/type_registry.hpp"

namespace kith::detail {
namespace {

void find_named_parts(const Type& type, std::vector<Entity>& parts) {
    const auto visit = [&](const Type* part) {
        if (part && part->entity()) parts.push_back(part->entity());
        if (part && !part->entity()) find_named_parts(*part, parts);
    };
    visit(type.element());
    visit(type.key());
    for (const Field& field : type.fields()) visit(field.type);
}

}  // namespace

// Only run-time types can be deleted, and only they can hold one. None changes once it has been defined.
std::vector<const Type*> TypeRegistry::holders_of(const Type& part) {
    for (std::vector<Entity> parts; searched_ < types_.size(); ++searched_) {
        const Type& whole = *types_[searched_];
        parts.clear();
        if (whole.entity() && !whole.native()) find_named_parts(whole, parts);
        for (const Entity held : parts) holders_.insert(held.bits(), &whole);
    }
    std::vector<const Type*> found;
    static_cast<void>(holders_.find_if(part.entity().bits(), [&](const Type* whole) {
        found.push_back(whole);
        return false;
    }));
    std::ranges::sort(found, {}, &Type::entity);
    return found;
}

}  // namespace kith::detail
