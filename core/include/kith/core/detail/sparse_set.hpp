// The holders of a component or tag that is stored outside the tables.
#pragma once

#include <optional>
#include <vector>

#include "kith/core/detail/index_map.hpp"
#include "kith/core/detail/pool.hpp"

// Last, and undone at the end.
#include "kith/core/detail/hide_macros.hpp"

namespace kith::detail {

/// Adding and removing move nothing, and a value keeps its address for as long as it exists.
class SparseSet : public Allocated {
public:
    /// `type` is null for a tag.
    explicit SparseSet(const Type* type, Allocator* allocator = nullptr) : slots_{allocator} {
        if (type) values.emplace(*type, allocator);
    }

    [[nodiscard]] MemoryUse memory_use() const {
        return slots_.memory_use() + (values ? values->memory_use() : MemoryUse{});
    }
    [[nodiscard]] std::size_t size() const { return slots_.size(); }
    [[nodiscard]] bool contains(Index entity) const { return slots_.get(entity) != 0; }
    /// Appends the holders in ascending order.
    void holders(std::vector<Index>& out) const { slots_.keys(out); }

    /// The entity's value, or null.
    [[nodiscard]] void* value(Index entity) const {
        const std::uint32_t slot = slots_.get(entity);
        return slot != 0 && values ? values->at(slot - 1) : nullptr;
    }
    /// The slot in `values` of a holder's value.
    [[nodiscard]] std::uint32_t slot(Index entity) const { return slots_.at(entity) - 1; }
    /// A holder's stamp, or null.
    [[nodiscard]] Stamp* stamp(Index entity) const { return values ? values->stamp(slots_.at(entity) - 1) : nullptr; }

    /// Adds an entity that is not there. Returns the memory in which the caller constructs its value, if it has one.
    KITH_INLINE void* insert(Index entity, Tick now) {
        if (KITH_UNLIKELY(!values)) {
            slots_.ensure(entity) = 1;
            return nullptr;
        }
        values->make_room();
        std::uint32_t& entry = slots_.ensure(entity);
        const std::uint32_t slot = values->allocate(now);
        entry = slot + 1;
        return values->at(slot);
    }
    /// Removes an entity that is there.
    KITH_INLINE void erase(Index entity) {
        const std::uint32_t slot = slots_.at(entity) - 1;
        slots_.erase(entity);
        if (KITH_LIKELY(values.has_value())) values->release(slot);
    }

    void shrink() {
        slots_.shrink();
        if (values) values->shrink();
    }

    std::optional<Pool> values;
    /// The storage's edit count when a holder last came or went.
    std::uint64_t edited = 0;

private:
    IndexMap<std::uint32_t> slots_;  // each one more than its slot in `values`
};

}  // namespace kith::detail

#include "kith/core/detail/show_macros.hpp"
