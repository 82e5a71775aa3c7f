// Loads a binary file into a fresh world as it was saved: the same handles, free list, and order of rows and pairs.
#pragma once

#include <optional>

#include "binary/binary_file.hpp"
#include "kith/relations/detail/state.hpp"
#include "kith/serialization/load.hpp"

namespace kith::detail::files {

/// Nothing, and no change, if the world is not fresh, if the file does not fit it as it stands, or if the file is
/// wrong. A merge then does what it can, or says what is wrong, so this has no messages of its own.
/// The caller calls `State::finish`.
std::optional<LoadReport> load_exactly(const BinaryFile& binary, State& state, const LoadOptions& options);

}  // namespace kith::detail::files
