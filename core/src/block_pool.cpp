#include "kith/core/detail/block_pool.hpp"

#include <algorithm>
#include <new>

#include "sanitized.hpp"

namespace kith::detail {

#if defined(KITH_SANITIZED)
bool BlockPool::is_pooled(std::size_t /*bytes*/) { return false; }
#else
bool BlockPool::is_pooled(std::size_t bytes) { return bytes <= largest; }
#endif

void* BlockPool::allocate(std::size_t bytes) {
    void* block = nullptr;
    if (!is_pooled(bytes)) {
        block = allocate_block(allocator(), bytes, alignof(std::max_align_t));
        unpooled_ += bytes;
    } else {
        FreeBlock*& first = free_list(bytes);
        block = first ? std::exchange(first, first->next) : cut(bytes);
        used_ += bytes;
    }
    ++blocks_;
    return block;
}

void* BlockPool::cut(std::size_t bytes) {
    if (left_ < bytes) {
        constexpr std::size_t largest_slab = std::size_t{2} << 20U;
        left_ =
            slabs_.emplace_back(std::clamp(std::bit_ceil(cut_), bytes, largest_slab), cache_line, allocator()).size();
        in_slabs_ += left_;
    }
    const Memory& slab = slabs_.back();
    std::byte* block = slab.data() + slab.size() - left_;
    left_ -= bytes;
    cut_ += bytes;
    return block;
}

void BlockPool::release(void* block, std::size_t bytes) {
    --blocks_;
    if (!is_pooled(bytes)) {
        unpooled_ -= bytes;
        return free_block(allocator(), block, bytes, alignof(std::max_align_t));
    }
    used_ -= bytes;
    FreeBlock*& first = free_list(bytes);
    first = ::new (block) FreeBlock{first};
}

}  // namespace kith::detail
