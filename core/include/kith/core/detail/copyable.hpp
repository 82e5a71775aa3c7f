// Sees through `std::vector<std::unique_ptr<X>>`, and whatever holds one: they claim to be copyable, and are not.
//
// An aggregate's members are found by initialising it. `struct { char name[2]; Jobs jobs; Vec at; }` takes at most four
// initialisers, one for each element of the array, and no fewer if `Vec` has no default. It can be copied if it also
// takes four that convert to copyable types only.
#pragma once

#include <cstddef>
#include <string>
#include <type_traits>
#include <utility>

#include "kith/core/detail/type_traits.hpp"

namespace kith {
namespace detail {

/// How deep types are looked into. It ends the search in a type that holds a list of itself.
inline constexpr int max_copy_depth = 12;
/// The most initialisers tried, and the most that an aggregate may need. Both bound the time to compile.
inline constexpr std::size_t max_initialisers = 1024 + 64;
inline constexpr std::size_t max_needed_initialisers = 256 + 64;

template <class T, int Depth>
consteval bool can_copy();

}  // namespace detail

/// Whether kith may copy a `T`. Specialise it as false for a class whose copy constructor does not compile.
template <class T>
inline constexpr bool is_copyable = detail::can_copy<T, detail::max_copy_depth>();

namespace detail {

// Stand-ins for initialisers, which are never called. The conversion to a reference is for members that are one.
struct AnyMember {
    template <class M>
    operator M() const&&;
    template <class M>
        requires(!std::is_const_v<M>)
    operator M&() const&;
};
template <int Depth>
struct CopyableMember {
    // A `std::any` asks whether the stand-in can be copied, which must not ask the same again.
    template <class M, class Plain = std::remove_cv_t<M>>
        requires(!std::is_same_v<Plain, CopyableMember> && can_copy<Plain, Depth>())
    operator M() const&&;
    // Not const, or it would lose to the constructor of a variant that has a copyable alternative.
    template <class M, class Plain = std::remove_cv_t<M>>
        requires(!std::is_same_v<Plain, CopyableMember> && !can_copy<Plain, Depth>())
    operator M() && = delete;
    template <class M>
        requires(!std::is_const_v<M>)
    operator M&() const&;
};

template <class Member, std::size_t>
using Repeated = Member;

template <class T, class Member, std::size_t... I>
consteval bool takes_each(std::index_sequence<I...> /*initialisers*/) {
    return requires { T{Repeated<Member, I>{}...}; };
}

template <class T, std::size_t Count, class Member = AnyMember>
inline constexpr bool takes = takes_each<T, Member>(std::make_index_sequence<Count>{});

template <class T>
concept PastTheLimit = sizeof(T) >= max_initialisers && takes<T, max_initialisers>;

// The first count in [Begin, End) that `T` takes, or 0. Halving the range keeps the recursion shallow.
template <class T, std::size_t Begin, std::size_t End>
consteval std::size_t fewest_initialisers() {
    constexpr std::size_t middle = (Begin + End) / 2;
    if constexpr (middle == Begin) {
        return takes<T, Begin> ? Begin : 0;
    } else if constexpr (constexpr std::size_t found = fewest_initialisers<T, Begin, middle>(); found != 0) {
        return found;
    } else {
        return fewest_initialisers<T, middle, End>();
    }
}

// `T` takes `Count` initialisers, and not `TooMany`. The count doubles until it fails, and the gap is then halved.
template <class T, std::size_t Count, std::size_t TooMany>
consteval std::size_t most_initialisers() {
    constexpr std::size_t next = 3 * Count < TooMany ? 2 * Count : (Count + TooMany) / 2;
    if constexpr (next == Count) {
        return Count;
    } else if constexpr (takes<T, next>) {
        return most_initialisers<T, next, TooMany>();
    } else {
        return most_initialisers<T, Count, next>();
    }
}

template <class T, int Depth>
consteval bool can_copy_members() {
    constexpr std::size_t fewest = fewest_initialisers<T, 1, max_needed_initialisers + 1>();
    if constexpr (fewest == 0) {
        return true;
    } else if constexpr (PastTheLimit<T>) {
        return takes<T, max_initialisers, CopyableMember<Depth>>;
    } else {
        return takes<T, most_initialisers<T, fewest, max_initialisers + 1>(), CopyableMember<Depth>>;
    }
}

template <int Depth, class... Part>
consteval bool can_copy_each(PartList<Part...> /*parts*/) {
    return (can_copy<std::remove_cv_t<Part>, Depth>() && ...);
}

template <class T, int Depth>
consteval bool can_copy() {
    if constexpr (!std::is_copy_constructible_v<T>) {
        return false;
    } else if constexpr (Depth == 0 || std::is_reference_v<T> || std::is_trivially_copyable_v<T> ||
                         std::is_same_v<T, std::string>) {
        return true;
    } else if constexpr (Composite<T>) {
        return can_copy_each<Depth - 1>(PartsOf<T>{});
    } else if constexpr (MapLike<T>) {
        return can_copy_each<Depth - 1>(PartList<typename T::key_type, typename T::mapped_type>{});
    } else if constexpr (std::is_aggregate_v<T> && !ArrayLike<T>) {
        return can_copy_members<T, Depth - 1>();
    } else if constexpr (requires { typename T::value_type; } && (Wrapper<T> || requires(T& list) { list.clear(); })) {
        return can_copy_each<Depth - 1>(PartList<typename T::value_type>{});
    } else if constexpr (Depth != max_copy_depth) {
        return is_copyable<T>;  // A class that was opted out makes its holders move-only too.
    } else {
        return true;
    }
}

}  // namespace detail
}  // namespace kith
