// Rows of text, aligned for people or as CSV for spreadsheets.
#include "table.hpp"

#include <algorithm>

#include "kith/console/detail/browse.hpp"

namespace kith::cli {
namespace {

bool looks_like_formula(std::string_view text) {
    const std::size_t first = text.find_first_not_of(' ');
    return first != std::string_view::npos &&
           std::string_view{"=+-@\t\r\n"}.find(text[first]) != std::string_view::npos;
}

std::string csv_cell(const TextCell& cell) {
    if (cell.number) return cell.text;
    const bool formula = looks_like_formula(cell.text);
    if (!formula && cell.text.find_first_of(",;\"\t\r\n") == std::string::npos) return cell.text;
    std::string quoted = formula ? "\"'" : "\"";
    for (const char c : cell.text) quoted.append(c == '"' ? 2 : 1, c);
    return quoted + '"';
}

// A row of one empty cell is written in quotes, as readers of CSV skip a blank line.
std::string csv_line(const TablePrinter::Cells& row) {
    std::string line = detail::join(row, ",", csv_cell);
    return line.empty() ? "\"\"" : line;
}

}  // namespace

void TablePrinter::add(Cells row) {
    if (!layouts_.empty()) {
        streams_.out << line_of(row) << '\n';
    } else if (!headings_.empty()) {
        held_.push_back(std::move(row));
        if (held_.size() == most_held) finish();
    }
}

void TablePrinter::finish() {
    if (!layouts_.empty() || headings_.empty()) return;
    measure();
    const std::string headings = line_of(headings_);
    if (streams_.format == Format::csv) {
        streams_.out << headings << '\n';
    } else if (!headings.empty()) {
        streams_.out << streams_.styled(Style::heading, headings) << '\n';
    }
    for (const Cells& row : std::exchange(held_, {})) streams_.out << line_of(row) << '\n';
}

void TablePrinter::measure() {
    // One long value overflows its own row, instead of widening all the others.
    constexpr std::size_t widest = 80;
    for (std::size_t i = 0; i < headings_.size(); ++i) {
        Layout layout{display_width(printable(headings_[i].text))};
        for (const Cells& row : held_) {
            layout.width = std::max(layout.width, std::min(display_width(printable(row[i].text)), widest));
            layout.right = layout.right || row[i].number;
        }
        layouts_.push_back(layout);
    }
}

std::string TablePrinter::line_of(const Cells& row) const {
    if (streams_.format == Format::csv) return csv_line(row);
    std::string line;
    for (std::size_t i = 0; i < layouts_.size(); ++i) {
        const std::string text = printable(row[i].text);
        const std::string padding(layouts_[i].width - std::min(layouts_[i].width, display_width(text)), ' ');
        line.append(layouts_[i].right ? padding + text : text + padding).append("  ");
    }
    line.erase(line.find_last_not_of(' ') + 1);
    return line;
}

void print_table(const Streams& streams, const Table& table) {
    if (table.empty()) return;
    TablePrinter::Cells headings;
    for (const Column& column : table) headings.push_back({column.heading});
    TablePrinter printer{streams, std::move(headings)};
    for (std::size_t row = 0; row < table.front().cells.size() && !interrupted(); ++row) {
        TablePrinter::Cells cells;
        for (const Column& column : table) cells.push_back(column.cells[row]);
        printer.add(std::move(cells));
    }
    printer.finish();
}

std::string counted(std::size_t count, std::string_view noun) {
    return std::to_string(count) + ' ' + std::string{noun} + (count == 1 ? "" : "s");
}

}  // namespace kith::cli
