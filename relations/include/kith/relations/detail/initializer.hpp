// Where the value of an id that is being added comes from.
#pragma once

#include <cstddef>
#include <new>
#include <type_traits>
#include <utility>

#include "kith/core/entity.hpp"

namespace kith::detail {

/// The default one asks for the type's default value, and leaves a value that is already there alone.
struct Initializer {
    enum class Kind : unsigned char { none, move, copy, build };

    Kind kind = Kind::none;
    void* object = nullptr;
    void (*build)(void* object, void* at) = nullptr;

    /// Whether a value was given.
    explicit operator bool() const { return kind != Kind::none; }

    /// The object must not be in a table.
    static Initializer moving(void* object) { return {Kind::move, object}; }
    /// The object must not be in a table.
    static Initializer copying(const void* object) { return {Kind::copy, const_cast<void*>(object)}; }
    /// `function(void* at)` constructs it in place.
    template <class Function>
    static Initializer building(Function& function) {
        return {Kind::build, &function, [](void* object, void* at) { (*static_cast<Function*>(object))(at); }};
    }
};

/// Constructs a value in a column. A constructor that threw would leave a gap there, so that ends the program instead.
template <class T>
void move_into(void* memory, T& value) noexcept {
    if constexpr (!std::is_empty_v<T>) ::new (memory) T(std::move(value));
}

/// Constructs copies of a value, which is only bytes, in the rows of a column.
template <class T>
void fill_column(void* memory, std::size_t count, const T& value) noexcept {
    const T copy = value;  // which no store can change
    for (std::size_t row = 0; !std::is_empty_v<T> && row < count; ++row) ::new (static_cast<T*>(memory) + row) T(copy);
}

}  // namespace kith::detail
