// An edit of an instance or a part that must wait until its prefab is up to date.
#pragma once

#include <cstdint>
#include <string>

#include "kith/relations/detail/state.hpp"

namespace kith::detail::changes {

struct OverrideEdit {
    enum class Kind : std::uint8_t {
        revert,          // the id is as the prefab has it, or gone
        revert_value,    // the same, but it stays, with its default if need be
        restore_target,  // it gets the prefab's pair of an exclusive relation, if it has none
        add,
        remove,
        switch_off,
        revert_switch,
        delete_part,
        restore_part
    };

    Kind kind;
    Entity entity;
    Id id = {};
    /// A part below the entity is known by its name, or else by the prefab's own.
    Entity original = {};
    std::string part_name = {};
    /// Whether the entity lacked that part before the reload.
    bool lacked_part = false;
};

/// The child of its entity that an edit of a part is about, or null.
[[nodiscard]] Entity part_meant(const State& state, const OverrideEdit& edit);

/// It passes over an edit whose entity or id has died since it was planned.
Result<> make_edit(State& state, const OverrideEdit& edit);

}  // namespace kith::detail::changes
