// Aligned blocks of raw memory, which grow without copying where the system allows it.
#pragma once

#include <cstddef>
#include <cstring>
#include <utility>

namespace kith::detail {

inline constexpr std::size_t cache_line = 64;

/// Owns uninitialised bytes, aligned to a cache line at least.
class Memory {
public:
    Memory() = default;
    explicit Memory(std::size_t bytes, std::size_t alignment = cache_line);
    Memory(Memory&& other) noexcept { swap(other); }
    Memory& operator=(Memory other) noexcept { return swap(other), *this; }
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

/// memcpy, with the sizes that most components have done inline.
inline void copy_bytes(void* to, const void* from, std::size_t size) {
    auto* out = static_cast<std::byte*>(to);
    const auto* in = static_cast<const std::byte*>(from);
    const auto both_ends = [&]<std::size_t half>() {  // the two copies may overlap
        std::memcpy(out, in, half);
        std::memcpy(out + size - half, in + size - half, half);
    };
    if (size >= 8 && size <= 16) return both_ends.operator()<8>();
    if (size >= 4 && size < 8) return both_ends.operator()<4>();
    if (size > 16 && size <= 32) return both_ends.operator()<16>();
    std::memcpy(out, in, size);
}

}  // namespace kith::detail
