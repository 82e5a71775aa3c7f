// The checks that stand between a value's type and the caller's bytes.
#pragma once

#include "handles.hpp"

namespace kith::detail::c_api {

/// Refuses an id that is dead, or has no data.
const Type& type_with_data(const World& world, Id id);
/// Refuses a type of another size.
void check_size(const World& world, const Type& type, std::size_t size);
/// The type of an id whose values are this many bytes, and nothing else.
const Type& plain_type(const World& world, Id id, std::size_t size);

}  // namespace kith::detail::c_api
