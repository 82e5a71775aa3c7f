// What several parts of the core do to a value.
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

/// What a codec stores of a value.
inline Boxed encoded(const Type& codec, const void* value) {
    Boxed stored{*codec.element()};
    codec.encode(value, stored.get());
    return stored;
}

/// Constructs a value from one of another type, which it destroys.
inline void rebuild(const Type& to_type, void* to, const Type& from_type, void* from) {
    convert(to_type, to, from_type, from);
    from_type.destroy(from);
}

}  // namespace kith::detail
