// Aligned blocks of raw memory, which grow without copying where the system allows it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <utility>

#include "kith/core/detail/hints.hpp"
#include "kith/core/memory_use.hpp"

namespace kith {
class Allocator;
}

namespace kith::detail {

inline constexpr std::size_t cache_line = 64;

/// Here and in every container, a null allocator stands for the global heap. Running out throws `std::bad_alloc`.
[[nodiscard]] void* allocate_block(Allocator* allocator, std::size_t bytes, std::size_t alignment);
void free_block(Allocator* allocator, void* block, std::size_t bytes, std::size_t alignment) noexcept;

/// Owns uninitialised bytes, aligned to a cache line at least.
///
/// A block carries its allocator wherever it is moved, so it always goes back to the right one. Assigning `{}` frees
/// the block and keeps the allocator. The same then holds of the containers that are made of these.
class Memory {
public:
    Memory() = default;
    explicit Memory(Allocator* allocator) : allocator_{allocator} {}
    explicit Memory(std::size_t bytes, std::size_t aligned_to = cache_line, Allocator* allocator = nullptr);
    Memory(Memory&& other) noexcept : allocator_{other.allocator_} { swap(other); }
    Memory& operator=(Memory other) noexcept {
        if (!other.data_ && !other.allocator_) other.allocator_ = allocator_;
        swap(other);
        return *this;
    }
    ~Memory();

    [[nodiscard]] std::byte* data() const { return data_; }
    [[nodiscard]] std::size_t size() const { return static_cast<std::size_t>(shape_ >> alignment_bits); }
    [[nodiscard]] Allocator* allocator() const { return allocator_; }

    /// Makes the block at least `bytes` long, and keeps its first `used` bytes.
    void resize(std::size_t bytes, std::size_t used, std::size_t aligned_to = cache_line);

private:
    static constexpr unsigned alignment_bits = 8;

    [[nodiscard]] std::size_t alignment() const { return std::size_t{1} << (shape_ & ((1U << alignment_bits) - 1)); }
    void set_shape(std::size_t bytes, std::size_t aligned_to);
    void swap(Memory& other) noexcept {
        std::swap(data_, other.data_);
        std::swap(shape_, other.shape_);
        std::swap(allocator_, other.allocator_);
    }

    std::byte* data_ = nullptr;
    // The size, then the logarithm of the alignment. With one word for both, a table's busy members fit a cache line.
    std::uint64_t shape_ = 0;
    Allocator* allocator_ = nullptr;
};

}  // namespace kith::detail
