// What the checks for likely mistakes share.
#pragma once

#include <string_view>
#include <vector>

#include "rules/book.hpp"

namespace kith::detail::engine {

/// The terms of a query, or those of one of its rules.
struct WarnedTerms {
    const State& state;
    const Resolved& body;
    /// The query's text.
    std::string_view text;
    /// Null for the query's terms.
    const Clause* clause = nullptr;
};

/// A `||` that is taken for a union, a `count` over a `?`, and an aggregate of a pair's field over paths.
void warn_of_misleading_answers(const WarnedTerms& warned, std::vector<QueryWarning>& warnings);

}  // namespace kith::detail::engine
