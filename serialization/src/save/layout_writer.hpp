// Writes the definition of a type, so that a file describes itself.
#pragma once

#include <string>

#include "json/json_writer.hpp"
#include "kith/core/type.hpp"

namespace kith::detail::files {

/// Writes the members of an open object that define a reflected type. `path_of` is asked about each type that it names.
void write_layout(JsonWriter& out, const Type& type, FunctionRef<std::string(const Type& named)> path_of);

}  // namespace kith::detail::files
