// Where a world gets its memory.
#pragma once

#include <cstddef>

namespace kith {

/// It must outlive its world and all that was made from that: snapshots, queries, watches, indexes and schedules.
/// Each thread that uses the world may call it, a schedule's workers too. It must not use the world.
class Allocator {
public:
    virtual ~Allocator() = default;

    /// A block of `bytes`, which is never 0, aligned to a power of two. Null means that memory has run out.
    [[nodiscard]] virtual void* allocate(std::size_t bytes, std::size_t alignment) = 0;
    /// Takes a block back, with the size and the alignment that it was asked for with.
    virtual void deallocate(void* block, std::size_t bytes, std::size_t alignment) noexcept = 0;
};

}  // namespace kith
