// One edit as data, so that a model, a world and a command buffer can each be given it.
#pragma once

#include "kith/relations/commands.hpp"
#include "reference/contents.hpp"

namespace reference {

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
        relate_all
    };

    Kind kind;
    Entity entity;
    Id id;
    Value value;
    /// For `toggle`, on; for `define` and `register_type`, a trivial type; for `clone`, with children.
    bool flag = false;
    std::string name;
    Entities entities;
};

/// Makes the edit, by C++ type where it can, and says whether the world accepted it. The error handler must throw.
bool apply(kith::World& world, const Edit& edit);

/// Records an edit that can be a command, and returns the stand-in of a spawn.
Entity record(kith::Commands& commands, const Edit& edit, const kith::World& world);

std::string text(const Edit& edit);

}  // namespace reference
