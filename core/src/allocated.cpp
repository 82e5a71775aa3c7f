#include "kith/core/detail/allocated.hpp"

#include <new>

namespace kith::detail {
namespace {

struct alignas(std::max_align_t) ObjectHeader {
    Allocator* allocator;
    std::size_t block_bytes;
};

}  // namespace

// Not inlined, as g++ would then see the global `new` meet this `delete`, and warn.
KITH_NOINLINE void* Allocated::operator new(std::size_t bytes, Allocator* allocator) {
    const std::size_t block_bytes = sizeof(ObjectHeader) + bytes;
    return ::new (allocate_block(allocator, block_bytes, alignof(ObjectHeader))) ObjectHeader{allocator, block_bytes} +
           1;
}

KITH_NOINLINE void Allocated::operator delete(void* object) noexcept {
    if (!object) return;
    ObjectHeader* header = static_cast<ObjectHeader*>(object) - 1;
    free_block(header->allocator, header, header->block_bytes, alignof(ObjectHeader));
}

MemoryUse Allocated::memory_use_of_object(std::size_t bytes) { return {bytes, sizeof(ObjectHeader) + bytes}; }

}  // namespace kith::detail
