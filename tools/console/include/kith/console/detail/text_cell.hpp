// The cells of a table, and their form in CSV.
#pragma once

#include <string>
#include <vector>

#include "kith/core/entity.hpp"

namespace kith::detail {

struct TextCell {
    std::string text;
    /// A finite number: it is aligned to the right, and is no formula even if it starts with a minus.
    bool number = false;
    /// The entity whose path the text is, if any.
    Entity entity = {};
};

/// A row of CSV, without its line break. Text that a spreadsheet would take for a formula gets an apostrophe.
[[nodiscard]] std::string csv_line(const std::vector<TextCell>& row);

}  // namespace kith::detail
