// Puts standard containers and single objects in the memory of a world's allocator.
#pragma once

#include <cstddef>
#include <type_traits>
#include <vector>

#include "kith/core/detail/memory.hpp"

namespace kith::detail {

/// A container takes its allocator along when it is moved or swapped, and keeps its own when it is assigned a copy.
template <class T>
struct ContainerAllocator {
    using value_type = T;
    using propagate_on_container_move_assignment = std::true_type;
    using propagate_on_container_swap = std::true_type;

    ContainerAllocator() = default;
    ContainerAllocator(Allocator* from) : allocator{from} {}
    template <class Other>
    ContainerAllocator(ContainerAllocator<Other> other) : allocator{other.allocator} {}

    [[nodiscard]] T* allocate(std::size_t count) const {
        return static_cast<T*>(allocate_block(allocator, bytes_for(count), alignof(T)));
    }
    void deallocate(T* block, std::size_t count) const noexcept {
        free_block(allocator, static_cast<void*>(block), bytes_for(count), alignof(T));
    }
    static std::size_t bytes_for(std::size_t count) {
        return count * sizeof(T);  // NOLINT(bugprone-sizeof-expression): T may be a pointer
    }
    friend bool operator==(ContainerAllocator a, ContainerAllocator b) { return a.allocator == b.allocator; }

    Allocator* allocator = nullptr;
};

/// Give it its allocator in round brackets: braces could make that an element.
template <class T>
using Vector = std::vector<T, ContainerAllocator<T>>;

template <class T>
MemoryUse memory_use_of(const Vector<T>& vector) {
    return {ContainerAllocator<T>::bytes_for(vector.size()), ContainerAllocator<T>::bytes_for(vector.capacity())};
}

/// A base for objects that `new (allocator) T` makes. The allocator is noted in front of each, so a plain `delete`
/// finds it.
struct Allocated {
    static void* operator new(std::size_t bytes, Allocator* allocator);
    static void* operator new(std::size_t bytes) { return operator new(bytes, nullptr); }
    static void operator delete(void* object) noexcept;
    static void operator delete(void* object, Allocator* /*allocator*/) noexcept { operator delete(object); }

    /// What an object of this size takes.
    static MemoryUse memory_use_of_object(std::size_t bytes);
};

}  // namespace kith::detail
