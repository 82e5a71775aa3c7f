// The edits that need a file or a second world. Each says whether it was accepted, and throws `std::logic_error` if the
// other world is left unsound.
#pragma once

#include "reference/edit.hpp"

namespace reference {

/// Writes the facts as a world file, and merges that.
bool load_facts(kith::World& world, const std::vector<Fact>& facts);
/// Moves a subtree to a new world that has the same run-time types.
bool transfer_to_new_world(kith::World& world, Entity root);
/// Loads the world's save into another world, and moves that one's copy of a subtree back here.
bool transfer_from_copy(kith::World& world, Entity root, Entity parent);

/// Why the world's save does not load, or an empty string.
std::string fault_of_save(const kith::World& world);
/// How a save with the option `instances` loads otherwise than a plain one, or an empty string.
std::string fault_of_save_with_instances(const kith::World& world);

}  // namespace reference
