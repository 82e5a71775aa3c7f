// What both formats write of a delta.
#pragma once

#include <vector>

#include "delta/delta_data.hpp"

namespace kith::detail::changes {

/// A type that a file defines, for one side or both.
struct WrittenType {
    Entity owner;
    const Type* type = nullptr;
    Sides<bool> is_on;

    /// The side whose paths it uses.
    [[nodiscard]] Side side() const { return is_on.before ? Side::before : Side::after; }
};

struct WrittenDelta {
    std::vector<WrittenType> types;        // those that have reflection
    std::vector<const IdChange*> changes;  // of ids that are not `Transient`
};

/// Refuses a value whose type cannot be defined.
Result<WrittenDelta> select_written(const DeltaData& delta);

/// The error for a value that would not read back. The fault starts with the path of the field.
[[nodiscard]] Error cannot_write(const DeltaData& delta, const IdChange& change, const Error& fault);

}  // namespace kith::detail::changes
