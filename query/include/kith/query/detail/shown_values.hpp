// What the tools need to know of a query to lay its answer out for people.
#pragma once

#include <string>
#include <vector>

#include "kith/query/query_base.hpp"

namespace kith::detail {

/// For a query without columns: the text of each field that it compares or sorts by, unless a term shows its value.
/// `compared_value` reads one of them in a row, and gives null if its source lacks it.
[[nodiscard]] std::vector<std::string> compared_fields(const QueryBase& query);

/// Whether its `variables()` and its `result` are all of its columns, and none has a name or came from a `select`.
[[nodiscard]] bool has_plain_aggregate(const QueryBase& query);

}  // namespace kith::detail
