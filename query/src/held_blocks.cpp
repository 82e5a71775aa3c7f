// Cuts a collected run into parts.
#include "held_blocks.hpp"

namespace kith::detail {

void QueryBlocks::Held::add(Block block, std::size_t rows) {
    const bool same_table =
        !blocks.empty() && blocks.back().entities == block.entities && blocks.back().end <= block.begin;
    block.lead = 0;  // the rows ahead may be another thread's
    if (block.contiguous) {
        if (!same_table) {
            frames.push_back({{block.fields, block.fields + block.plan->typed.size()},
                              {block.values, block.values + block.plan->slots.size()}});
        }
        if (block.subject_step == 0) block.subjects = &frames.back().values[block.plan->subject()];
        block.fields = frames.back().fields.data();
        block.values = frames.back().values.data();
    }
    for (const std::size_t end = block.end; block.begin < end; block.begin = block.end) {
        block.end = std::min(end, (block.begin / rows + 1) * rows);
        const bool may_cut = !same_table || blocks.back().begin / rows != block.begin / rows;
        if (starts.empty() || (may_cut && 2 * part_rows >= rows)) {
            starts.push_back(blocks.size());
            part_rows = 0;
        }
        part_rows += block.end - block.begin;
        blocks.push_back(block);
    }
}

QueryBlocks::~QueryBlocks() { delete held_; }

std::size_t QueryBlocks::size() const { return held_ ? held_->starts.size() : 0; }

std::pair<const Block*, const Block*> QueryBlocks::part(std::size_t index) const {
    const Block* blocks = held_->blocks.data();
    return {blocks + held_->starts[index], index + 1 < size() ? blocks + held_->starts[index + 1] : all().second};
}

std::pair<const Block*, const Block*> QueryBlocks::all() const {
    if (!held_) return {};
    return {held_->blocks.data(), held_->blocks.data() + held_->blocks.size()};
}

}  // namespace kith::detail
