#include "kith/core/detail/memberships.hpp"

#include "kith/core/detail/failure.hpp"

namespace kith::detail {

std::uint32_t Memberships::enrol(Index id) {
    if (unused_.empty()) {
        ids_.push_back(id);
        return static_cast<std::uint32_t>(ids_.size() - 1);
    }
    const std::uint32_t number = unused_.extract(unused_.begin()).value();
    ids_[number] = id;
    return number;
}

void Memberships::withdraw(std::uint32_t number) {
    ids_[number] = 0;
    if_memory_allows([&] { unused_.insert(number); });
}

void Memberships::renumber(std::vector<Index> stores) {
    *this = Memberships{masks_.allocator()};
    ids_ = std::move(stores);
    for (std::uint32_t number = 0; number < ids_.size(); ++number) {
        if (ids_[number] == 0) unused_.insert(number);
    }
}

void Memberships::mark_slowly(Index entity, std::uint32_t number) {
    if (entity >= masks_.size()) masks_.resize(std::size_t{entity} + 256);
    masks_[entity] |= std::uint64_t{1} << (number < overflow_bit ? number : overflow_bit);
    if (number >= overflow_bit) overflow_.insert(pack(entity, number));
}

void Memberships::clear_overflow(Index entity) {
    overflow_.erase(overflow_.lower_bound(pack(entity, 0)), overflow_.upper_bound(pack(entity, ~0U)));
}

}  // namespace kith::detail
