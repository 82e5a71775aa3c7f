// How much memory a part of a world takes.
#pragma once

#include <cstddef>

namespace kith {

/// In bytes. `reserved` is all that the part holds, and `used` the share of that which has live data in it.
struct MemoryUse {
    std::size_t used = 0;
    std::size_t reserved = 0;

    MemoryUse& operator+=(MemoryUse more) {
        used += more.used;
        reserved += more.reserved;
        return *this;
    }
    friend MemoryUse operator+(MemoryUse a, MemoryUse b) { return a += b; }
};

}  // namespace kith
