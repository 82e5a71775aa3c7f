// What a file said when it was last read, in just enough detail to tell what a later version changes.
//
// It holds no value and no type, only hashes. So it stays good whatever becomes of the world's types.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "kith/core/detail/flat_map.hpp"
#include "kith/core/entity.hpp"
#include "load/staged_file.hpp"

namespace kith::detail::changes {

/// A place in `Digest::nodes`, or `no_node`.
using NodeNumber = std::uint32_t;
inline constexpr NodeNumber no_node = files::none;

/// An entity that the file mentions.
struct FileNode {
    /// The hash of what the file calls it: its id, or its name and its parent's key.
    std::uint64_t key = 0;
    /// The hash of the type that the file defines for it, or 0.
    std::uint64_t definition = 0;
    /// It may have died since. Null if it was never made, as its parent had died.
    Entity handle;
    /// Whether the file has a record of it, or an enum that has it as a constant. If not, the file only refers to it.
    bool is_stated = false;
    /// Whether a loaded file made it, this one or another. Only such an entity goes when its record does.
    bool is_made = false;
    /// What its record has as "instance".
    NodeNumber base = no_node;
};

/// One leaf of a value: see delta/fields.hpp.
struct LeafHash {
    std::uint64_t path : 63;
    std::uint64_t is_default : 1;
    std::uint64_t value;

    bool operator==(const LeafHash&) const = default;
};

/// The entity, and the two halves of an id.
using FactNodes = std::array<NodeNumber, 3>;

/// An id that the file gives to an entity.
struct FileFact {
    FactNodes nodes;
    std::uint32_t first_leaf = 0;
    std::uint32_t leaf_count = 0;
    bool is_off = false;
    /// Whether the entity had the id before the file listed it.
    bool was_there = false;
};

/// What a record in an instance says of an id or a part that comes from the prefab.
struct FileRemark {
    enum class Kind : std::uint8_t { without, off, without_part };

    FactNodes nodes;  // only the first, for a part
    Kind kind;
    std::uint64_t part_id = 0;
    std::string part_name = {};

    auto operator<=>(const FileRemark&) const = default;
};

/// The order of a target's sources.
struct FileOrder {
    NodeNumber target;
    NodeNumber relation;
    std::uint64_t hash;
};

class Digest {
public:
    /// Makes the lookups of nodes work. Call it once they all have their handles, and again if those change.
    void index_nodes();

    [[nodiscard]] NodeNumber node_with_key(std::uint64_t key) const;
    [[nodiscard]] NodeNumber node_of(Entity entity) const;
    /// Each gives null if there is none.
    [[nodiscard]] const FileFact* fact(const FactNodes& wanted) const;
    [[nodiscard]] const FileFact* fact(Entity entity, Id id) const;
    [[nodiscard]] const FileOrder* order(NodeNumber target, NodeNumber relation) const;
    [[nodiscard]] bool has(const FileRemark& remark) const;

    /// Sorted by path. A component that the file lists without a value has none.
    [[nodiscard]] std::span<const LeafHash> leaves_of(const FileFact& listed) const {
        return std::span{leaves}.subspan(listed.first_leaf, listed.leaf_count);
    }
    /// About how much memory it takes.
    [[nodiscard]] std::size_t bytes() const;

    std::vector<FileNode> nodes;      // those of the records come first, in their order
    std::vector<FileFact> facts;      // sorted by their nodes
    std::vector<FileOrder> orders;    // the same
    std::vector<FileRemark> remarks;  // sorted
    std::vector<LeafHash> leaves;

private:
    FlatMap<std::uint64_t, NodeNumber> by_key_;
    FlatMap<std::uint64_t, NodeNumber> by_handle_;
};

}  // namespace kith::detail::changes
