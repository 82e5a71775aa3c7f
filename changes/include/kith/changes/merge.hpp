// Brings together two worlds that were edited apart.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "kith/core/result.hpp"

namespace kith {

class World;

/// Why two sets of edits cannot both be kept.
struct Conflict {
    enum class Kind : std::uint8_t {
        value,    ///< Two values for one field, or two types, orders or versions.
        deleted,  ///< One side edited, or newly refers to, what the other deleted or removed.
        trait,    ///< Together they break a trait, or another rule of a world.
    };

    Kind kind = Kind::value;
    /// Names the entity, the id and the field, and what each side did.
    std::string message;
};

/// An entity of theirs whose label ours had taken.
struct Renumbering {
    std::uint64_t old_label = 0;
    std::uint64_t label = 0;
};

/// What a merge did, or why it did nothing.
struct MergeReport {
    std::vector<Conflict> conflicts;
    std::vector<Renumbering> renumbered;

    /// False if there are conflicts, and so nothing was changed.
    [[nodiscard]] bool merged() const { return conflicts.empty(); }
};

/// Gives `ours` the changes from `base` to `theirs`, field by field, unless there is a conflict: then it is left as it
/// was. Entities match as in `diff`, but unnamed ones that both sides made stay apart. An error is for a value that a
/// save would refuse.
Result<MergeReport> merge(World& ours, const World& base, const World& theirs);

}  // namespace kith
