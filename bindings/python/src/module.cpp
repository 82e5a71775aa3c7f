// The extension module `kith._core`.
#include "bind.hpp"
#include "handles.hpp"

namespace kith::python {
namespace {

void set_classes(const nb::type_object& entity, const nb::tuple& errors) {
    set_entity_class(entity);
    set_error_classes(errors);
}

void bind_core(nb::module_& core) {
    // A world that is still in use when Python ends is no leak.
    nb::set_leak_warnings(false);
    nb::class_<Session>(core, "Session", nb::is_weak_referenceable())
        .def("__init__", [](nb::pointer_and_handle<Session> self) { new (self.p) Session{self.h}; });
    core.attr("version") = KITH_VERSION;
    bind(core, "set_classes", &set_classes);
    bind_entities(core);
    bind_types(core);
    bind_bulk(core);
    bind_queries(core);
    bind_graphs(core);
    bind_files(core);
    bind_changes(core);
}

}  // namespace
}  // namespace kith::python

NB_MODULE(_core, core) { kith::python::bind_core(core); }
