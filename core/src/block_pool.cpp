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
    ++blocks_;
    if (!is_pooled(bytes)) return ::operator new(bytes);
    used_ += bytes;
    if (FreeBlock*& first = free_list(bytes)) return std::exchange(first, first->next);
    if (left_ < bytes) {
        constexpr std::size_t largest_slab = std::size_t{2} << 20U;
        left_ = slabs_.emplace_back(std::clamp(std::bit_ceil(cut_), bytes, largest_slab)).size();
    }
    cut_ += bytes;
    const Memory& slab = slabs_.back();
    return slab.data() + slab.size() - std::exchange(left_, left_ - bytes);
}

void BlockPool::release(void* block, std::size_t bytes) {
    --blocks_;
    if (!is_pooled(bytes)) return ::operator delete(block);
    used_ -= bytes;
    FreeBlock*& first = free_list(bytes);
    first = ::new (block) FreeBlock{first};
}

}  // namespace kith::detail
