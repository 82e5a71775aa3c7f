// What columns and pools both do to a value.
#pragma once

#include "kith/core/type.hpp"

namespace kith::detail {

/// Constructs a copy, or a default value if the type has no copies.
inline void copy_or_default(const Type& type, void* to, const void* from) {
    if (type.copyable()) {
        type.copy(to, from);
    } else {
        type.construct(to);
    }
}

/// Constructs a value from one of another type of the same shape, which it destroys.
inline void rebuild(const Type& to_type, void* to, const Type& from_type, void* from) {
    convert(to_type, to, from_type, from);
    from_type.destroy(from);
}

}  // namespace kith::detail
