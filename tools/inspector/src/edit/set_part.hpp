// Sets one part of a value, and leaves the rest as the program has it now.
#pragma once

#include <string_view>

#include "kith/relations/world.hpp"

namespace kith::inspector {

/// `place` is a JSON array of the keys and indexes that lead to the part, in the value's JSON:
///
///     value                        place           json     gives
///     {"stops": [3, 4], "n": 1}    ["stops", 0]    9        {"stops": [9, 4], "n": 1}
///                                  ["stops", 2]    9        {"stops": [3, 4, 9], "n": 1}    as does "-", or a new key
///                                  ["stops", 0]    (none)   {"stops": [4], "n": 1}
Result<> set_part(World& world, Entity entity, Id id, std::string_view place, std::string_view json);

}  // namespace kith::inspector
