// Writes a world, or part of one, as a world file.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "kith/core/entity.hpp"
#include "kith/core/result.hpp"

namespace kith {

class QueryBase;
class World;

/// What to save, and how.
struct SaveOptions {
    /// Gives each value a line of its own, instead of each entity, in JSON.
    bool indent = false;
    /// The version of your data, which `LoadOptions::migrate` is told. By default, that of the last file loaded.
    std::optional<std::uint32_t> version;
    /// Saves only these entities. Their ancestors, the ids that they have and the entities with a path of names that
    /// they refer to are saved as outlines. Pairs to other entities are left out, and fields that hold one become null.
    std::optional<std::vector<Entity>> only;
    /// In JSON, writes each instance of a prefab with the key "instance", and only what differs from the prefab. A load
    /// then takes the rest from the prefab as it is by then.
    bool instances = false;
};

/// The world as a file's text. The same state gives the same bytes. A value that would not come back is an error.
Result<std::string> to_json(const World& world, const SaveOptions& options = {});

/// Saves to a UTF-8 path. A regular file is replaced by way of a temporary one, so that a failure or a crash leaves it
/// whole. A pipe, a device or /dev/stdout is written to directly.
Result<> save_json(const World& world, std::string_view path, const SaveOptions& options = {});

/// An entity and all below it, for `SaveOptions::only`.
[[nodiscard]] std::vector<Entity> subtree_of(const World& world, Entity root);

/// Every entity that a variable of a query takes, for `SaveOptions::only`.
[[nodiscard]] std::vector<Entity> entities_of(const QueryBase& query);

}  // namespace kith
