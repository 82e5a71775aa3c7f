// Lets code that reads numbers treat an enum as its integer.
#pragma once

#include "kith/core/type.hpp"

namespace kith::detail {

/// The integer type of an enum. Any other type is its own.
[[nodiscard]] inline const Type& underlying_type_of(const Type& type) {
    return type.is_enum() ? *type.element() : type;
}

}  // namespace kith::detail
