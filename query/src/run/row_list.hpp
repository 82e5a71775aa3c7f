// All the rows of a run in one list: for ordering, range-for, parallel blocks and replay.
#pragma once

#include <vector>

#include "expression/values.hpp"
#include "kith/query/row.hpp"
#include "run/depths.hpp"
#include "run/resort.hpp"
#include "run/runner.hpp"

namespace kith::detail::engine {

/// How C++ asked for a query's rows to be ordered.
struct Ordering {
    Callback<bool(Row, Row)> by_rows;
    Entity component;
    Callback<bool(const void*, const void*)> by_values;
    Entity group;

    [[nodiscard]] bool any() const { return by_rows || by_values || group; }
};

/// For each sort of a query, in turn, the order that it gave last time.
using LastOrders = std::vector<std::vector<std::uint32_t>>;

class RowList final : public Consumer {
public:
    /// It ends the run once it has `limit` rows.
    RowList(const Plan& plan, std::uint64_t limit);

    /// Drops the rows and keeps their memory, as fresh pages cost more than filling them does.
    void restart(std::uint64_t limit);
    /// The most rows that it has had.
    [[nodiscard]] std::size_t capacity() const { return std::max(size_, most_rows_); }

    /// Also keeps the target of `group_by`, for rows that come from another list.
    void keep_groups() { kept_.push_back(plan_.group); }

    bool take(const Batch& batch) override;
    bool take_run(const Batch& outer, std::size_t row, const Table& table, std::uint32_t begin,
                  std::uint32_t end) override;
    /// Copies the values of the fixed slots, once the run is over.
    void take_fixed(const Runner& runner);

    /// Its sorts start from these, and leave their results there.
    [[nodiscard]] LastOrders& last_orders() { return last_orders_; }
    /// Applies the comparator, then `cascade`, then the grouping. Each is stable, so the last decides most.
    void order(const Ordering& ordering);
    void truncate(std::uint64_t rows);

    [[nodiscard]] std::size_t size() const { return size_; }
    /// Finds the values of the typed fields. After this the rows stay as they are.
    void finish();
    /// The number of rows at each depth, if the order is that of a `cascade`; else just the number of all. A limit may
    /// have left fewer.
    void list_level_sizes(std::vector<std::uint32_t>& out) const {
        out = level_sizes_;
        if (out.empty()) out.push_back(static_cast<std::uint32_t>(size_));
    }
    /// Valid until the rows change.
    [[nodiscard]] const Block& block() const { return block_; }

private:
    void point_at_columns();
    /// Keeps the given rows, in the given order.
    void select(std::span<const std::uint32_t> rows);
    template <class Less>
    void sort_by(Less less);
    void order_by_values(const Ordering& ordering);
    void order_by_depth(const Cascade& cascade);
    void order_by_group(Entity relation);

    const Plan& plan_;
    std::uint64_t limit_;
    std::size_t size_ = 0;
    std::size_t most_rows_ = 0;
    std::vector<Slot> kept_;
    std::vector<FlatArray<Index>> columns_;  // by slot; one element for a fixed one
    std::vector<Values> cells_;
    std::vector<const Values*> cell_columns_;

    std::vector<const Index*> table_;
    Memory pointers_;
    FlatArray<Index> spare_;  // for reordering a column
    FlatArray<std::uint32_t> depths_;
    Depths depth_finder_;
    std::vector<const void*> sorted_values_;
    std::vector<std::uint32_t> sort_room_;
    std::vector<std::uint32_t> level_sizes_;
    LastOrders last_orders_;
    std::size_t sorts_ = 0;
    std::vector<FieldData> fields_;
    Block block_;
};

template <class Less>
void RowList::sort_by(Less less) {
    if (sorts_ == last_orders_.size()) last_orders_.emplace_back();
    std::vector<std::uint32_t>& order = last_orders_[sorts_++];
    resort(order, size_, less, sort_room_);
    select(order);
}

}  // namespace kith::detail::engine
