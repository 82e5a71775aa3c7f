#include "out_of_memory/global_heap.hpp"

#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <new>

namespace global_heap {
namespace {

// It lies just before each block, so that one delete serves every size and alignment.
struct Header {
    void* from_malloc;
    std::size_t size;
};

void* allocate_counted(std::size_t size, std::size_t alignment) {
    void* block = allocate_uncounted(size, alignment);
    ++allocations;
    live_bytes += block ? size : 0;
    return block;
}

void* allocate_or_throw(std::size_t size, std::size_t alignment) {
    if (allocations_left >= 0 && allocations_left-- == 0) throw std::bad_alloc{};
    void* block = allocate_counted(size, alignment);
    if (!block) throw std::bad_alloc{};
    return block;
}

void release(void* block) {
    if (block) live_bytes -= free_uncounted(block);
}

}  // namespace

// NOLINTBEGIN(cppcoreguidelines-no-malloc)
void* allocate_uncounted(std::size_t size, std::size_t alignment) {
    const Header header{std::malloc(size + alignment + sizeof(Header)), size};
    if (!header.from_malloc) return nullptr;
    std::byte* block = static_cast<std::byte*>(header.from_malloc) + sizeof header;
    block += (alignment - reinterpret_cast<std::uintptr_t>(block) % alignment) % alignment;
    std::memcpy(block - sizeof header, &header, sizeof header);
    return block;
}

std::size_t free_uncounted(void* block) {
    Header header{};
    std::memcpy(&header, static_cast<std::byte*>(block) - sizeof header, sizeof header);
    std::free(header.from_malloc);
    return header.size;
}
// NOLINTEND(cppcoreguidelines-no-malloc)

}  // namespace global_heap

void* operator new(std::size_t size) { return global_heap::allocate_or_throw(size, alignof(std::max_align_t)); }
void* operator new(std::size_t size, const std::nothrow_t& /*tag*/) noexcept {
    return global_heap::allocate_counted(size, alignof(std::max_align_t));
}
void* operator new(std::size_t size, std::align_val_t alignment) {
    return global_heap::allocate_or_throw(size, static_cast<std::size_t>(alignment));
}
void operator delete(void* block) noexcept { global_heap::release(block); }
void operator delete(void* block, std::size_t /*size*/) noexcept { global_heap::release(block); }
void operator delete(void* block, std::align_val_t /*alignment*/) noexcept { global_heap::release(block); }
void operator delete(void* block, std::size_t /*size*/, std::align_val_t /*alignment*/) noexcept {
    global_heap::release(block);
}
