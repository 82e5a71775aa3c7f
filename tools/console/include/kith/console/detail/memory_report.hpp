// The memory of a world, with names, for the tools that show it.
#pragma once

#include <string>
#include <utility>
#include <vector>

#include "kith/query/memory_stats.hpp"

namespace kith::detail {

/// Such as `Health.value`.
[[nodiscard]] std::string index_name(const World& world, const IndexMemory& index);
/// What belongs to no component, relation or index.
[[nodiscard]] std::vector<std::pair<std::string, MemoryUse>> other_memory(const MemoryStats& stats);
/// `{"used", "reserved", "components", "relations", "indexes", "other"}`. Each entry of a list has a `name` and those
/// two.
[[nodiscard]] std::string memory_json(const World& world);

}  // namespace kith::detail
