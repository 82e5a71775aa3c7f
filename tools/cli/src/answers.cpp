// Runs queries and prints their answers.
#include "answers.hpp"

#include <algorithm>
#include <cmath>
#include <optional>

#include "kith/console/detail/answer_columns.hpp"
#include "kith/console/detail/browse.hpp"
#include "kith/serialization/json.hpp"
#include "table.hpp"

namespace kith::cli {
namespace {

using detail::AnswerColumn;
using detail::ColumnSurvey;
using detail::KeptRow;

std::string step_json(const PlanStep& step) {
    const QueryNumber estimate{.kind = QueryNumber::Kind::real, .real = std::round(step.estimated_rows)};
    return R"({"step":)" + json_string(step.description) + R"(,"depth":)" + std::to_string(step.depth) +
           R"(,"estimated":)" + number_to_json(estimate) + R"(,"actual":)" + std::to_string(step.actual_rows) + '}';
}

// Only Ctrl-C, or an output that takes no more, ends a run that prints.
Budget while_wanted(const Streams& streams) {
    return {.cancel = [&streams] { return interrupted() || !streams.out; }};
}

Result<> print_json_rows(const Streams& streams, const Query<>& query) {
    bool started = false;
    const auto print = [&](std::string_view piece) {
        streams.out << piece;
        started = true;
    };
    Result<> ran = stream_query_json(query, print, while_wanted(streams));
    if (started) streams.out << '\n';
    if (ran || !started || !streams.out) return ran;
    streams.report(ran.error());
    return Error{};  // the line holds the error, so the shell must not print another
}

// Shows the survey all rows. It gives them too, unless they are so many that a second run should find them again.
Result<std::optional<std::vector<KeptRow>>> survey_rows(ColumnSurvey& survey, const Query<>& query) {
    constexpr std::size_t most_kept = 10'000;
    const std::string text = query.text();
    const bool runs_once = text.find("changed|") != std::string::npos || text.find("added|") != std::string::npos;
    std::optional<std::vector<KeptRow>> all{std::in_place};
    KeptRow kept;
    KITH_TRY(query.try_each(until_interrupted(), [&](Row row) {
        survey.copy(row, kept);
        survey.add(kept);
        if (all && all->size() == most_kept && !runs_once) all.reset();
        if (all) all->push_back(kept);
    }));
    return all;
}

Result<> print_table_rows(const Streams& streams, const Query<>& query) {
    const bool for_people = streams.format == Format::table;
    ColumnSurvey survey{query, for_people};
    const auto surveyed = survey.needs_rows() ? survey_rows(survey, query) : std::optional<std::vector<KeptRow>>{};
    if (!surveyed) return surveyed.error();
    std::vector<AnswerColumn> columns = survey.columns();
    // CSV has no line for the count, so a query that is only true or false needs a column to say which.
    if (!for_people && columns.empty()) columns.push_back({"holds", [](const KeptRow&) { return TextCell{"true"}; }});

    TablePrinter::Cells headings;
    for (const AnswerColumn& column : columns) headings.push_back({column.heading});
    TablePrinter printer{streams, std::move(headings)};
    std::size_t count = 0;
    const auto print = [&](const KeptRow& row) {
        TablePrinter::Cells cells;
        cells.reserve(columns.size());
        for (const AnswerColumn& column : columns) cells.push_back(column.cell(row));
        printer.add(std::move(cells));
        ++count;
    };
    if (*surveyed) {
        std::ranges::for_each(**surveyed, print);
    } else {
        KeptRow kept;
        KITH_TRY(query.try_each(while_wanted(streams), [&](Row row) {
            survey.copy(row, kept);
            print(kept);
        }));
    }
    if (count != 0 || !for_people) printer.finish();
    if (for_people) streams.out << streams.styled(Style::faint, '(' + counted(count, "row") + ')') << '\n';
    return {};
}

}  // namespace

void print_warnings(const Streams& streams, const QueryBase& query, const std::vector<std::string>& fixed) {
    for (const QueryWarning& warning : query.warnings()) {
        if (std::ranges::count(fixed, warning.variable) != 0) continue;
        streams.warn(Error{.message = warning.message, .position = warning.position}.text());
    }
}

Result<> print_rows(const Streams& streams, const Query<>& query) {
    Result<> printed = streams.json() ? print_json_rows(streams, query) : print_table_rows(streams, query);
    if (!streams.out) return Error{ErrorCode::io, "could not write the output"};
    return printed;
}

Result<> print_count(const Streams& streams, const Query<>& query) {
    const auto count = query.try_count(until_interrupted());
    if (!count) return count.error();
    streams.out << *count << '\n';
    return {};
}

Result<> print_plan(const Streams& streams, const QueryBase& query) {
    const auto plan = query.try_explain(until_interrupted());
    if (!plan) return plan.error();
    if (!streams.json()) {
        print_lines(streams.out, plan->text());
        return {};
    }
    streams.out << R"({"count":)" << plan->rows << R"(,"steps":)" << detail::json_array(plan->steps, step_json)
                << R"(,"hints":)" << detail::json_array(plan->hints, json_string) << "}\n";
    return {};
}

void print_edited(const Streams& streams, std::size_t rows) {
    if (streams.json()) {
        streams.out << R"({"ok":true,"edited":)" << rows << "}\n";
    } else {
        streams.out << streams.styled(Style::faint, '(' + counted(rows, "row") + " edited)") << '\n';
    }
}

}  // namespace kith::cli
