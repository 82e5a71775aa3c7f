// Writes the value of an expression to a field.
#pragma once

#include "kith/core/type.hpp"
#include "kith/query/cell.hpp"

namespace kith::detail::engine {

/// The types are alike. A number must fit exactly, but a float rounds. An error completes "the field ...".
Result<> assign(const Type& type, void* field, const QueryCell& value);

}  // namespace kith::detail::engine
