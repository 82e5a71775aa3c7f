// The tables that pass a filter.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "plan/goal.hpp"

namespace kith::detail::engine {

/// It pulls from the storage's log of tables before each run, so an edit costs the same however many queries there are.
class TableCache {
public:
    TableCache(const Storage& storage, const TableFilter& filter) : storage_{storage}, filter_{filter} {}

    void refresh();
    [[nodiscard]] bool contains(TableId table) const { return passes_[table] != 0; }
    /// In the order of their keys. Some may be empty.
    [[nodiscard]] std::span<const TableId> tables() const { return tables_; }

private:
    [[nodiscard]] bool passes(const Table& table) const;
    void rebuild();
    void admit(std::span<const TableId> tables);

    const Storage& storage_;
    const TableFilter& filter_;
    std::vector<std::uint8_t> passes_;  // by table id
    std::vector<TableId> tables_;
    ChangeCursor cursor_;
};

}  // namespace kith::detail::engine
