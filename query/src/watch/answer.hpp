// A watch's rows as they are and as they were last reported, and the difference between the two.
#pragma once

#include <vector>

#include "kith/query/watch.hpp"
#include "watch/row_table.hpp"

namespace kith::detail::engine::watching {

/// Rows, apart from any table.
struct SavedRows {
    std::size_t count = 0;
    std::vector<std::uint64_t> words;
    std::vector<std::string> texts;  // up to the last row that has any
};

/// A row is there while something supports it: a match, or a group. It is reported when that differs from the last
/// report, so one that leaves and comes back between two polls is not.
class Answer {
public:
    using Number = RowTable::Number;

    Answer(const World& world, std::vector<std::string> names, bool has_cells);

    [[nodiscard]] const World& world() const { return world_; }
    [[nodiscard]] const std::vector<std::string>& names() const { return names_; }
    [[nodiscard]] RowShape shape() const { return rows_.shape(); }
    [[nodiscard]] RowView row(Number number) const { return rows_[number]; }
    /// Whether most of its memory is for rows that have gone.
    [[nodiscard]] bool is_mostly_empty() const { return rows_.span() > 4096 + 8 * rows_.size(); }

    Number support(RowView row);
    void withdraw(Number number);
    void withdraw_all();

    /// The rows whose presence differs from the last report. They stay until `drop_those_that_left`.
    WatchChanges report();
    void drop_those_that_left();

    [[nodiscard]] SavedRows reported_rows() const;
    [[nodiscard]] SavedRows present_rows() const;
    /// Starts anew with no support, and with these as the rows that were last reported.
    void reset(const SavedRows& reported);

private:
    struct Standing {
        std::uint64_t supports : 62;
        std::uint64_t is_reported : 1;
        std::uint64_t is_listed : 1;  // in `touched_`
    };

    Number insert(RowView row);
    void touch(Number number);
    [[nodiscard]] SavedRows rows_that(FunctionRef<bool(Standing)> counts) const;

    const World& world_;
    std::vector<std::string> names_;
    RowTable rows_;
    FlatArray<Standing> standings_;
    std::vector<Number> touched_;
    std::vector<Number> gone_;
    std::vector<WatchRow> entered_;
    std::vector<WatchRow> left_;
};

}  // namespace kith::detail::engine::watching
