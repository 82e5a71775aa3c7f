// Small blocks of a few sizes, cut from slabs: the memory of short lists.
#pragma once

#include <array>
#include <bit>
#include <cstddef>

#include "kith/core/detail/allocated.hpp"

namespace kith::detail {

/// Sizes up to `largest` are powers of two. A block never moves. A larger one comes straight from the allocator, and
/// its owner must release it.
class BlockPool {
public:
    static constexpr std::size_t smallest = 16;
    static constexpr std::size_t largest = 512;

    BlockPool() = default;
    explicit BlockPool(Allocator* from) : slabs_(from) {}

    [[nodiscard]] Allocator* allocator() const { return slabs_.get_allocator().allocator; }
    [[nodiscard]] MemoryUse memory_use() const {
        return MemoryUse{used_ + unpooled_, in_slabs_ + unpooled_} + memory_use_of(slabs_);
    }

    [[nodiscard]] void* allocate(std::size_t bytes);
    void release(void* block, std::size_t bytes);
    /// Whether every block has been released.
    [[nodiscard]] bool empty() const { return blocks_ == 0; }
    /// Whether most of a good deal of memory is free, which only moving to a new pool gives back.
    [[nodiscard]] bool is_wasteful() const { return cut_ > 4 * used_ + 64 * largest; }

private:
    struct FreeBlock {
        FreeBlock* next;
    };

    static bool is_pooled(std::size_t bytes);
    void* cut(std::size_t bytes);
    FreeBlock*& free_list(std::size_t bytes) { return free_[std::countr_zero(bytes / smallest)]; }

    std::array<FreeBlock*, std::bit_width(largest / smallest)> free_{};
    Vector<Memory> slabs_;
    std::size_t left_ = 0;  // at the end of the last slab
    std::size_t cut_ = 0;
    std::size_t used_ = 0;
    std::size_t blocks_ = 0;
    std::size_t in_slabs_ = 0;
    std::size_t unpooled_ = 0;
};

}  // namespace kith::detail
