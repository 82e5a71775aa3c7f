// Reads JSON into a value that is not in the world, such as a command's.
#pragma once

#include <string_view>

#include "kith/core/entity.hpp"
#include "kith/core/result.hpp"

namespace kith {
class World;
}

namespace kith::detail {

/// Writes the fields that `json` gives into a live value of the id's type. An error may leave some of them written.
Result<> value_from_json(const World& world, Id id, void* value, std::string_view json);

}  // namespace kith::detail
