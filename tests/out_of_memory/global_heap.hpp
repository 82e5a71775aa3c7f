// This program replaces `operator new`, so that tests can count what it gives, and make it fail.
#pragma once

#include <atomic>
#include <cstddef>

namespace global_heap {

// NOLINTBEGIN(cppcoreguidelines-avoid-non-const-global-variables)
/// Until one fails; negative for never. Set it only while there is one thread.
inline long allocations_left = -1;
inline std::atomic<std::size_t> allocations = 0;
inline std::atomic<std::size_t> live_bytes = 0;
// NOLINTEND(cppcoreguidelines-avoid-non-const-global-variables)

/// A block that is not counted, for `free_uncounted`. Null if there is no memory.
void* allocate_uncounted(std::size_t size, std::size_t alignment);
/// Returns the size that it was asked for with.
std::size_t free_uncounted(void* block);

}  // namespace global_heap
