// Applies a delta to a world.
#pragma once

#include <cstddef>
#include <vector>

#include "delta/delta_data.hpp"

namespace kith::detail::changes {

struct ApplyOptions {
    /// Whether old values, toggles and orders must be as the delta has them. Entities and ids always must.
    bool checks_values = true;
    /// How many of the rulebook's reasons to give.
    std::size_t most_errors = 1;
    /// Whether to stop after the checks.
    bool is_trial = false;
    /// See `Gate::revive`.
    bool rewinds_handles = false;
};

/// Makes the changes and returns nothing, or makes none and returns why. The caller then calls `State::finish`.
[[nodiscard]] std::vector<Error> apply_delta(State& state, const DeltaData& delta, const ApplyOptions& options);

}  // namespace kith::detail::changes
