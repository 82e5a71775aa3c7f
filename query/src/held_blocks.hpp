// What a collected run owns.
#pragma once

#include <memory>
#include <vector>

#include "query_state.hpp"

namespace kith::detail {

struct QueryBlocks::Held {
    /// What the blocks of one table point to.
    struct Frame {
        std::vector<FieldData> fields;
        std::vector<Index> values;
    };

    /// Adds a block, cut at each multiple of `rows`. A part ends only at such a cut, or where the table changes.
    void add(Block block, std::size_t rows);

    State::Lock lock;
    std::shared_ptr<engine::PreparedPlan> prepared;
    std::shared_ptr<const engine::RowList> matches;
    std::vector<Frame> frames;  // moving one leaves its arrays where they are
    std::vector<Block> blocks;
    std::vector<std::size_t> starts;  // of the parts, in `blocks`
    std::size_t part_rows = 0;
};

}  // namespace kith::detail
