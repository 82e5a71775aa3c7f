// From the slots of rows to the values of their fields.
#pragma once

#include <vector>

#include "run/node.hpp"

namespace kith::detail::engine {

/// The slot whose values are the entities of a block's table. Kept rows, which have columns, lie in that of `$this`.
inline Slot table_slot(const Block& block) { return block.values ? block.plan->scanned : block.plan->subject(); }

/// The value of a slot in one row of a block.
inline Index value_in(const Block& block, Slot slot, std::size_t row) {
    if (block.entities && slot == table_slot(block)) return block.entities[block.table_row(row)];
    if (block.values) return block.values[slot];
    return block.columns[slot][block.plan->slots[slot].fixed() ? 0 : row];
}

/// The entity that a word of the query stands for in one row of a block: a variable or a name. Else 0.
Index entity_in(const Block& block, const Ref& word, std::size_t row);
/// The same for the source of a pattern, which may be unsaid.
Index source_in(const Block& block, const Pattern& pattern, std::size_t row);

/// Sets the hints of a block of one table for the loop. `in_a_run` says that its rows follow each other, and `uniform`
/// that each indirect field has one value for them all.
void choose_loop(Block& block, bool in_a_run, bool uniform);

/// Whether a table has the id of a term that no step has tested.
bool probe(const TermSlots& term_slots, const Table& table);

/// A block of rows in columns. A fixed slot's column needs one element only. `fields` may be filled in later.
Block gathered_block(const Plan& plan, const Index* const* columns, std::size_t size, const FieldData* fields);
/// An empty block of the table that the plan scans last. `values` has the other slots, and `fields` is filled in.
Block table_block(const Plan& plan, const Table& table, const Index* values, FieldData* fields);
/// Where a typed field lies that is a column of the table, or else is the same for all rows.
FieldData direct_field(const Plan& plan, std::size_t field, const Table* table, const Index* values);
/// Finds the value of one typed field in each row of a gathered block.
void gather(const Block& block, std::size_t field, void** pointers);
/// Whether anyone watches a value that the typed fields write.
bool writes_watched_ids(const Plan& plan);
/// Stamps and logs the values that the block's typed fields write, if anyone watches them.
void mark_writes(const Block& block, Tick tick);

/// Turns rows into blocks as they come.
class Streamer final : public Consumer {
public:
    Streamer(const Plan& plan, std::size_t capacity);

    /// Sets where the next run's blocks go, and how many rows it may give.
    void start(const BlockSink& sink, std::uint64_t limit, RowLayout layout);
    bool take(const Batch& batch) override;
    bool take_run(const Batch& outer, std::size_t row, const Table& table, std::uint32_t begin,
                  std::uint32_t end) override;
    [[nodiscard]] bool takes_selections() const override { return layout_ == RowLayout::any; }
    bool take_selection(const Batch& outer, std::size_t row, const Table& table,
                        std::span<const std::uint32_t> rows) override;
    void expect(const Table& next) override { next_ = &next; }
    /// The rows given since `start`.
    [[nodiscard]] std::uint64_t rows() const { return limit_ - left_; }

private:
    void enter(const Batch& outer, std::size_t row, const Table& table);
    void look_ahead(const Table& next);
    bool deliver(Block& block);

    const Plan& plan_;
    std::size_t capacity_;
    const BlockSink* sink_ = nullptr;
    RowLayout layout_ = RowLayout::runs;
    std::uint64_t limit_ = 0;
    std::uint64_t left_ = 0;
    std::vector<FieldData> fields_;
    std::vector<void*> pointers_;
    std::vector<Index> values_;
    Block run_;  // of the latest table
    const Table* next_ = nullptr;
    std::size_t lead_ = 0;
};

}  // namespace kith::detail::engine
