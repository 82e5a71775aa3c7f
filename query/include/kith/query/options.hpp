// The plain values that queries take and give: limits, budgets, warnings and explanations.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "kith/core/callback.hpp"
#include "kith/core/result.hpp"

namespace kith {

/// The largest query that is accepted. Past a limit the refusal is immediate.
struct QueryLimits {
    std::size_t text_bytes = std::size_t{64} * 1024;
    /// Each stage, key and operator counts as a term.
    std::size_t terms = 256;
    /// Of scopes, and of brackets. The operations of an expression may nest twice as deep.
    std::size_t nesting = 32;
};

/// How much work one run may do. Zero means no limit.
struct Budget {
    /// Rows and edges visited, over all steps of the plan.
    std::uint64_t steps = 0;
    double seconds = 0;
    /// Polled every few thousand steps, on the running thread; true cancels the run.
    Callback<bool()> cancel;
};

/// Something legal that is probably a mistake.
struct QueryWarning {
    std::string message;
    /// The variable concerned, without its `$`; empty if there is none.
    std::string variable;
    TextPosition position;
};

/// The operator of a comparison: `==`, `!=`, `<`, `<=`, `>`, `>=` or `~=`.
enum class Compare : std::uint8_t { equal, not_equal, less, less_equal, greater, greater_equal, contains };

/// What a term declares about its data, as `[in]` and the like do. It never changes which rows match.
enum class TermAccess : std::uint8_t { unspecified, in, out, inout, none, filter };

/// The direction of a sort.
enum class SortOrder : std::uint8_t { ascending, descending };

/// A stage that folds rows into one for each group.
enum class Aggregate : std::uint8_t { count, sum, min, max, avg };

/// The functions of expressions.
enum class QueryFunction : std::uint8_t { abs, floor, sqrt, least, greatest, coalesce, length, name, distance };

/// One step of a plan.
struct PlanStep {
    std::string description;
    /// How many `!`, `?` and `||` steps it lies inside.
    std::size_t depth = 0;
    double estimated_rows = 0;
    std::uint64_t actual_rows = 0;
};

/// The plan of a query, with the rows that each step gave in one run.
struct Explanation {
    std::vector<PlanStep> steps;
    /// Changes to the world or the query that would make it faster.
    std::vector<std::string> hints;
    /// The rows of the answer.
    std::uint64_t rows = 0;

    /// The steps as an aligned table, then the hints.
    [[nodiscard]] std::string text() const;
};

}  // namespace kith
