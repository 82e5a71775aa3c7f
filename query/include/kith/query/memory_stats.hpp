// Where the memory of a world goes.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "kith/core/entity.hpp"
#include "kith/core/memory_use.hpp"

namespace kith {

class World;

/// The memory of one component, tag or relation. What its values own in turn, such as a string's text, is not counted.
struct IdMemory {
    Entity id;
    /// The entities that own it; for a relation, its pairs.
    std::size_t count = 0;
    MemoryUse bytes;
};

/// The memory of one `ValueIndex` or `SpatialIndex`.
struct IndexMemory {
    /// It may have been destroyed since.
    Entity component;
    /// Such as `at.x`. Empty for the whole value, and for a C++ member that is not reflected.
    std::string field;
    bool is_spatial = false;
    MemoryUse bytes;
};

/// In each list, those that reserve the most come first.
struct MemoryStats {
    std::vector<IdMemory> components;
    std::vector<IdMemory> relations;
    std::vector<IndexMemory> indexes;
    /// The records that tell where each entity is.
    MemoryUse entities;
    /// All that tables and ids take besides their values.
    MemoryUse tables;
    /// Names, and the labels that came from files.
    MemoryUse names;
    /// The logs that queries, indexes and watches read, the journal of transactions, and the queue of events.
    MemoryUse logs;
    /// The sum of all the above.
    MemoryUse total;
};

/// It is a read, which costs a step for each id, each index, and each column of each table, and none for an entity.
[[nodiscard]] MemoryStats memory_stats(const World& world);

}  // namespace kith
