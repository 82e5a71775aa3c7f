#include "kith/core/detail/failure.hpp"

#include <new>

namespace kith::detail {

void if_memory_allows(FunctionRef<void()> work) noexcept {
    try {
        work();
    } catch (const std::bad_alloc&) {  // NOLINT(bugprone-empty-catch): the memory stays in use, which harms nothing
    }
}

}  // namespace kith::detail
