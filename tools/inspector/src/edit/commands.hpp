// The commands of the edit route: the console's, `edit`, `clone`, `revert` and `restore`.
#pragma once

#include <cstddef>
#include <optional>
#include <string_view>
#include <vector>

#include "call.hpp"
#include "kith/core/entity.hpp"

namespace kith::inspector {

/// The words that a command may start with. The editor itself takes the last three.
inline constexpr std::string_view verbs[] = {"new",  "add",   "remove", "set",     "toggle", "rename", "delete",
                                             "edit", "clone", "revert", "restore", "undo",   "redo",   "skip"};

/// What a command has done.
struct Outcome {
    /// Of an edit by query.
    std::optional<std::size_t> rows;
    std::size_t deleted = 0;
    Entity made;
    /// Those that an edit of their prefab was carried to, which the setting `instances` asks for.
    std::size_t instances = 0;
};

/// What it would do. It is empty for a command that changes one entity.
struct Forecast {
    std::optional<std::size_t> rows;
    /// Of a `delete`: the entities that would go, and how often those are used as components, tags and relations.
    std::vector<Entity> doomed;
    std::size_t uses = 0;
    /// The pairs that point at them from entities that would stay.
    std::size_t pairs = 0;
};

/// An error changes nothing. A `delete` or a `clone` cannot be stopped halfway, so one that is too large for the
/// budget is refused.
Result<Outcome> run_command(const Call& call, std::string_view command);
Result<Forecast> forecast_command(const Call& call, std::string_view command);

}  // namespace kith::inspector
