// The operators and functions on numbers, a batch at a time.
#pragma once

#include <span>

#include "expression/values.hpp"

namespace kith::detail::engine {

/// Null if either is, or on a division by 0. An integer that fits neither `int64_t` nor `uint64_t` becomes a real.
Scalar calculate(syntax::Arithmetic operation, const Scalar& a, const Scalar& b);

/// Room for numbers that have been converted to reals.
struct SpareReals {
    Values left;
    Values right;
};

void calculate(syntax::Arithmetic operation, const Values& a, const Values& b, Values& out, SpareReals& spare);
/// `abs`, `floor` or `sqrt`. The root of a negative number is null.
void calculate(QueryFunction function, const Values& numbers, Values& out);
/// Takes the coordinates of one point, then those of the other.
void calculate_distance(std::span<const Values* const> coordinates, Values& out, SpareReals& spare);

}  // namespace kith::detail::engine
