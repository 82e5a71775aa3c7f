// Finds the parts that a file means by `part` and `without_parts`, in instances that the world already has.
#pragma once

#include "load/load_plan.hpp"

namespace kith::detail::changes {

/// The world's entity that the file calls by this id, in a record of its own or in the file of the prefab; or null.
[[nodiscard]] Entity prefab_part(const files::LoadPlan& load, std::uint64_t id);

/// The child of `parent` that is the copy of a prefab's part, or null.
[[nodiscard]] Entity copy_under(const State& state, Index parent, Entity original);

}  // namespace kith::detail::changes
