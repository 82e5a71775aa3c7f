#include "handles.hpp"

#include "gil.hpp"
#include "kith/query/detail/text.hpp"

namespace kith::python {
namespace {

// These are kept for good.
struct EntityClass {
    PyTypeObject* type = nullptr;
    nb::handle world_slot;
    nb::handle handle_slot;
} entity_class_parts;

template <class HalfOf>
Id read_id(const Session& session, nb::handle id, HalfOf half_of) {
    if (!PyTuple_Check(id.ptr())) return entity_of(session, id);
    if (PyTuple_GET_SIZE(id.ptr()) != 2)
        refuse(ErrorCode::type_mismatch, "a pair is a tuple of a relation and a target");
    return {half_of(PyTuple_GET_ITEM(id.ptr(), 0)), half_of(PyTuple_GET_ITEM(id.ptr(), 1))};
}

}  // namespace

void set_entity_class(nb::handle entity_class) {
    entity_class_parts = {reinterpret_cast<PyTypeObject*>(entity_class.inc_ref().ptr()),
                          owned(PyUnicode_InternFromString("_world")).release(),
                          owned(PyUnicode_InternFromString("_handle")).release()};
}

bool is_entity(nb::handle object) { return PyObject_TypeCheck(object.ptr(), entity_class_parts.type) != 0; }

nb::object to_python(const Session& session, Entity entity) {
    if (!session.world.alive(entity)) return nb::none();
    nb::object made = owned(PyType_GenericAlloc(entity_class_parts.type, 0));
    nb::setattr(made, entity_class_parts.world_slot, session.self());
    nb::setattr(made, entity_class_parts.handle_slot, nb::int_{entity.bits()});
    return made;
}

nb::list to_python(const Session& session, const std::vector<Entity>& entities) {
    nb::list list;
    for (std::size_t i = 0; i < entities.size(); heed_signals(i++)) list.append(to_python(session, entities[i]));
    return list;
}

nb::object to_python(const Session& session, Id id) {
    if (!id.is_pair()) return to_python(session, id.first);
    return nb::make_tuple(to_python(session, id.first), to_python(session, id.second));
}

Entity handle_in(const Session& session, nb::handle entity) {
    if (!nb::getattr(entity, entity_class_parts.world_slot).is(session.self())) {
        refuse(ErrorCode::invalid, "the entity belongs to another world: pass its path instead");
    }
    return from_bits(nb::cast<std::uint64_t>(nb::getattr(entity, entity_class_parts.handle_slot)));
}

Entity entity_of(const Session& session, nb::handle entity) {
    if (is_entity(entity)) {
        const Entity handle = handle_in(session, entity);
        if (!session.world.alive(handle)) refuse(ErrorCode::dead_entity, "the entity has been destroyed");
        return handle;
    }
    const std::string_view path = text_of(entity, "an entity or a path");
    if (const Entity found = session.world.lookup(path)) return found;
    constexpr std::size_t most_shown = 200;
    refuse(ErrorCode::unknown_name,
           "unknown entity '" + detail::syntax::harmless(detail::syntax::cut_to(path, most_shown)) + '\'');
}

std::vector<Entity> entities_in(const Session& session, const nb::list& entities) {
    std::vector<Entity> found;
    found.reserve(entities.size());
    for (const nb::handle entity : entities) found.push_back(entity_of(session, entity));
    return found;
}

Id id_of(const Session& session, nb::handle id) {
    return read_id(session, id, [&](nb::handle half) { return entity_of(session, half); });
}

Id pattern_of(const Session& session, nb::handle id) {
    return read_id(session, id, [&](nb::handle half) {
        const bool is_wildcard = PyUnicode_Check(half.ptr()) && text_of(half, "a path") == "*";
        return is_wildcard ? Any : entity_of(session, half);
    });
}

}  // namespace kith::python
