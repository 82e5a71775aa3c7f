// Keeping instances up to date with their prefabs, and telling how they differ.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "kith/relations/world.hpp"

namespace kith {

/// Makes some edits, then carries what they changed in any prefab to its instances, variants and their parts. Each
/// takes a change, field by field, except where it differs from the prefab as that was before. An instance that the
/// edits make is left as they made it.
///
/// It is a transaction: if `edits` gives an error or throws, or an instance cannot take a change, nothing has changed.
/// It costs the size of all the prefabs that have instances, plus the work on the instances of those that changed.
Result<> edit_prefabs(World& world, FunctionRef<Result<>()> edits);

/// The same for edits that return nothing.
template <class Edits>
    requires std::is_void_v<std::invoke_result_t<Edits&>>
Result<> edit_prefabs(World& world, Edits&& edits) {
    return edit_prefabs(world, [&]() -> Result<> {
        edits();
        return {};
    });
}

/// One way in which an instance, or a part of it, differs from its prefab.
struct InstanceOverride {
    enum class Kind : std::uint8_t {
        value,        ///< A field of `id` has another value.
        added,        ///< The entity owns `id`, and would not get it from the prefab. It may inherit one.
        removed,      ///< It lacks `id`.
        toggled,      ///< It has `id` switched the other way.
        deleted_part  ///< It lacks the child that is a copy of `original`.
    };

    Kind kind = Kind::value;
    Entity entity = {};
    Id id = {};
    /// A path such as "max" or "offset.x". It is empty for a value that has no fields, and for the other kinds.
    std::string field = {};
    /// The prefab, base or part with which the entity is compared.
    Entity original = {};
};

/// How an instance or a part, and the parts below it, differ from the prefab. Empty for any other entity.
[[nodiscard]] std::vector<InstanceOverride> overrides_of(const World& world, Entity entity);

/// Undoes one override. One that has been undone already is no error.
Result<> revert(World& world, const InstanceOverride& difference);

/// Gives an instance or a part what the prefab has of an id, or of one field of it. An id that it would not get from
/// the prefab is removed.
Result<> revert(World& world, Entity entity, Id id, std::string_view field = {});

}  // namespace kith
