// A query's answer as a table.
#include "read/result_table.hpp"

#include <algorithm>
#include <limits>
#include <tuple>

#include "kith/console/detail/answer_columns.hpp"
#include "kith/serialization/detail/cell_from_json.hpp"
#include "kith/serialization/json.hpp"
#include "read/mentions.hpp"
#include "read/queries.hpp"

namespace kith::inspector {
namespace {

using detail::AnswerColumn;
using detail::KeptRow;
using detail::TextCell;

// Numbers come first, then text and paths, then unnamed entities by label, then empty cells.
struct SortKey {
    enum class Class { number, text, unnamed, empty };

    Class sort_class = Class::empty;
    double real = 0;
    std::uint64_t bits = 0;  // tell apart the integers that round to one real; such integers have one sign
    std::string text;

    bool operator<(const SortKey& other) const {
        return std::tie(sort_class, real, bits, text) < std::tie(other.sort_class, other.real, other.bits, other.text);
    }
};

SortKey key_of(const World& world, TextCell cell) {
    if (cell.text.empty()) return {};
    if (cell.entity && world.name(cell.entity).empty()) return {SortKey::Class::unnamed, 0, world.label(cell.entity)};
    constexpr double infinity = std::numeric_limits<double>::infinity();
    if (cell.text == "Infinity") return {SortKey::Class::number, infinity};
    if (cell.text == "-Infinity") return {SortKey::Class::number, -infinity};
    std::string storage;
    const Result<QueryCell> number = cell.number ? detail::cell_from_json(cell.text, storage) : QueryCell{};
    if (!cell.number || !number) return {.sort_class = SortKey::Class::text, .text = std::move(cell.text)};
    if (number->kind == QueryCell::Kind::signed_integer) {
        return {SortKey::Class::number, static_cast<double>(number->signed_integer),
                static_cast<std::uint64_t>(number->signed_integer)};
    }
    if (number->kind == QueryCell::Kind::unsigned_integer) {
        return {SortKey::Class::number, static_cast<double>(number->unsigned_integer), number->unsigned_integer};
    }
    return {SortKey::Class::number, number->real};
}

// Picks the rows of one page as a query runs. The first rows decide the columns, together with those that are picked.
// Under a sort it keeps a heap of the rows that are so far on the page or before it.
class RowPicker {
public:
    RowPicker(const Call& call, const QueryBase& query, Page page)
        : call_{call},
          survey_{query, true},
          page_{page},
          sort_heading_{call.question.setting("sort")},
          is_descending_{!call.question.setting("descending").empty()} {}

    void add(Row row) {
        const std::size_t index = count_++;
        const bool is_wanted = !sort_heading_.empty() || page_.holds(index);
        if ((!is_wanted && index >= surveyed_rows) || is_out_of_time()) return;
        survey_.copy(row, latest_.row);
        drop_large_values(latest_.row);
        latest_.index = index;
        if (index < surveyed_rows) survey_.add(latest_.row);
        if (index == surveyed_rows) start_sorting();
        if (is_sorting_) return offer(latest_);
        if (is_wanted) picked_.push_back(latest_);
    }

    /// After the last row: calls `visit` for each row of the page. False if the time ran out.
    bool finish(std::vector<TextCell>& headings, FunctionRef<void(std::vector<TextCell>)> visit) {
        start_sorting();
        if (is_sorting_) {
            std::sort_heap(picked_.begin(), picked_.end(), comes_first());
            picked_.erase(picked_.begin(),
                          picked_.begin() + static_cast<std::ptrdiff_t>(std::min(page_.offset, picked_.size())));
        }
        for (const Picked& picked : picked_) survey_.add(picked.row);
        const std::vector<AnswerColumn> columns = survey_.columns();
        for (const AnswerColumn& column : columns) headings.push_back({column.heading});
        for (const Picked& picked : picked_) {
            if (is_out_of_time()) return false;
            std::vector<TextCell> cells;
            cells.reserve(columns.size());
            for (const AnswerColumn& column : columns) cells.push_back(column.cell(picked.row));
            visit(std::move(cells));
        }
        return !is_late_;
    }

    [[nodiscard]] std::size_t count() const { return count_; }
    [[nodiscard]] bool has_dropped_values() const { return has_dropped_values_; }

private:
    static constexpr std::size_t surveyed_rows = 1000;

    struct Picked {
        KeptRow row;
        std::size_t index = 0;
        SortKey key;
    };

    // Empty cells come last in both directions, and equal ones keep the query's order.
    struct ComesFirst {
        bool operator()(const Picked& a, const Picked& b) const {
            const bool is_reversed = is_descending && a.key.sort_class == b.key.sort_class;
            if (a.key < b.key) return !is_reversed;
            return b.key < a.key ? is_reversed : a.index < b.index;
        }
        bool is_descending;
    };
    [[nodiscard]] ComesFirst comes_first() const { return {is_descending_}; }

    bool is_out_of_time() { return is_late_ = is_late_ || call_.allowance.is_past_at_row(rows_handled_++); }

    // Writing one value cannot be stopped, so one that would take a good part of the budget is left out.
    void drop_large_values(KeptRow& row) {
        for (QueryField& field : row.fields) {
            std::size_t room = call_.allowance.affords(value_parts_per_second / 10);
            if (!field.data || take_room(*field.type, field.data, room)) continue;
            field.data = nullptr;
            has_dropped_values_ = true;
        }
    }

    void start_sorting() {
        if (sort_heading_.empty() || std::exchange(is_sorting_, true)) return;
        for (AnswerColumn& column : survey_.columns()) {
            if (column.heading == sort_heading_ && !sort_column_) sort_column_ = std::move(column);
        }
        for (Picked& early : std::exchange(picked_, {})) offer(early);
    }

    void offer(Picked& candidate) {
        if (sort_column_ && !is_out_of_time()) candidate.key = key_of(call_.world, sort_column_->cell(candidate.row));
        const bool is_full = picked_.size() >= page_.offset && picked_.size() - page_.offset >= page_.limit;
        if (is_full) {
            if (picked_.empty() || !comes_first()(candidate, picked_.front())) return;
            std::pop_heap(picked_.begin(), picked_.end(), comes_first());
            picked_.pop_back();
        }
        picked_.push_back(candidate);
        std::push_heap(picked_.begin(), picked_.end(), comes_first());
    }

    const Call& call_;
    detail::ColumnSurvey survey_;
    Page page_;
    std::string_view sort_heading_;
    bool is_descending_;
    bool is_sorting_ = false;
    bool is_late_ = false;
    bool has_dropped_values_ = false;
    std::size_t rows_handled_ = 0;
    std::optional<AnswerColumn> sort_column_;  // without one of that heading, rows keep the query's order
    Picked latest_;
    std::vector<Picked> picked_;
    std::size_t count_ = 0;
};

void write_cell(ReplyWriter& out, const TextCell& cell) {
    if (cell.number) return out.json().raw(cell.text);
    if (cell.text.empty()) return out.json().raw("null");
    if (cell.entity) return out.element([&] { out.text("path", cell.text); });
    out.json().string(cell.text);
}

}  // namespace

std::optional<Reply> ResultTable::fill(const Call& call) {
    auto compiled = AnyQuery::make(call, call.question.body);
    if (!compiled) return refusal(Status::bad_request, compiled.error());
    QueryBase& query = compiled->get();
    RowPicker picker{call, query, page_};
    Result<> ran = set_parameters(call, query);
    if (ran) ran = query.try_each_row(call.allowance.rest(), [&](Row row) { picker.add(row); });
    if (!ran) return refusal_of(query, ran.error());
    const bool is_for_page = page_.limit <= Page::longest;
    const auto keep = [&](Cells cells) {
        for (TextCell& cell : cells) {
            if (is_for_page && cell.entity) cell.text = short_path(call.world, cell.entity);
        }
        rows_.push_back(std::move(cells));
    };
    if (!picker.finish(headings_, keep)) return refusal_of(query, out_of_time());
    count_ = picker.count();
    edits_ = compiled->edits();
    parameters_ = query.parameters();
    warnings_ = warnings_of(query);
    if (!picker.has_dropped_values()) return std::nullopt;
    // CSV has no place for a warning.
    const std::string too_large = "some values are too large for the budget";
    if (!is_for_page) return refusal_of(query, {ErrorCode::limit, too_large});
    warnings_.push_back(too_large + ", and are left out");
    return std::nullopt;
}

Reply ResultTable::json() const {
    ReplyWriter out;
    out.number("count", count_);
    out.flag("edits", edits_);
    out.texts("parameters", parameters_);
    out.texts("warnings", warnings_);
    out.array("columns", [&] {
        for (const TextCell& heading : headings_) out.json().string(heading.text);
    });
    out.array("rows", [&] {
        for (const Cells& row : rows_) {
            out.json().open('[');
            for (const TextCell& cell : row) write_cell(out, cell);
            out.json().close(']');
        }
    });
    return out.finish();
}

// A query that is only true or false has no columns, and gets one to say which.
Reply ResultTable::csv() const {
    std::string text = (headings_.empty() ? "holds" : detail::csv_line(headings_)) + '\n';
    for (const Cells& row : rows_) text.append(headings_.empty() ? "true" : detail::csv_line(row)).append("\n");
    return {.body = std::move(text), .type = "text/csv; charset=utf-8"};
}

}  // namespace kith::inspector
