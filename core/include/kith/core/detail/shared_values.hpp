// The distinct values of a shared component.
#pragma once

#include <cstdint>

#include "kith/core/detail/flat_map.hpp"
#include "kith/core/detail/pool.hpp"

namespace kith::detail {

/// One copy of each value, which lives as long as a table has its number in its key. The number is the value's hash
/// unless that is taken, so the order of tables does not depend on the order in which values came.
class SharedValues : public Allocated {
public:
    SharedValues(const Type& type, Allocator* allocator)
        : values_{type, allocator}, entries_{allocator}, by_hash_{allocator} {}

    [[nodiscard]] MemoryUse memory_use() const {
        return values_.memory_use() + entries_.memory_use() + by_hash_.memory_use();
    }

    /// The number of the value equal to `value`, which is moved from if it is new. It is never 0.
    std::uint32_t intern(void* value);
    [[nodiscard]] void* at(std::uint32_t number) const { return values_.at(entries_.find(number)->slot); }

    void guard_with(const EditLock& lock) { values_.guard_with(lock); }
    void retain(std::uint32_t number) { ++entries_.find(number)->tables; }
    void release(std::uint32_t number);
    void retype(const Type& type);

private:
    struct Entry {
        std::uint32_t slot;
        std::uint32_t tables;
        std::uint64_t hash;
    };

    [[nodiscard]] std::uint64_t hash_of(const void* value) const;

    Pool values_;
    FlatMap<std::uint32_t, Entry> entries_;
    FlatMap<std::uint64_t, std::uint32_t> by_hash_;
};

}  // namespace kith::detail
