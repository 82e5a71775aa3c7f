// The first step of a load: from JSON to a staged file.
#pragma once

#include <string_view>

#include "kith/relations/detail/state.hpp"
#include "load/staged_file.hpp"

namespace kith::detail::files {

/// Reads a world file, or what flecs writes, in one pass. The staged file points into `bytes`.
Result<> stage_json(std::string_view bytes, const State& state, StagedFile& file);

}  // namespace kith::detail::files
