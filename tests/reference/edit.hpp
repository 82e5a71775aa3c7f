// One edit as data, so that a model, a world and a command buffer can each be given it.
#pragma once

#include "kith/relations/commands.hpp"
#include "reference/contents.hpp"

namespace reference {

/// An id that a file gives to an entity.
struct Fact {
    Entity entity;
    Id id;
    Value value;
};

/// In a `Fact`, the one unnamed entity of the file. Every other entity of a file has a path of names.
inline constexpr Entity newcomer{999'999};

struct Edit {
    /// Those up to `destroy` can be commands.
    enum Kind {
        spawn,
        add,
        set,
        remove,
        toggle,
        rename,
        destroy,
        define,
        register_type,
        spawn_with,
        set_order,
        clone,
        destroy_all,
        remove_all,
        relate_all,
        /// Merges a file of the `facts`.
        load,
        /// Moves the entity and its descendants to a new world.
        transfer_out,
        /// Moves them here from a copy of this world, to below `id.first`.
        transfer_in
    };

    Kind kind;
    Entity entity;
    Id id;
    Value value;
    /// For `toggle`, on; for `define` and `register_type`, a trivial type; for `clone`, with children.
    bool flag = false;
    std::string name;
    Entities entities;
    std::vector<Fact> facts;
};

/// Makes the edit, by C++ type where it can, and says whether the world accepted it. The error handler must throw.
bool apply(kith::World& world, const Edit& edit);

/// Records an edit that can be a command, and returns the stand-in of a spawn.
Entity record(kith::Commands& commands, const Edit& edit, const kith::World& world);

std::string text(const Edit& edit);

}  // namespace reference
