// Reads the file that `--rules` names.
#pragma once

#include <string>

#include "kith/query/rules.hpp"

namespace kith::cli {

/// Adds the file's `let`s. An error names the file.
Result<> read_rules(RuleSet& rules, const std::string& file);

}  // namespace kith::cli
