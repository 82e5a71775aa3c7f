// Entities and ids, between kith and Python. A `kith.Entity` is a world and the bits of a handle, and never a pointer.
#pragma once

#include <cstdint>
#include <vector>

#include "session.hpp"

namespace kith::python {

/// Says which class `kith.Entity` is. It has the slots `_world` and `_handle`.
void set_entity_class(nb::handle entity_class);
[[nodiscard]] bool is_entity(nb::handle object);

/// The reverse of `Entity::bits`.
inline Entity from_bits(std::uint64_t bits) {
    return {static_cast<std::uint32_t>(bits), static_cast<std::uint32_t>(bits >> 32U)};
}

/// A `kith.Entity`, or `None` for a null or dead one.
nb::object to_python(const Session& session, Entity entity);
nb::list to_python(const Session& session, const std::vector<Entity>& entities);
/// An entity, or a tuple of two.
nb::object to_python(const Session& session, Id id);

/// The handle in a `kith.Entity`, alive or not. One of another world is refused.
Entity handle_in(const Session& session, nb::handle entity);
/// The live entity that a `kith.Entity` or a path stands for.
Entity entity_of(const Session& session, nb::handle entity);
std::vector<Entity> entities_in(const Session& session, const nb::list& entities);
/// An entity, or a tuple of a relation and a target.
Id id_of(const Session& session, nb::handle id);
/// The same, where "*" may stand for either half of a pair.
Id pattern_of(const Session& session, nb::handle id);

}  // namespace kith::python
