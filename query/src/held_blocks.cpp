// Cuts a collected run into parts.
#include "held_blocks.hpp"

namespace kith::detail {

void QueryBlocks::Held::add_run(Block block, std::size_t rows) {
    const bool same_table =
        !blocks.empty() && blocks.back().entities == block.entities && blocks.back().end <= block.begin;
    block.lead = 0;  // the rows ahead may be another thread's
    if (!same_table) {
        frames.push_back({{block.fields, block.fields + block.plan->typed.size()},
                          {block.values, block.values + block.plan->slots.size()}});
    }
    if (block.subject_step == 0) block.subjects = &frames.back().values[block.plan->subject()];
    block.fields = frames.back().fields.data();
    block.values = frames.back().values.data();
    cut_run(block, same_table, rows);
}

void QueryBlocks::Held::add_tables(const engine::TableBlocks& tables, std::size_t rows) {
    const Frame& frame = frames.emplace_back(Frame{tables.fields(), tables.values()});
    blocks.reserve(tables.blocks().size());
    for (Block block : tables.blocks()) {
        block.fields = frame.fields.data() + (block.fields - tables.fields().data());
        block.values = frame.values.data();
        cut_run(block, false, rows);
    }
}

void QueryBlocks::Held::cut_run(Block block, bool same_table, std::size_t rows) {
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

void QueryBlocks::Held::plan_parts(std::span<const std::uint32_t> level_sizes, std::size_t rows) {
    bool last_is_shared = false;
    for (const std::size_t size : level_sizes) {
        if (size == 0) continue;
        if (std::exchange(last_is_shared, size <= rows) && size <= rows) {
            planned_rows.back() += size;
            continue;
        }
        wave_starts.push_back(planned_rows.size());
        for (std::size_t first = 0; first < size; first += rows) planned_rows.push_back(std::min(rows, size - first));
    }
}

void QueryBlocks::Held::add_listed(Block block) {
    const Frame& frame = frames.emplace_back(Frame{.fields{block.fields, block.fields + block.plan->typed.size()},
                                                   .columns{block.columns, block.columns + block.plan->slots.size()}});
    block.fields = frame.fields.data();
    block.columns = frame.columns.data();
    for (const std::size_t end = block.end; block.begin < end; block.begin = block.end) {
        if (starts.empty() || part_rows == planned_rows[starts.size() - 1]) {
            starts.push_back(blocks.size());
            part_rows = 0;
        }
        block.end = std::min(end, block.begin + planned_rows[starts.size() - 1] - part_rows);
        part_rows += block.end - block.begin;
        blocks.push_back(block);
    }
}

void QueryBlocks::destroy(Held* held) { delete held; }

std::size_t QueryBlocks::size() const { return held_ ? held_->starts.size() : 0; }

std::pair<const Block*, const Block*> QueryBlocks::part(std::size_t index) const {
    const Block* blocks = held_->blocks.data();
    return {blocks + held_->starts[index], index + 1 < size() ? blocks + held_->starts[index + 1] : all().second};
}

std::size_t QueryBlocks::wave_end(std::size_t index) const {
    const auto next = std::ranges::upper_bound(held_->wave_starts, index);
    return next != held_->wave_starts.end() ? std::min(*next, size()) : size();
}

std::pair<const Block*, const Block*> QueryBlocks::all_of(const Held* held) {
    if (!held) return {};
    return {held->blocks.data(), held->blocks.data() + held->blocks.size()};
}

}  // namespace kith::detail
