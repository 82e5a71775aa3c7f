// The cells of a table, and their form in CSV.
#include "kith/console/detail/text_cell.hpp"

#include "kith/console/detail/browse.hpp"

namespace kith::detail {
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

}  // namespace

// A row of one empty cell is written in quotes, as readers of CSV skip a blank line.
std::string csv_line(const std::vector<TextCell>& row) {
    std::string line = join(row, ",", csv_cell);
    return line.empty() ? "\"\"" : line;
}

}  // namespace kith::detail
