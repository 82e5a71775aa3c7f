#include "scopes/pins.hpp"

#include <atomic>
#include <mutex>

#include "kith/core/detail/binary.hpp"
#include "kith/core/detail/flat_map.hpp"

namespace kith::detail::pins {
namespace {

struct Counts {
    std::mutex mutex;
    FlatMap<std::uintptr_t, std::size_t> by_address;
};

// Never destroyed, as a buffer with static storage may outlive it.
Counts& counts() {
    static auto* const only = new Counts;
    return *only;
}

std::uintptr_t key_of(const void* address) { return reinterpret_cast<std::uintptr_t>(address); }

std::atomic<bool> has_had_scope = false;

}  // namespace

void note_scope() { has_had_scope.store(true, std::memory_order_relaxed); }

bool are_needed() { return has_had_scope.load(std::memory_order_relaxed); }

// Another world's threads may be reading the mark, but only once it is set.
void mark_unloadable(const void* binary) {
    const std::scoped_lock one_at_a_time{counts().mutex};
    if (!is_unloadable(binary)) *static_cast<char*>(const_cast<void*>(binary)) = 1;
}

void pin(const void* binary_or_type) {
    const std::scoped_lock one_at_a_time{counts().mutex};
    std::size_t* count = counts().by_address.find(key_of(binary_or_type));
    ++(count ? *count : counts().by_address.insert(key_of(binary_or_type), 0));
}

void unpin(const void* binary_or_type) noexcept {
    const std::scoped_lock one_at_a_time{counts().mutex};
    std::size_t* count = counts().by_address.find(key_of(binary_or_type));
    if (--*count == 0) counts().by_address.erase(count);
}

bool is_pinned(const void* binary_or_type) {
    const std::scoped_lock one_at_a_time{counts().mutex};
    return counts().by_address.find(key_of(binary_or_type)) != nullptr;
}

}  // namespace kith::detail::pins
