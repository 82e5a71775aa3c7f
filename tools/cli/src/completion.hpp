// What Tab does in the shell.
#pragma once

#include <string_view>

#include "kith/console/detail/completion.hpp"

namespace kith::cli {

using detail::Completion;
using detail::KeptNames;

/// Completes the command, file, entity, field or other word of a query that `line` ends with.
[[nodiscard]] Completion complete(const World& world, std::string_view line, const KeptNames& kept = {});

}  // namespace kith::cli
