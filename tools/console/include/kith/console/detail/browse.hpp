// Lists of entities in the order that people expect, and the JSON that the tools make of them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "kith/relations/world.hpp"

namespace kith::detail {

/// Sorts by name, with unnamed entities last, by label.
void sort_by_name(const World& world, std::vector<Entity>& entities);
/// The entities without a parent, by name unless there are more than `most_sorted`. Built-in ones are left out.
[[nodiscard]] std::vector<Entity> roots(const World& world, std::size_t most_sorted = SIZE_MAX);
/// The sources of a target: in their own order if it is `Ordered`, else as `roots` lists them.
[[nodiscard]] std::vector<Entity> listed_sources(const World& world, Entity target, Entity relation,
                                                 std::size_t most_sorted = SIZE_MAX);
/// The entity's name, or `#N`.
[[nodiscard]] std::string short_name(const World& world, Entity entity);
/// A type for people, as `x: f32, route: list<Position>` or `Red | Green`.
[[nodiscard]] std::string type_text(const World& world, const Type& type);
/// The names of the built-in entities that a root of the world hides.
[[nodiscard]] std::vector<std::string> hidden_builtins(const World& world);
/// The counts of `World::stats`, with their names.
[[nodiscard]] std::vector<std::pair<std::string, std::size_t>> named_counts(const World& world);
/// The same as a JSON object.
[[nodiscard]] std::string counts_json(const World& world);

/// The text of each item, with a separator between them.
template <class Items, class ToText>
[[nodiscard]] std::string join(const Items& items, std::string_view separator, ToText to_text) {
    std::string text;
    std::string_view before;
    for (const auto& item : items) text.append(std::exchange(before, separator)).append(to_text(item));
    return text;
}

/// A JSON array of the JSON of each item.
template <class Items, class ToJson>
[[nodiscard]] std::string json_array(const Items& items, ToJson to_json) {
    return '[' + join(items, ",", to_json) + ']';
}

/// A JSON array of paths.
[[nodiscard]] std::string json_paths(const World& world, const std::vector<Entity>& entities);

}  // namespace kith::detail
