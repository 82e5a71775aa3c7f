// Copies one value whose size is known only at run time.
#pragma once

#include <cstddef>
#include <cstring>

#include "kith/core/detail/hints.hpp"

namespace kith::detail {

/// Reads the first and last `half` bytes, which may overlap, before it writes any.
template <std::size_t half>
KITH_INLINE void copy_halves(void* to, const void* from, std::size_t size) {
    std::byte front[half];
    std::byte back[half];
    std::memcpy(front, from, half);
    std::memcpy(back, static_cast<const std::byte*>(from) + size - half, half);
    std::memcpy(to, front, half);
    std::memcpy(static_cast<std::byte*>(to) + size - half, back, half);
}

/// As `memmove`. The sizes that most components have take no call.
KITH_INLINE void copy_bytes(void* to, const void* from, std::size_t size) {
    if (size >= 8 && size <= 16) return copy_halves<8>(to, from, size);
    if (size >= 4 && size < 8) return copy_halves<4>(to, from, size);
    if (size > 16 && size <= 32) return copy_halves<16>(to, from, size);
    std::memmove(to, from, size);
}

}  // namespace kith::detail
