#include "arrays.hpp"

#include <array>

namespace kith::python {
namespace {

// In the order of `TypeKind`.
constexpr std::array dtypes{"bool",   "int8",   "int16",  "int32",   "int64",  "uint8",
                            "uint16", "uint32", "uint64", "float32", "float64"};

}  // namespace

Array::Array(TypeKind kind, std::size_t size)
    : Array{nb::module_::import_("numpy").attr("empty")(size, dtypes.at(static_cast<std::size_t>(kind))),
            PyBUF_WRITABLE} {}

Array::Array(nb::handle array, int flags) {
    if (PyObject_GetBuffer(array.ptr(), &buffer_, flags | PyBUF_C_CONTIGUOUS | PyBUF_FORMAT) != 0) {
        throw nb::python_error{};
    }
}

}  // namespace kith::python
