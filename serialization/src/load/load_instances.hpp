// The last step of a load: gives the records that have the key "instance" what their prefabs pass on.
#pragma once

#include <span>
#include <vector>

#include "load/load_plan.hpp"

namespace kith::detail::files {

/// Refuses the keys that say how an instance differs on a record that is in none, and what they cannot say.
Result<> check_instance_keys(const LoadPlan& plan);

/// Marks the components that a record in an instance lists without a value as `value_of_prefab`.
void leave_defaults_to_prefabs(LoadPlan& plan);

/// The records whose entities do not have the base that their "instance" names yet. Call it before any edit.
[[nodiscard]] std::vector<std::uint32_t> new_instances(const LoadPlan& plan);

/// Fills in the instances of these records, once every record's own ids are in the world. `in_world` gives the entity
/// for an index of the plan, or 0 if it has none. An error leaves the world half edited, so it needs `all_or_nothing`.
Result<> fill_instances(LoadPlan& plan, FunctionRef<Index(Index planned)> in_world,
                        std::span<const std::uint32_t> records);

}  // namespace kith::detail::files
