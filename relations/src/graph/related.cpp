#include "kith/relations/related.hpp"

namespace kith {

std::vector<Entity> Related::to_vector() const {
    std::vector<Entity> entities;
    entities.reserve(size());
    for (const Entity entity : *this) entities.push_back(entity);
    return entities;
}

}  // namespace kith
