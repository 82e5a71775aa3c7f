// Which of the stores outside the tables (relations, or sparse sets) may mention an entity.
#pragma once

#include <bit>
#include <cstdint>
#include <set>
#include <vector>

#include "kith/core/detail/allocated.hpp"
#include "kith/core/detail/flat_map.hpp"
#include "kith/core/entity.hpp"

namespace kith::detail {

/// Lets deletion and wildcards skip the stores that an entity has nothing to do with. The first stores have a bit each
/// in a word for each entity, and later ones go in a set. Marks stay until the entity dies, so a listed store may no
/// longer mention it.
class Memberships {
public:
    explicit Memberships(Allocator* allocator) : masks_{allocator}, overflow_(allocator) {}

    [[nodiscard]] MemoryUse memory_use() const {
        const std::size_t in_set = overflow_.size() * (sizeof(std::uint64_t) + 4 * sizeof(void*));  // a usual node
        return masks_.memory_use() + MemoryUse{in_set, in_set};
    }

    /// Gives the store of `id` a number, for `mark`.
    std::uint32_t enrol(Index id);
    void withdraw(std::uint32_t number);
    /// Forgets every mark, and numbers the stores by their places in this list, which may have zeros.
    void renumber(std::vector<Index> stores);

    void mark(Index entity, std::uint32_t number) {
        if (KITH_UNLIKELY(entity >= masks_.size() || number >= overflow_bit)) return mark_slowly(entity, number);
        masks_[entity] |= std::uint64_t{1} << number;
    }
    KITH_INLINE void prefetch(Index entity) const {
        if (entity < masks_.size()) KITH_PREFETCH(&masks_[entity]);
    }
    [[nodiscard]] bool any(Index entity) const { return entity < masks_.size() && masks_[entity] != 0; }
    [[nodiscard]] bool is_marked(Index entity, std::uint32_t number) const {
        if (number >= overflow_bit) return overflow_.contains(pack(entity, number));
        return entity < masks_.size() && (masks_[entity] >> number & 1U) != 0;
    }
    void clear(Index entity) {
        if (!any(entity)) return;
        if (masks_[entity] >> overflow_bit != 0) clear_overflow(entity);
        masks_[entity] = 0;
    }

    /// Calls `visit(id)` for each store that may mention the entity.
    template <class Visit>
    void each(Index entity, Visit visit) const {
        const std::uint64_t mask = entity < masks_.size() ? masks_[entity] : 0;
        const auto visit_number = [&](std::uint32_t number) {
            if (ids_[number] != 0) visit(ids_[number]);
        };
        for (std::uint64_t rest = mask << 1U >> 1U; rest != 0; rest &= rest - 1) {
            visit_number(static_cast<std::uint32_t>(std::countr_zero(rest)));
        }
        if (mask >> overflow_bit == 0) return;
        for (auto it = overflow_.lower_bound(pack(entity, 0)); it != overflow_.end() && *it >> 32U == entity; ++it) {
            visit_number(static_cast<std::uint32_t>(*it));
        }
    }

    /// The id of each store, with 0 in unused places.
    [[nodiscard]] const std::vector<Index>& ids() const { return ids_; }

private:
    static constexpr std::uint32_t overflow_bit = 63;

    void mark_slowly(Index entity, std::uint32_t number);
    void clear_overflow(Index entity);

    FlatArray<std::uint64_t> masks_;
    std::set<std::uint64_t, std::less<>, ContainerAllocator<std::uint64_t>> overflow_;  // (entity, number)
    std::vector<Index> ids_;
    std::set<std::uint32_t> unused_;
};

}  // namespace kith::detail
