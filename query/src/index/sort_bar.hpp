// Lets `sort KEY |> limit N` start from an index on the key, or on the point whose distance it is.
//
// A *bar* is a key that the first N rows are known to reach. A run with a bar may leave out every row that does not, as
// if the query had the term `KEY <= bar`, and the sort then gives the same first rows.
//
// The index names its N-th key, and a trial run counts the rows that reach it. If other terms drop too many, the next
// trial goes 8 times as far into the index, until that would cost as much as a scan.
#pragma once

#include <memory>
#include <optional>

#include "run/runner.hpp"

namespace kith::detail::engine {

class BarTrial;

/// For a plan with stages, whose first gives `wanted` rows that count. The runner must have the slots that stages read.
/// A string is valid until the next write. `trial` starts as null, and is kept from run to run.
std::optional<Scalar> find_sort_bar(const Plan& plan, Runner& runner, const RunInput& input, std::uint64_t wanted,
                                    std::shared_ptr<BarTrial>& trial);

}  // namespace kith::detail::engine
