// Reads the value of a parameter, for the tools.
#pragma once

#include <string>
#include <string_view>

#include "kith/core/result.hpp"
#include "kith/query/cell.hpp"

namespace kith::detail {

/// Reads a number, a string, `true`, `false` or `null`. The cell borrows a string from `storage`.
Result<QueryCell> cell_from_json(std::string_view json, std::string& storage);

}  // namespace kith::detail
