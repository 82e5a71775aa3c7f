#include "kith/core/detail/entity_index.hpp"

namespace kith::detail {

bool EntityIndex::issued(Entity entity) const {
    if (entity.index >= records_.size()) return false;
    const std::uint32_t current = records_[entity.index].generation;
    if (is_reserved(entity.index)) return entity.generation == reserved_generation && current != 0;
    return alive(entity) || entity.generation < current;
}

void EntityIndex::allocate_reserved(Index index) {
    assert(is_reserved(index));
    if (index >= records_.size()) records_.resize(std::size_t{index} + 1);
    records_[index].generation = reserved_generation;
    ++count_;
}

}  // namespace kith::detail
