#include "kith/core/detail/entity_index.hpp"

#include <algorithm>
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

void EntityIndex::make_room(std::size_t count) {
    if (count <= free_.size()) return;
    const std::size_t fresh = count - free_.size();
    if (fresh > ~Index{0}) throw std::bad_alloc{};
    const std::size_t end = fresh_ + fresh + fresh / (reserved_stride - 1) + 1;
    if (end > ~Index{0}) throw std::bad_alloc{};
    extend(static_cast<Index>(end));
}

void EntityIndex::allocate_all(std::span<Entity> made) {
    count_ += made.size();
    auto next = made.begin();
    for (; next != made.end() && !free_.empty(); ++next) *next = handle(free_.take_back());
    Index fresh = fresh_;
    for (; next != made.end(); ++next) {
        if (fresh % reserved_stride == 0) ++fresh;
        *next = {fresh++, 0};
    }
    fresh_ = fresh;
}

void EntityIndex::release_last_first(std::span<const Index> indexes) {
    count_ -= indexes.size();
    Index* freed = free_.extend(indexes.size());
    for (auto index = indexes.rbegin(); index != indexes.rend(); ++index) {
        rows_[*index] = 0;
        if (starts_next_generation(*index)) *freed++ = *index;
    }
    free_.resize(static_cast<std::size_t>(freed - free_.data()));
}

void EntityIndex::take_off_free_list(std::span<const Index> slots) {
    if (slots.empty()) return;
    // A restore may have gone back to before a slot's first use.
    extend(slots.back());
    for (; fresh_ <= slots.back(); ++fresh_) {
        if (!is_reserved(fresh_)) free_.push_back(fresh_);
    }
    const auto is_taken = [&](Index slot) { return std::ranges::binary_search(slots, slot); };
    auto left = std::ranges::count_if(slots, [&](Index slot) { return generations_[slot] != reserved_generation; });
    Index* first = free_.end();
    while (left != 0 && first != free_.begin()) left -= is_taken(*--first) ? 1 : 0;
    free_.resize(static_cast<std::size_t>(std::remove_if(first, free_.end(), is_taken) - free_.begin()));
}

void EntityIndex::adopt(FlatArray<std::uint16_t> slot_generations, std::span<const Index> freed, Index unused,
                        std::size_t added) {
    extend(static_cast<Index>(slot_generations.size() - 1));
    slot_generations.resize(span());
    generations_ = std::move(slot_generations);
    free_.clear();
    std::ranges::copy(freed, free_.extend(freed.size()));
    fresh_ = unused;
    count_ += added;
}

void EntityIndex::clear() {
    rows_.resize(0);
    count_ = 0;
}

std::span<const Index> EntityIndex::free_slots() const { return {free_.data(), free_.size()}; }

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
