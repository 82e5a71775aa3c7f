// Makes the first touches of a large block from the heap cheaper.
#pragma once

#include <cstddef>

namespace kith::detail {

/// Asks the system for huge pages under the block, as `Memory` does for its own. Call it before the block is written.
void prefer_huge_pages(void* block, std::size_t bytes);

}  // namespace kith::detail
