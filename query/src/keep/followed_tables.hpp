// Follows the rows of the tables that kept rows come from or point into.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "run/table_cache.hpp"

namespace kith::detail::engine {

/// One table, and what its log told in the latest pull.
struct FollowedTable {
    const Table* table;
    TableId id;
    std::uint64_t serial;
    /// Whether it passes the plan's scan.
    bool is_scanned;
    /// The columns that kept rows may point into, with the address that each had.
    std::vector<std::pair<const Column*, const std::byte*>> columns;
    ChangeCursor cursor;
    std::uint32_t size = 0;
    /// The rows that may hold another entity than before, or none. They are in no order, and may repeat.
    std::vector<std::uint32_t> edited_rows;
};

class FollowedTables {
public:
    /// Follows the tables that pass `scanned`, if that is not null, and those with a column of one of the components or
    /// its pairs.
    FollowedTables(const Storage& storage, const TableFilter* scanned, std::vector<Index> components);

    /// Catches up with the log. False if it cannot, or if more than `most` rows were edited.
    bool pull(std::size_t most);

    /// The scanned tables, in the order of a scan.
    [[nodiscard]] std::span<const TableId> scanned() { return scan_ ? scan_->tables() : std::span<const TableId>{}; }
    /// What the latest pull found: the tables with edited rows, the ids of the scanned tables that were deleted or
    /// made, and the entities whose components may have another address.
    [[nodiscard]] std::span<const FollowedTable* const> edited() const { return edited_; }
    [[nodiscard]] std::span<const TableId> replaced() const { return replaced_; }
    [[nodiscard]] std::span<const Index> moved() const { return moved_; }

private:
    /// Starts to follow a table if it is of interest, and returns it.
    FollowedTable* follow(TableId id);
    bool pull_tables();
    void pull_rows(FollowedTable& followed);

    const Storage& storage_;
    std::optional<TableCache> scan_;
    std::vector<Index> components_;
    ChangeCursor cursor_;
    std::vector<std::unique_ptr<FollowedTable>> tables_;
    IndexSet ids_;  // of `tables_`

    std::vector<const FollowedTable*> edited_;
    std::vector<TableId> replaced_;
    std::vector<Index> moved_;
};

}  // namespace kith::detail::engine
