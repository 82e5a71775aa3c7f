// Which columns a query's answer has in a table or CSV, and the text of each cell.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "kith/console/detail/text_cell.hpp"
#include "kith/query/query.hpp"

namespace kith::detail {

[[nodiscard]] TextCell text_of_cell(const World& world, const QueryCell& cell);

/// A copy of a row. Its values stay valid while nothing edits the world.
struct KeptRow {
    std::vector<Entity> variables;
    std::vector<QueryField> fields;
    /// The query's columns if it has any, and else the compared fields that are shown.
    std::vector<TextCell> cells;
};

struct AnswerColumn {
    std::string heading;
    std::function<TextCell(const KeptRow&)> cell;
};

/// A query with `columns()` shows just those. Any other gets a column for each variable, and for each member of a
/// term's value. A term's id and source get one only if they are news in some row, so all its rows must be surveyed
/// first.
class ColumnSurvey {
public:
    /// A table for people adds the fields that the query compares or sorts by, and leaves out the entity in a `$_x`.
    ColumnSurvey(const QueryBase& query, bool for_people);

    [[nodiscard]] bool needs_rows() const { return !terms_.empty(); }
    void copy(Row row, KeptRow& kept) const;
    void add(const KeptRow& row);
    /// There are none for a query that is only true or false.
    [[nodiscard]] std::vector<AnswerColumn> columns() const;

    /// What the text of a term and the rows so far say about it.
    struct Term {
        std::string text;
        bool hides_first = false;
        bool hides_source = false;
        bool hides_second = false;
        bool id_is_news = false;
        bool source_is_news = false;
        const Type* type = nullptr;
        bool has_several_types = false;
    };

private:
    [[nodiscard]] bool is_news(const Term& term, const KeptRow& row, Entity entity) const;

    const QueryBase& query_;
    std::vector<Term> terms_;
    std::vector<std::string> cell_headings_;
};

}  // namespace kith::detail
