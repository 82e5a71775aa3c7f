// Rows of text, aligned for people or as CSV for spreadsheets.
#pragma once

#include <string>
#include <utility>
#include <vector>

#include "kith/console/detail/text_cell.hpp"
#include "terminal.hpp"

namespace kith::cli {

using detail::TextCell;

/// All the columns of a table have equally many cells.
struct Column {
    std::string heading;
    std::vector<TextCell> cells;
};

using Table = std::vector<Column>;

/// Writes rows as they come: CSV if that is the format, else aligned columns. It holds the first rows back, as they
/// decide the widths. A table whose headings are all empty has no line for them, and one without columns has no lines.
class TablePrinter {
public:
    using Cells = std::vector<TextCell>;

    TablePrinter(const Streams& streams, Cells headings) : streams_{streams}, headings_{std::move(headings)} {}

    /// Takes a cell for each heading.
    void add(Cells row);
    /// Writes what is still held back.
    void finish();

private:
    struct Layout {
        std::size_t width = 0;
        bool right = false;
    };

    static constexpr std::size_t most_held = 10'000;

    void measure();
    [[nodiscard]] std::string line_of(const Cells& row) const;

    const Streams& streams_;
    Cells headings_;
    std::vector<Cells> held_;
    std::vector<Layout> layouts_;  // empty until the headings are written
};

/// Writes a whole table through a `TablePrinter`.
void print_table(const Streams& streams, const Table& table);

/// "1 row", "2 rows".
[[nodiscard]] std::string counted(std::size_t count, std::string_view noun);

}  // namespace kith::cli
