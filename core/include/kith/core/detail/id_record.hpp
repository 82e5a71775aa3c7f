// What the storage knows about an entity that serves as a component, a tag or a relation.
#pragma once

#include <cstdint>
#include <memory>
#include <span>

#include "kith/core/detail/edit_times.hpp"
#include "kith/core/detail/owned.hpp"
#include "kith/core/detail/relation.hpp"
#include "kith/core/detail/shared_values.hpp"
#include "kith/core/detail/sparse_set.hpp"
#include "kith/core/detail/table.hpp"
#include "kith/core/type.hpp"

namespace kith::detail {

class WriteLog;

/// How an id is stored. It can change only while nothing has the id.
struct Layout {
    const Type* type = nullptr;  // null for a tag
    bool sparse = false;
    bool shared = false;
    bool toggled = false;
    bool partitioned = false;
    /// The values of its pairs are columns of the partitions' tables, and not in a pool.
    bool pair_columns = false;
    bool exact_stamps = false;

    friend bool operator==(const Layout&, const Layout&) = default;
};

/// A record lives as long as its entity. Its stores come and go with `Storage::schema_version`.
struct IdRecord : Allocated {
    IdRecord(Index index, Allocator* allocator) : id{index}, tables_by_target{allocator} {}

    Index id;
    Layout layout;
    bool watched = false;  // stamps are kept
    Attention attention = 0;
    std::uint64_t traits = 0;  // for the layer above: the storage only copies them

    /// The tables with a column for the id, in no particular order.
    [[nodiscard]] std::span<const TableId> tables() const { return tables_by_target.get(id_alone); }

    static constexpr Index id_alone = 1;  // the slot of the wildcard, which is never a target
    ListMap<TableId> tables_by_target;    // under `id_alone`, and under each target of a partitioned relation
    Owned<Relation> relation;             // null until the first pair
    Owned<SparseSet> sparse;              // null until the first holder
    Owned<SharedValues> shared;
    std::unique_ptr<EditTimes> times;   // present if `watched`
    WriteLog* writes = nullptr;         // present while a `ValueCursor` follows the id
    std::uint32_t relation_number = 0;  // in their `Memberships`
    std::uint32_t sparse_number = 0;
    Slack slack;

    // Readers of a const storage start these. Only edits look at them.
    mutable ChangeTopic log;
    mutable bool noted = false;  // watched, or its log may be read

    /// Whether anyone must hear of a write: it is watched, or has a log of writes.
    [[nodiscard]] bool marks_writes() const { return (attention & attention::stamps) != 0; }
    /// The type of the relation's pairs. An enum's pairs name its constants, and carry no value.
    [[nodiscard]] const Type* pair_type() const {
        return layout.type && !layout.type->is_enum() ? layout.type : nullptr;
    }
    /// The type of the values of the id alone (for target 0) or of its pairs; null if they have none.
    [[nodiscard]] const Type* value_type(Index target) const { return target != 0 ? pair_type() : layout.type; }
};

}  // namespace kith::detail
