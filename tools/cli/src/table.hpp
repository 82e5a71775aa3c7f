// Rows of text, aligned for people or as CSV for spreadsheets.
#pragma once

#include <string>
#include <vector>

#include "terminal.hpp"

namespace kith::cli {

struct TextCell {
    std::string text;
    /// A finite number: it is aligned to the right, and is no formula even if it starts with a minus.
    bool number = false;
};

/// All the columns of a table have equally many cells.
struct Column {
    std::string heading;
    std::vector<TextCell> cells;
};

using Table = std::vector<Column>;

/// Writes CSV if that is the format, else aligned columns. A table whose headings are all empty has no line for them.
void print_table(const Streams& streams, const Table& table);

/// "1 row", "2 rows".
[[nodiscard]] std::string counted(std::size_t count, std::string_view noun);

}  // namespace kith::cli
