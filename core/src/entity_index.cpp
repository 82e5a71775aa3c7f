#include "kith/core/detail/entity_index.hpp"

#include <bit>
#include <new>

namespace kith::detail {

EntityIndex& EntityIndex::operator=(const EntityIndex& other) {
    if (this == &other) return *this;
    generations_ = other.generations_;
    rows_ = other.rows_;
    free_.reserve(span());
    free_ = other.free_;
    fresh_ = other.fresh_;
    count_ = other.count_;
    return *this;
}

void EntityIndex::extend(Index index) {
    const std::size_t size = (std::size_t{index} / reserved_stride + 1) * reserved_stride;
    if (size <= span()) return;
    if (size > ~Index{0}) throw std::bad_alloc{};
    free_.reserve(std::bit_ceil(size));
    generations_.resize(size);
    rows_.resize(size);
}

void EntityIndex::clear() {
    rows_.resize(0);
    count_ = 0;
}

bool EntityIndex::issued(Entity entity) const {
    if (entity.index >= span()) return false;
    const std::uint32_t current = generations_[entity.index];
    if (is_reserved(entity.index)) return entity.generation == reserved_generation && current != 0;
    return alive(entity) || entity.generation < current;
}

void EntityIndex::allocate_reserved(Index index) {
    assert(is_reserved(index));
    extend(index);
    generations_[index] = reserved_generation;
    ++count_;
}

}  // namespace kith::detail
