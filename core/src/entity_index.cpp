#include "kith/core/detail/entity_index.hpp"

namespace kith::detail {

bool EntityIndex::issued(Entity entity) const {
    if (entity.index >= span()) return false;
    const std::uint32_t current = generations_[entity.index];
    if (is_reserved(entity.index)) return entity.generation == reserved_generation && current != 0;
    return alive(entity) || entity.generation < current;
}

void EntityIndex::allocate_reserved(Index index) {
    assert(is_reserved(index));
    if (index >= span()) resize(std::size_t{index} + 1);
    generations_[index] = reserved_generation;
    ++count_;
}

}  // namespace kith::detail
