// How replies name entities and show values, at a cost that no depth and no size can raise.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "kith/relations/world.hpp"
#include "reply.hpp"

namespace kith::inspector {

/// The entity's path, or if that is over a kilobyte a shorter one that starts at a label, such as `#9001.Hull`.
[[nodiscard]] std::string short_path(const World& world, Entity entity);
/// The same as a query spells it.
[[nodiscard]] std::string spelt_path(const World& world, Entity entity);
/// Writes `path` and `name`.
void write_mention(ReplyWriter& out, const World& world, Entity entity);

/// What an entity is for. From `component` on these are *types*, which the tree keeps apart from the game's entities.
enum class Kind {
    entity,
    prefab,
    disabled,
    component,
    enumeration,
    relation,
    tag,
    builtin,
    scope,  ///< It has nothing but children that are types, as a C++ namespace does.
};

[[nodiscard]] Kind kind_of(const World& world, Entity entity);
[[nodiscard]] constexpr bool is_type(Kind kind) { return kind >= Kind::component; }
/// Writes `kind`, unless the entity is a plain one.
void write_kind(ReplyWriter& out, const World& world, Entity entity);

/// How many entities own a component or tag, plus its pairs if it is a relation.
struct Uses {
    std::size_t holders = 0;
    std::size_t pairs = 0;
};
[[nodiscard]] Uses uses_of(const World& world, Entity id);

/// The entity and its descendants. It stops counting once that is more than `most`.
[[nodiscard]] std::size_t subtree_size(const World& world, Entity root, std::size_t most);

/// About how many parts of values can be written as JSON in a second.
inline constexpr double value_parts_per_second = 2e6;
/// Takes the parts of a value out of `room`: its numbers, its elements, and its text by the line. If there are too
/// many it takes none and gives false, at a cost of no more than `room`.
[[nodiscard]] bool take_room(const Type& type, const void* value, std::size_t& room);
/// Writes a value, with its entities as `short_path` gives them.
void write_value(detail::files::JsonWriter& out, const World& world, const Type& type, const void* value);

}  // namespace kith::inspector
