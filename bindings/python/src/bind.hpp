// The functions of `kith._core`, by topic. The package's classes call them, and `_core.pyi` gives their types.
#pragma once

#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>

#include <utility>

#include "session.hpp"

namespace kith::python {

using Turn = Session::Turn;

/// Adds a function to the module. nanobind would refuse `None` with its own message, so that is let through.
template <class Returned, class... Parameters>
void bind(nb::module_& core, const char* name, Returned (*function)(Parameters...)) {
    core.def(name, function, (static_cast<void>(sizeof(Parameters)), nb::arg().none())...);
}

void bind_entities(nb::module_& core);
void bind_types(nb::module_& core);
void bind_bulk(nb::module_& core);
void bind_queries(nb::module_& core);
void bind_graphs(nb::module_& core);
void bind_files(nb::module_& core);
void bind_changes(nb::module_& core);

}  // namespace kith::python
