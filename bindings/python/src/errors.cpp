#include "errors.hpp"

namespace kith::python {
namespace {

void raise_refusal(const std::exception_ptr& thrown, void* classes) {
    try {
        std::rethrow_exception(thrown);
    } catch (const Refusal& refusal) {
        const Error& error = refusal.error;
        const nb::object kind = nb::handle{static_cast<PyObject*>(classes)}[static_cast<int>(error.code)];
        const nb::object exception = kind(to_str(error.text()));
        if (error.position.line != 0) {
            exception.attr("line") = error.position.line;
            exception.attr("column") = error.position.column;
        }
        PyErr_SetObject(kind.ptr(), exception.ptr());
    }
}

}  // namespace

nb::object owned(PyObject* result) {
    if (!result) throw nb::python_error{};
    return nb::steal(result);
}

nb::object to_str(std::string_view text) {
    return owned(PyUnicode_DecodeUTF8(text.data(), static_cast<Py_ssize_t>(text.size()), "replace"));
}

std::string_view text_of(nb::handle text, std::string_view what) {
    if (!PyUnicode_Check(text.ptr())) refuse(ErrorCode::type_mismatch, expected(what, text));
    Py_ssize_t size = 0;
    const char* bytes = PyUnicode_AsUTF8AndSize(text.ptr(), &size);
    if (!bytes) throw nb::python_error{};
    return {bytes, static_cast<std::size_t>(size)};
}

std::string expected(std::string_view what, nb::handle found) {
    return "expected " + std::string{what} + ", but found " +
           (found.is_none() ? "None" : Py_TYPE(found.ptr())->tp_name);
}

// The classes are kept for good, as a translator cannot be taken back.
void set_error_classes(const nb::tuple& classes) {
    nb::register_exception_translator(&raise_refusal, classes.inc_ref().ptr());
}

}  // namespace kith::python
