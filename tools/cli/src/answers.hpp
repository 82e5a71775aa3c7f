// Runs queries and prints their answers.
#pragma once

#include <string>
#include <vector>

#include "kith/query/query.hpp"
#include "terminal.hpp"

namespace kith::cli {

/// Writes a query's warnings to standard error, but for those about the variables that are `fixed`.
void print_warnings(const Streams& streams, const QueryBase& query, const std::vector<std::string>& fixed = {});

Result<> print_rows(const Streams& streams, const Query<>& query);
Result<> print_count(const Streams& streams, const Query<>& query);
Result<> print_plan(const Streams& streams, const QueryBase& query);
/// The reply to an edit by query.
void print_edited(const Streams& streams, std::size_t rows);

}  // namespace kith::cli
