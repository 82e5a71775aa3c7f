// Type-erased access to C++ lists, optionals and maps.
#pragma once

#include <cstddef>
#include <utility>

#include "kith/core/detail/type_traits.hpp"
#include "kith/core/type.hpp"

namespace kith::detail {

template <class T>
struct NativeContainer {
    static std::size_t length(const void* container) {
        if constexpr (OptionalLike<T>) {
            return static_cast<const T*>(container)->has_value() ? 1 : 0;
        } else {
            return static_cast<const T*>(container)->size();
        }
    }

    static void each(const Type& /*type*/, const void* container, ElementVisitor visit) {
        const T& elements = *static_cast<const T*>(container);
        if constexpr (MapLike<T>) {
            for (const auto& entry : elements) visit(&entry.first, &entry.second);
        } else if constexpr (OptionalLike<T>) {
            if (elements.has_value()) visit(nullptr, &*elements);
        } else {
            for (auto at = elements.begin(); at != elements.end(); ++at) {
                const typename T::value_type& element = *at;  // A temporary, in a `std::vector<bool>`.
                visit(nullptr, &element);
            }
        }
    }

    static void clear(const Type& /*type*/, void* container) {
        if constexpr (OptionalLike<T>) {
            static_cast<T*>(container)->reset();
        } else {
            static_cast<T*>(container)->clear();
        }
    }

    static void insert(const Type& /*type*/, void* container, [[maybe_unused]] void* key, void* element) {
        T& elements = *static_cast<T*>(container);
        if constexpr (MapLike<T>) {
            elements.try_emplace(std::move(*static_cast<typename T::key_type*>(key)),
                                 std::move(*static_cast<typename T::mapped_type*>(element)));
        } else if constexpr (OptionalLike<T>) {
            elements.emplace(std::move(*static_cast<typename T::value_type*>(element)));
        } else {
            elements.push_back(std::move(*static_cast<typename T::value_type*>(element)));
        }
    }
};

template <class T>
inline constexpr ContainerOps container_ops{&NativeContainer<T>::length, &NativeContainer<T>::each,
                                            &NativeContainer<T>::clear, &NativeContainer<T>::insert};

}  // namespace kith::detail
