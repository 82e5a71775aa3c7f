// Rows of text, aligned for people or as CSV for spreadsheets.
#include "table.hpp"

#include <algorithm>

namespace kith::cli {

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
    if (streams_.format == Format::csv) return detail::csv_line(row);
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
