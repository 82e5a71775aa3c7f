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
void print_csv_line(std::ostream& out, const std::string& line) { out << (line.empty() ? "\"\"" : line) << '\n'; }

void print_csv(std::ostream& out, const Table& table) {
    print_csv_line(out, detail::join(table, ",", [](const Column& column) { return csv_cell({column.heading}); }));
    for (std::size_t row = 0; row < table.front().cells.size() && !interrupted(); ++row) {
        print_csv_line(out,
                       detail::join(table, ",", [&](const Column& column) { return csv_cell(column.cells[row]); }));
    }
}

struct Layout {
    std::size_t width = 0;
    bool right = false;
};

Layout layout_of(const Column& column) {
    // One long value overflows its own row, instead of widening all the others.
    constexpr std::size_t widest = 80;
    Layout layout{display_width(printable(column.heading))};
    for (const TextCell& cell : column.cells) {
        layout.width = std::max(layout.width, std::min(display_width(printable(cell.text)), widest));
        layout.right = layout.right || cell.number;
    }
    return layout;
}

template <class TextOf>
std::string aligned_line(const std::vector<Layout>& layouts, TextOf text_of) {
    std::string line;
    for (std::size_t i = 0; i < layouts.size(); ++i) {
        const std::string text = printable(text_of(i));
        const std::string padding(layouts[i].width - std::min(layouts[i].width, display_width(text)), ' ');
        line.append(layouts[i].right ? padding + text : text + padding).append("  ");
    }
    line.erase(line.find_last_not_of(' ') + 1);
    return line;
}

void print_aligned(const Streams& streams, const Table& table) {
    std::vector<Layout> layouts;
    for (const Column& column : table) layouts.push_back(layout_of(column));
    const std::string headings = aligned_line(layouts, [&](std::size_t i) { return table[i].heading; });
    if (!headings.empty()) streams.out << streams.styled(Style::heading, headings) << '\n';
    for (std::size_t row = 0; row < table.front().cells.size() && !interrupted(); ++row) {
        streams.out << aligned_line(layouts, [&](std::size_t i) { return table[i].cells[row].text; }) << '\n';
    }
}

}  // namespace

void print_table(const Streams& streams, const Table& table) {
    if (table.empty()) return;
    if (streams.format == Format::csv) return print_csv(streams.out, table);
    print_aligned(streams, table);
}

std::string counted(std::size_t count, std::string_view noun) {
    return std::to_string(count) + ' ' + std::string{noun} + (count == 1 ? "" : "s");
}

}  // namespace kith::cli
