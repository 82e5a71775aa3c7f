// Which columns a query's answer has, and by what names.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "columns.hpp"
#include "kith/query/query_base.hpp"

namespace kith::python {

/// The `columns()` of a query. If it has none: its variables, and then the fields of each term that has data, named as
/// `select` would name them. So `Position, (Cargo, $good)` has `this`, `good`, `Position.x`, `Position.y` and
/// `Cargo.tons($this, $good)`.
struct Answer {
    struct NamedColumn {
        std::string name;
        std::unique_ptr<Column> column;
    };

    explicit Answer(const QueryBase& query);

    std::vector<NamedColumn> columns;
    /// Whether the query has the same rows with `RawColumns`. With those a term matches no subtype, and no path of
    /// several pairs.
    bool allows_raw_columns = true;

private:
    void add_term(const World& world, std::size_t term, std::string_view text);
};

}  // namespace kith::python
