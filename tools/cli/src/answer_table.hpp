// A query's answer as a table.
#pragma once

#include "kith/query/query.hpp"
#include "table.hpp"

namespace kith::cli {

struct AnswerTable {
    /// A true query without variables has a row, but no columns.
    std::size_t rows = 0;
    Table table;
};

/// A column for each variable and each member of a value. A term's id and source get one only if they are news.
Result<AnswerTable> tabulate(const Query<>& query, const Budget& budget);

}  // namespace kith::cli
