// Finds the C++ types that a file spells in another way than this program does.
#pragma once

#include <vector>

#include "kith/relations/detail/state.hpp"
#include "load/staged_file.hpp"

namespace kith::detail::files {

/// A path of the file, and the path that its type has in the world.
struct Respelling {
    TypePath written;
    TypePath present;
};

/// Pairs the file's paths with the world's types, surest first, so that no type gets two records. A match that rests on
/// more than spelling is listed in `file.guessed`. Paths that the user has `renamed`, from or to, are left alone.
Result<std::vector<Respelling>> find_respellings(StagedFile& file, const State& state,
                                                 std::span<const Respelling> renamed);

}  // namespace kith::detail::files
