#include "kith/core/detail/native_type.hpp"

namespace kith::detail {

bool same_type(const NativeType& a, const NativeType& b) {
    return &a == &b || (a.binary != b.binary && !a.file_local && a.name == b.name && a.size == b.size &&
                        a.alignment == b.alignment);
}

}  // namespace kith::detail
