// The loop of `kith shell`.
#pragma once

#include <optional>

#include "kith/changes/loaded_file.hpp"
#include "kith/console/detail/parameter_values.hpp"
#include "kith/query/rules.hpp"
#include "terminal.hpp"

namespace kith::cli {

/// Runs lines until the input ends or says `quit`. False if a line that came from a pipe was refused. `file` is
/// where the world came from.
bool run_shell(const Streams& streams, const RuleSet& rules, const detail::ParameterValues& parameters,
               std::optional<LoadedFile> file);

}  // namespace kith::cli
