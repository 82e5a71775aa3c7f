#include "kith/relations/related.hpp"

#include "kith/core/detail/linked.hpp"

namespace kith {

Related::Related(const detail::EntityIndex& entities, const detail::Linked& linked)
    : entities_{&entities}, begin_{linked.begin()}, end_{linked.end()}, size_{linked.size()} {}

std::vector<Entity> Related::to_vector() const {
    std::vector<Entity> entities;
    entities.reserve(size());
    for (const Entity entity : *this) entities.push_back(entity);
    return entities;
}

}  // namespace kith
