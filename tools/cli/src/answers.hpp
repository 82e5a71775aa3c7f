// Runs queries and prints their answers.
#pragma once

#include <string>
#include <vector>

#include "kith/query/rules.hpp"
#include "terminal.hpp"

namespace kith::cli {

/// Compiles a query, and fixes the variables given as `name=path`.
Result<Query<>> compile_query(const Rules& rules, std::string_view text, const std::vector<std::string>& bindings = {});
/// Writes a query's warnings to standard error, but for those about a variable that is fixed.
void print_warnings(const Streams& streams, const Query<>& query, const std::vector<std::string>& bindings = {});

Result<> print_rows(const Streams& streams, const Query<>& query);
Result<> print_count(const Streams& streams, const Query<>& query);
Result<> print_plan(const Streams& streams, const Query<>& query);

}  // namespace kith::cli
