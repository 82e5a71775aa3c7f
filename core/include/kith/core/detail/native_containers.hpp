// Type-erased access to C++ lists, sets, maps, optionals, owning pointers and variants.
#pragma once

#include <cstddef>
#include <type_traits>
#include <utility>

#include "kith/core/detail/type_traits.hpp"
#include "kith/core/type.hpp"

namespace kith::detail {

template <class T>
concept Writable = std::is_object_v<T> && !std::is_const_v<T> && !std::is_volatile_v<T>;

/// What a load can make, fill and move into a container.
template <class T>
concept Insertable = Writable<T> && std::is_move_constructible_v<T> &&
                     (std::is_default_constructible_v<T> || std::is_trivially_copyable_v<T>);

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
        } else if constexpr (SetLike<T>) {
            elements.insert(std::move(*static_cast<typename T::value_type*>(element)));
        } else {
            elements.push_back(std::move(*static_cast<typename T::value_type*>(element)));
        }
    }
};

template <class T>
consteval ContainerOps make_container_ops() {
    using Native = NativeContainer<T>;
    ContainerOps ops{&Native::length, &Native::each, &Native::clear, &Native::insert};
    if constexpr (SetLike<T>) {
        ops.is_set = true;
        ops.is_sorted = requires { typename T::key_compare; };
        ops.is_unique = requires(T& set, typename T::value_type& element) { set.insert(std::move(element)).second; };
    }
    return ops;
}

template <class T>
inline constexpr ContainerOps container_ops = make_container_ops<T>();

/// A `std::unique_ptr`, as an optional.
template <class T>
struct NativePointer {
    using Element = typename T::element_type;

    static std::size_t length(const void* pointer) { return *static_cast<const T*>(pointer) ? 1 : 0; }
    static void each(const Type& /*type*/, const void* pointer, ElementVisitor visit) {
        if (const Element* element = static_cast<const T*>(pointer)->get()) visit(nullptr, element);
    }
    static void clear(const Type& /*type*/, void* pointer) { static_cast<T*>(pointer)->reset(); }
    static void insert(const Type& /*type*/, void* pointer, void* /*key*/, void* element) {
        static_cast<T*>(pointer)->reset(new Element(std::move(*static_cast<Element*>(element))));
    }
};

template <class T>
inline constexpr ContainerOps pointer_ops{.length = &NativePointer<T>::length,
                                          .each = &NativePointer<T>::each,
                                          .clear = &NativePointer<T>::clear,
                                          .insert = &NativePointer<T>::insert,
                                          .is_pointer = true};

/// A `std::variant`, as an optional of its alternative `I`. An alternative without data shows as `true`.
template <class T, std::size_t I, class Alternative>
struct NativeAlternative {
    static std::size_t length(const void* variant) { return static_cast<const T*>(variant)->index() == I ? 1 : 0; }
    static void each(const Type& /*type*/, const void* variant, ElementVisitor visit) {
        static constexpr bool present = true;
        const void* held = get_if<I>(static_cast<const T*>(variant));
        if (held) visit(nullptr, std::is_empty_v<Alternative> ? &present : held);
    }
    // A variant cannot be empty: it keeps an alternative until it is given another.
    static void clear(const Type& /*type*/, void* /*variant*/) {}
    static void insert(const Type& /*type*/, void* variant, void* /*key*/, [[maybe_unused]] void* element) {
        if constexpr (std::is_empty_v<Alternative> && std::is_default_constructible_v<Alternative>) {
            static_cast<T*>(variant)->template emplace<I>();
        } else {
            static_cast<T*>(variant)->template emplace<I>(std::move(*static_cast<Alternative*>(element)));
        }
    }
};

template <class T, std::size_t I, class Alternative>
inline constexpr ContainerOps alternative_ops{.length = &NativeAlternative<T, I, Alternative>::length,
                                              .each = &NativeAlternative<T, I, Alternative>::each,
                                              .clear = &NativeAlternative<T, I, Alternative>::clear,
                                              .insert = &NativeAlternative<T, I, Alternative>::insert,
                                              .is_alternative = true};

}  // namespace kith::detail
