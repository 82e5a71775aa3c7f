// What a collected run owns.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "query_state.hpp"
#include "run/loop_writes.hpp"

namespace kith::detail {

struct QueryBlocks::Held {
    /// What the blocks of one table or segment point to.
    struct Frame {
        std::vector<FieldData> fields;
        std::vector<Index> values;
        std::vector<const Index*> columns;
    };

    /// What the last run of the plan has left, or a new one.
    static Held* take(engine::PreparedPlan& prepared);
    /// Lets go of the run, and keeps the memory of the lists.
    void clear();
    Frame& new_frame();

    /// Adds a contiguous block, cut at each multiple of `rows`. A part ends only at such a cut, or where the table
    /// changes.
    void add_run(Block block, std::size_t rows);
    /// The same for all blocks of a plain scan.
    void add_tables(const engine::TableBlocks& tables, std::size_t rows);
    void cut_run(Block block, bool same_table, std::size_t rows);

    /// For rows of other forms: decides by `level_sizes` alone where parts and waves end, so that this does not depend
    /// on how they were kept. A level of more than `rows` rows is a wave of several parts, and neighbouring levels that
    /// are smaller share one part.
    void plan_parts(std::size_t rows);
    /// Adds the next of those rows.
    void add_listed(Block block);

    std::optional<State::Lock> lock;
    std::optional<engine::LoopWrites> writes;
    std::shared_ptr<engine::PreparedPlan> prepared;
    std::shared_ptr<const engine::KeptRows> kept;
    std::shared_ptr<const engine::RowList> listed;
    std::vector<Frame> frames;  // moving one leaves its arrays where they are
    std::size_t frames_used = 0;
    std::vector<Block> blocks;
    std::vector<std::size_t> starts;       // of the parts, in `blocks`
    std::vector<std::size_t> wave_starts;  // in `starts`

    std::vector<std::uint32_t> level_sizes;
    std::vector<std::size_t> planned_rows;  // for each part
    std::size_t part_rows = 0;              // that the last part has so far
};

}  // namespace kith::detail
