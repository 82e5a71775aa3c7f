// Works out what a file can leave unsaid of its instances, as a load gets it from their prefabs.
#pragma once

#include <span>
#include <unordered_map>
#include <vector>

#include "kith/relations/detail/contents_view.hpp"

namespace kith::detail::files {

/// How the record of an instance, or of a part of one, differs from a plain record.
struct InstanceRecord {
    using IdHalves = std::pair<Index, Index>;

    Index base = 0;              ///< For "instance"; 0 in a part.
    Index unnamed_original = 0;  ///< For "part".
    /// Sorted. The ids that it has just as the prefab gives them.
    std::vector<IdHalves> given;
    std::vector<IdHalves> without;
    /// The originals of the children that it lacks.
    std::vector<Index> without_parts;
    /// Whether its sources, if it is `Ordered`, are in the order that the prefab gives.
    bool is_order_given = false;
    /// Whether it is a named part that differs in nothing.
    bool says_nothing = false;
};

/// What a save can say of an entity.
struct SaveScope {
    FunctionRef<bool(Index)> is_whole;
    FunctionRef<bool(Index)> can_mention;
};

using InstanceRecords = std::unordered_map<Index, InstanceRecord>;

/// The records of the instances among these entities, which come parents first, and of their parts. An instance that
/// would not load back the same from such records gets none, and so is written in full.
[[nodiscard]] InstanceRecords instance_records(const ContentsView& world, std::span<const Index> entities,
                                               const SaveScope& scope);

}  // namespace kith::detail::files
