// Which columns a query's answer has in a table or CSV, and the text of each cell.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "kith/query/query.hpp"
#include "table.hpp"

namespace kith::cli {

/// A copy of a row. Its values stay valid while nothing edits the world.
struct KeptRow {
    std::vector<Entity> variables;
    std::vector<QueryField> fields;
    QueryNumber result;

    void assign(const Query<>& query, Row row);
};

struct AnswerColumn {
    std::string heading;
    std::function<TextCell(const KeptRow&)> cell;
};

/// Chooses a column for each variable, and for each member of a term's value. A term's id and source get one only if
/// they are news in some row, so a query with terms to show must have all its rows surveyed first.
class ColumnSurvey {
public:
    /// A table for people leaves out the entities in variables such as `$_x`.
    ColumnSurvey(const Query<>& query, bool for_people);

    [[nodiscard]] bool needs_rows() const { return !terms_.empty(); }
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

    const Query<>& query_;
    std::vector<Term> terms_;
};

}  // namespace kith::cli
