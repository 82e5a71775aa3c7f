// Aligned blocks of raw memory, which grow without copying where the system allows it.
#pragma once

#include <cstddef>
#include <cstring>
#include <utility>

#include "kith/core/detail/hints.hpp"

namespace kith::detail {

inline constexpr std::size_t cache_line = 64;

/// Owns uninitialised bytes, aligned to a cache line at least.
class Memory {
public:
    Memory() = default;
    explicit Memory(std::size_t bytes, std::size_t alignment = cache_line);
    Memory(Memory&& other) noexcept { swap(other); }
    Memory& operator=(Memory other) noexcept {
        swap(other);
        return *this;
    }
    ~Memory();

    [[nodiscard]] std::byte* data() const { return data_; }
    [[nodiscard]] std::size_t size() const { return size_; }

    /// Makes the block at least `bytes` long, and keeps its first `used` bytes.
    void resize(std::size_t bytes, std::size_t used, std::size_t alignment = cache_line);

private:
    void swap(Memory& other) noexcept {
        std::swap(data_, other.data_);
        std::swap(size_, other.size_);
        std::swap(alignment_, other.alignment_);
    }

    std::byte* data_ = nullptr;
    std::size_t size_ = 0;
    std::size_t alignment_ = cache_line;
};

}  // namespace kith::detail
