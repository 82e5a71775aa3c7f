// kith's errors, on their way to being Python's exceptions.
#pragma once

#include <nanobind/nanobind.h>

#include <string>
#include <string_view>
#include <utility>

#include "kith/core/result.hpp"

namespace kith::python {

namespace nb = nanobind;

/// Holds no Python object, so it can be thrown without the GIL.
struct Refusal {
    Error error;
};

[[noreturn]] inline void refuse(ErrorCode code, std::string message) { throw Refusal{{code, std::move(message)}}; }

inline void take(const Result<>& result) {
    if (!result) throw Refusal{result.error()};
}
template <class T>
T take(Result<T> result) {
    if (!result) throw Refusal{result.error()};
    return *std::move(result);
}

/// Owns what a call of Python's C API returned, or throws the exception that it raised.
nb::object owned(PyObject* result);
/// Bytes that are not UTF-8 become U+FFFD.
nb::object to_str(std::string_view text);
/// The UTF-8 of a `str`, valid for as long as that lives. `what` names the argument if it is something else.
std::string_view text_of(nb::handle text, std::string_view what);
/// "expected ..., but found int", for an object of the wrong class.
std::string expected(std::string_view what, nb::handle found);

/// Makes each `Refusal` an instance of one of these classes, which are in the order of `ErrorCode`.
void set_error_classes(const nb::tuple& classes);

}  // namespace kith::python
