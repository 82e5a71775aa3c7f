// What an observer is told.
#pragma once

#include <cstdint>

#include "kith/core/callback.hpp"
#include "kith/core/entity.hpp"

namespace kith {

class Commands;
class World;

/// When an observer runs.
enum class Trigger : std::uint8_t {
    add,     ///< An entity has gained the id. The whole edit is done.
    set,     ///< The id has been given a value, its first included. Writing through a pointer is not a set.
    remove,  ///< An entity is about to lose the id, or to be destroyed. Everything is still readable.
    event,   ///< The id was passed to `World::emit`.
};

/// The world cannot be edited during the call. What goes into `commands` runs as soon as the edit is done.
struct Event {
    const World& world;
    Commands& commands;
    Trigger trigger;
    Entity entity;
    /// The id itself, never a wildcard.
    Id id;
    /// The id's value or the event's payload; null if there is none.
    const void* value = nullptr;
    /// The entity on which a travelling event was emitted; otherwise `entity`.
    Entity origin;
    /// Set it to keep an event from travelling beyond this entity.
    mutable bool stop = false;
};

/// Names an observer, for `World::unobserve`.
enum class ObserverId : std::uint64_t {};

/// What an observer hears about.
struct ObserveOptions {
    /// If not null, the only entity to hear about.
    Entity entity;
};

/// Where an event goes.
struct EmitOptions {
    /// If not null, the event goes on along this relation, nearest first, to each entity once.
    Entity up;
};

}  // namespace kith
