// Recognises standard containers by their shape, so that their headers need not be included.
#pragma once

#include <cstddef>
#include <string>
#include <type_traits>
#include <utility>

namespace kith {
namespace detail {

template <class T>
concept TupleLike = requires { std::tuple_size<T>::value; };

template <class T>
concept ArrayLike = TupleLike<T> && requires(T& array) {
    typename T::value_type;
    array.data();
};

template <class T>
concept ListLike = !std::is_same_v<T, std::string> && requires(T& list, typename T::value_type& element) {
    list.push_back(std::move(element));
    list.clear();
    list.size();
    list.begin();
};

template <class T>
concept MapLike = requires(T& map, typename T::key_type& key, typename T::mapped_type& element) {
    map.try_emplace(std::move(key), std::move(element));
    map.clear();
    map.size();
};

template <class T>
concept OptionalLike = requires(T& optional) {
    typename T::value_type;
    optional.has_value();
    optional.reset();
};

/// Standard wrappers declare `==` and a copy constructor whether or not their contents have them.
template <class T>
concept Wrapper = TupleLike<T> || OptionalLike<T> || requires(T& value) {
    typename T::value_type;
    value.size();
} || requires(T& value) { value.valueless_by_exception(); };

template <class T, int Depth>
consteval bool can_copy();

// Stand-ins for the initialisers of an aggregate's members, which are never called.
template <std::size_t>
struct AnyMember {
    template <class M>
    operator M() const;
};
template <std::size_t, int Depth>
struct CopyableMember {
    template <class M>
        requires(can_copy<M, Depth>())
    operator M() const;
    template <class M>
        requires(!can_copy<M, Depth>())
    operator M() const = delete;
};

template <class T, int Depth, std::size_t... I>
consteval bool can_copy_members(std::index_sequence<I...> /*members*/) {
    constexpr std::size_t max_members = 32;
    if constexpr (sizeof...(I) > max_members || !requires { T{AnyMember<I>{}...}; }) {
        return true;
    } else if constexpr (!requires { T{CopyableMember<I, Depth>{}...}; }) {
        return false;
    } else {
        return can_copy_members<T, Depth>(std::make_index_sequence<sizeof...(I) + 1>{});
    }
}

// Sees through `std::vector<std::unique_ptr<X>>`, and aggregates that hold one, which claim to be copyable.
template <class T, int Depth>
consteval bool can_copy() {
    if constexpr (!std::is_copy_constructible_v<T>) {
        return false;
    } else if constexpr (Depth == 0 || std::is_trivially_copyable_v<T> || std::is_same_v<T, std::string>) {
        return true;
    } else if constexpr (MapLike<T>) {
        return can_copy<typename T::mapped_type, Depth - 1>();
    } else if constexpr (Wrapper<T> && requires { typename T::value_type; }) {
        return can_copy<typename T::value_type, Depth - 1>();
    } else if constexpr (std::is_aggregate_v<T>) {
        return can_copy_members<T, Depth - 1>(std::make_index_sequence<1>{});
    } else {
        return true;
    }
}

}  // namespace detail

/// Whether kith may copy a `T`. Specialise it as false for a class whose copy constructor does not compile.
template <class T>
inline constexpr bool is_copyable = detail::can_copy<T, 4>();

}  // namespace kith
