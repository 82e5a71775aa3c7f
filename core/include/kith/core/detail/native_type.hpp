// What the compiler knows about a C++ type, as constant data that belongs to no world.
#pragma once

#include <cstdint>
#include <new>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>

#include "kith/core/detail/binary.hpp"
#include "kith/core/detail/copyable.hpp"
#include "kith/core/detail/type_traits.hpp"

namespace kith {

class Type;

/// Whether kith may use the `==` of a `T`. Specialise it as false for a class whose `==` does not compile.
template <class T>
inline constexpr bool is_comparable =
    std::is_class_v<T> && !detail::Wrapper<T> && requires(const T& a) { static_cast<bool>(a == a); };

}  // namespace kith

namespace kith::detail {

class TypeRegistry;

/// The name, layout and special members of a C++ type.
struct NativeType {
    std::string_view name;    ///< As this compiler spells it.
    std::uint32_t name_hash;  ///< Equal across shared libraries.
    std::uint32_t size;       ///< 0 for an empty type.
    std::uint32_t alignment;
    bool file_local;     ///< In an anonymous namespace or a function. Clang hides the latter: use `same_type`.
    bool trivial;        ///< memcpy copies and relocates it, and it has no destructor.
    const void* binary;  ///< Differs between an executable and each shared library.

    void (*construct)(void* at) = nullptr;                  ///< Null without a default constructor.
    void (*destroy)(void* value) = nullptr;                 ///< Null when there is nothing to do.
    void (*copy)(void* to, const void* from) = nullptr;     ///< Null when trivial or not copyable.
    void (*move)(void* to, void* from) = nullptr;           ///< Null when trivial or immovable.
    void (*relocate)(void* to, void* from) = nullptr;       ///< Null when trivial or immovable.
    bool (*equal)(const void* a, const void* b) = nullptr;  ///< Null without an `operator==` of its own.
    void (*describe)(TypeRegistry& registry, Type& type) = nullptr;
    bool construct_may_throw = false;
};

/// Whether two records stand for one type: a shared library may have a record of its own.
[[nodiscard]] bool same_type(const NativeType& a, const NativeType& b);

/// Defined in reflect.hpp, which whoever uses `native_type` includes.
template <class T>
void describe_native(TypeRegistry& registry, Type& type);

constexpr std::uint32_t hash_name(std::string_view name) {
    std::uint32_t hash = 2166136261U;
    for (const char letter : name) hash = (hash ^ static_cast<unsigned char>(letter)) * 16777619U;
    return hash;
}

constexpr bool is_local_name(std::string_view name) {
    const auto has = [name](std::string_view mark) { return name.find(mark) != std::string_view::npos; };
    return has("{anonymous}") || has("(anonymous ") || has("`") || has(")::") || has(" const::") || has("<lambda");
}

template <class T>
constexpr NativeType make_native_type() {
    constexpr std::string_view name = type_name<T>();
    constexpr bool trivial = std::is_trivially_copyable_v<T> && std::is_copy_constructible_v<T>;
    NativeType type{name,    hash_name(name), std::is_empty_v<T> ? 0 : sizeof(T), alignof(T), is_local_name(name),
                    trivial, &this_binary};
    type.describe = &describe_native<T>;
    if constexpr (std::is_default_constructible_v<T>) {
        type.construct = [](void* at) { ::new (at) T(); };
        type.construct_may_throw = !std::is_nothrow_default_constructible_v<T>;
    }
    if constexpr (!std::is_trivially_destructible_v<T>) {
        type.destroy = [](void* value) { static_cast<T*>(value)->~T(); };
    }
    if constexpr (!trivial && is_copyable<T>) {
        type.copy = [](void* to, const void* from) { ::new (to) T(*static_cast<const T*>(from)); };
    }
    if constexpr (!trivial && std::is_move_constructible_v<T>) {
        type.move = [](void* to, void* from) { ::new (to) T(std::move(*static_cast<T*>(from))); };
        type.relocate = [](void* to, void* from) {
            ::new (to) T(std::move(*static_cast<T*>(from)));
            static_cast<T*>(from)->~T();
        };
    }
    if constexpr (is_comparable<T>) {
        type.equal = [](const void* a, const void* b) {
            return static_cast<bool>(*static_cast<const T*>(a) == *static_cast<const T*>(b));
        };
    }
    return type;
}

/// The record of `T`.
template <class T>
inline constexpr NativeType native_type = make_native_type<T>();

}  // namespace kith::detail
