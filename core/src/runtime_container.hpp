// The value of a list, optional or map in a run-time type.
#pragma once

#include <cstddef>

#include "kith/core/type.hpp"

namespace kith::detail {

/// Elements are always on the heap, so the layout does not depend on their type and a type can hold a list of itself.
struct RuntimeContainer {
    void* elements = nullptr;
    void* keys = nullptr;  ///< Of a map, in the order of insertion.
    std::size_t size = 0;
    std::size_t capacity = 0;

    /// Makes a copy in raw memory.
    static void copy(const Type& type, void* to, const void* from);
    /// `clear` also frees the memory, so it serves as the destructor.
    static const ContainerOps ops;
};

}  // namespace kith::detail
