// The three-way merge of the order of one target's sources.
#pragma once

#include <optional>
#include <vector>

#include "kith/core/entity.hpp"

namespace kith::detail::changes {

/// The sources of one side, and whether their order means anything there.
struct SourceList {
    std::vector<Entity> sources;
    bool is_ordered = false;
};

/// The sources of both sides in one order; nothing if both have moved those that they share, and not alike. The caller
/// leaves out those that either side removed.
[[nodiscard]] std::optional<std::vector<Entity>> merge_order(const SourceList& base, const SourceList& ours,
                                                             const SourceList& theirs);

}  // namespace kith::detail::changes
