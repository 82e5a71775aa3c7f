// The first step of a load: from text to a staged file.
#pragma once

#include "kith/relations/detail/state.hpp"
#include "load/staged_file.hpp"

namespace kith::detail::files {

/// Reads the file's text in one pass, as a world file or as what flecs writes, whichever it is.
Result<> stage(StagedFile& file, const State& state);

}  // namespace kith::detail::files
