// Recognises standard containers by their shape, so that their headers need not be included.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>

namespace kith::detail {

template <class T>
constexpr const char* signature_with() {
#if defined(_MSC_VER) && !defined(__clang__)
    return __FUNCSIG__;
#else
    return __PRETTY_FUNCTION__;
#endif
}

/// The name of a type, as this compiler spells it.
template <class T>
constexpr std::string_view type_name() {
    constexpr std::string_view sample = signature_with<double>();
    constexpr std::size_t before = sample.find("double");
    const std::string_view signature = signature_with<T>();
    return signature.substr(before, signature.size() - sample.size() + std::string_view{"double"}.size());
}

/// For where a likeness is not enough, as kith relies on how the standard's type behaves.
template <class T>
concept Standard = type_name<T>().starts_with("std::") || type_name<T>().starts_with("class std::") ||
                   type_name<T>().starts_with("struct std::");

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
concept SetLike = std::is_same_v<typename T::key_type, typename T::value_type> && !ListLike<T> &&
                  requires(T& set, typename T::value_type& element) {
                      set.insert(std::move(element));
                      set.clear();
                      set.size();
                      set.begin();
                  };

template <class T>
concept OptionalLike = requires(T& optional) {
    typename T::value_type;
    optional.has_value();
    optional.reset();
};

template <class T>
concept VariantLike = requires(T& variant) { variant.valueless_by_exception(); };

/// A `std::unique_ptr` to one object, which `new` made. The deleter comes first, as `*` of a `std::unique_ptr<void, D>`
/// does not compile.
template <class T>
concept UniquePointer = Standard<typename T::deleter_type> && std::is_empty_v<typename T::deleter_type> &&
                        Standard<T> && requires(T& pointer) {
                            pointer.release();
                            *pointer;
                        };

/// Standard wrappers declare `==` and a copy constructor whether or not their contents have them.
template <class T>
concept Wrapper = TupleLike<T> || OptionalLike<T> || VariantLike<T> || requires(T& value) {
    typename T::value_type;
    value.size();
};

template <class... T>
struct PartList {};

template <template <class...> class Template, class... Argument>
PartList<Argument...> arguments_of(const Template<Argument...>*);

/// The elements of a pair or a tuple, or the alternatives of a variant.
template <class T>
using PartsOf = decltype(detail::arguments_of(static_cast<T*>(nullptr)));

/// A `std::pair`, a `std::tuple` or a `std::variant`.
template <class T>
concept Composite = (TupleLike<T> || VariantLike<T>) && Standard<T> && requires { typename PartsOf<T>; };

}  // namespace kith::detail
