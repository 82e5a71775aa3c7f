// NumPy's arrays, through Python's buffer protocol, so that the module does not depend on NumPy's binary interface.
#pragma once

#include <cstddef>
#include <span>

#include "errors.hpp"
#include "kith/core/type.hpp"

namespace kith::python {

/// Whether an array can hold values of this kind as they are: `bool`, integers and floats.
constexpr bool is_plain(TypeKind kind) { return kind <= TypeKind::f64; }

/// Holds an array of one dimension, whose elements follow each other.
class Array {
public:
    /// A new one of a plain kind, for the caller to fill.
    Array(TypeKind kind, std::size_t size);
    /// An existing one, to be read.
    explicit Array(nb::handle array) : Array{array, PyBUF_SIMPLE} {}
    Array(const Array&) = delete;
    Array& operator=(const Array&) = delete;
    ~Array() { PyBuffer_Release(&buffer_); }

    [[nodiscard]] nb::object object() const { return nb::borrow(buffer_.obj); }
    /// The letter by which the `struct` module knows its elements.
    [[nodiscard]] char format() const { return buffer_.format[0]; }
    /// Its memory, as whole `T`s.
    template <class T>
    [[nodiscard]] std::span<T> as() const {
        return {static_cast<T*>(buffer_.buf), static_cast<std::size_t>(buffer_.len) / sizeof(T)};
    }

private:
    Array(nb::handle array, int flags);

    Py_buffer buffer_{};
};

}  // namespace kith::python
