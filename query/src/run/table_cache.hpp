// The tables that pass a filter.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "plan/goal.hpp"

namespace kith::detail::engine {

/// Leaves out the filter's tests of rows.
bool passes_filter(const Table& table, const TableFilter& filter);

/// It pulls from the storage's log of tables before each run, so an edit costs the same however many queries there are.
/// A table is judged when it is first asked about, and the list of all is made only for those who ask for it.
class TableCache {
public:
    TableCache(const Storage& storage, const TableFilter& filter) : storage_{storage}, filter_{filter} {}

    /// Call it when the world may have changed.
    void refresh() {
        if (!cursor_.is_current()) catch_up();
    }
    [[nodiscard]] bool passes(TableId table) {
        const Verdict verdict = verdicts_[table];
        return KITH_LIKELY(verdict != Verdict::unknown) ? verdict == Verdict::passes : judge(table);
    }
    /// In the order of their keys. Some may be empty.
    [[nodiscard]] std::span<const TableId> tables() {
        if (!is_listed_ || !unlisted_.empty()) update_list();
        return tables_;
    }

private:
    enum class Verdict : std::uint8_t { unknown, fails, passes };

    void catch_up();
    KITH_NOINLINE bool judge(TableId id);
    void update_list();
    [[nodiscard]] std::vector<TableId> candidates() const;

    const Storage& storage_;
    const TableFilter& filter_;
    std::vector<Verdict> verdicts_;  // by table id
    std::vector<TableId> tables_;
    bool is_listed_ = false;
    std::vector<TableId> unlisted_;  // made or deleted since `tables_` was last right
    bool list_has_stale_ = false;    // one of those may be in it
    ChangeCursor cursor_;
};

}  // namespace kith::detail::engine
