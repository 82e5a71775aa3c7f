// An allocator that counts, checks how its blocks come back, and can be made to fail.
#pragma once

#include <atomic>

#include "kith/core/allocator.hpp"
#include "out_of_memory/global_heap.hpp"

class CountingAllocator final : public kith::Allocator {
public:
    void* allocate(std::size_t bytes, std::size_t alignment) override {
        if (allocations_left >= 0 && allocations_left-- == 0) return nullptr;
        ++allocations;
        live_bytes += bytes;
        live_alignments_ += alignment;
        return global_heap::allocate_uncounted(bytes, alignment);
    }
    void deallocate(void* block, std::size_t bytes, std::size_t alignment) noexcept override {
        wrong_sizes_ += global_heap::free_uncounted(block) != bytes ? 1 : 0;
        live_bytes -= bytes;
        live_alignments_ -= alignment;
    }
    [[nodiscard]] bool has_all_back() const { return live_bytes == 0 && live_alignments_ == 0 && wrong_sizes_ == 0; }

    /// Until one fails; negative for never. Set it only while there is one thread.
    long allocations_left = -1;
    std::atomic<std::size_t> allocations = 0;
    std::atomic<std::size_t> live_bytes = 0;

private:
    std::atomic<std::size_t> live_alignments_ = 0;
    std::atomic<std::size_t> wrong_sizes_ = 0;
};
