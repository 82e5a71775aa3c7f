// Carries a description from KITH_REFLECT, wherever that stands, to the code that registers the type.
//
// A macro in a class can neither specialise a template nor be reached from outside if its section is private. It can
// instantiate a template, though, and that defines a friend function whose return type is the description.
#pragma once

#include <string_view>

namespace kith::detail {

#if defined(__GNUC__) && !defined(__clang__)
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wnon-template-friend"  // There is meant to be a plain function for each `T`.
#pragma GCC diagnostic ignored "-Wunused-function"      // It stays undefined for a type without a description.
#endif
template <class T>
struct Subject {
    friend auto describer_of(Subject);
};
#if defined(__GNUC__) && !defined(__clang__)
#pragma GCC diagnostic pop
#endif

template <class T, class Describer>
struct Announcement : Subject<T> {
    // An error of redefinition here means that a type has KITH_REFLECT twice.
    friend auto describer_of(Subject<T> /*subject*/) { return Describer{}; }
};

/// Makes `Describer`, a lambda that takes a `Describe<T>&`, the description of `T`.
template <class T, class Describer>
constexpr bool announce(Describer /*describer*/) {
    return sizeof(Announcement<T, Describer>) != 0;
}

template <class T>
using DescriberOf = decltype(describer_of(Subject<T>{}));

/// Whether `T` has a KITH_REFLECT.
template <class T>
concept Announced = requires { describer_of(Subject<T>{}); };

/// False for a type that the preprocessor has cut at a comma, such as `Pair<A`.
constexpr bool closes_its_brackets(std::string_view type) {
    int angles = 0;
    int rounds = 0;
    for (const char letter : type) {
        rounds += int{letter == '('} - int{letter == ')'};
        if (rounds == 0) angles += int{letter == '<'} - int{letter == '>'};
    }
    return angles <= 0 || type.ends_with('>');
}

}  // namespace kith::detail
