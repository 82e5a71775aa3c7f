// Turns a lack of memory into an error that the program can survive.
#pragma once

#include <cstdint>
#include <optional>

namespace kith::cli {

/// Linux promises more memory than it has, and kills a process that uses it. While one of these lives, asking for more
/// than is free throws `std::bad_alloc` instead. On other systems it does nothing.
class MemoryCeiling {
public:
    MemoryCeiling();
    MemoryCeiling(const MemoryCeiling&) = delete;
    MemoryCeiling& operator=(const MemoryCeiling&) = delete;
    ~MemoryCeiling();

private:
    std::optional<std::uint64_t> previous_limit_;
};

}  // namespace kith::cli
