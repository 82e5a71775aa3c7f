// Cuts a collected run into parts.
#include "held_blocks.hpp"

namespace kith::detail {

QueryBlocks::Held* QueryBlocks::Held::take(engine::PreparedPlan& prepared) {
    Held* spare = std::exchange(prepared.spare_blocks.held_, nullptr);
    return spare ? spare : new Held;
}

void QueryBlocks::Held::clear() {
    listed = nullptr;
    kept = nullptr;
    prepared = nullptr;
    writes.reset();
    lock.reset();
    frames_used = part_rows = 0;
    blocks.clear();
    starts.clear();
    wave_starts.clear();
    level_sizes.clear();
    planned_rows.clear();
}

QueryBlocks::Held::Frame& QueryBlocks::Held::new_frame() {
    if (frames_used == frames.size()) frames.emplace_back();
    return frames[frames_used++];
}

void QueryBlocks::Held::add_run(Block block, std::size_t rows) {
    const bool same_table =
        !blocks.empty() && blocks.back().entities == block.entities && blocks.back().end <= block.begin;
    block.lead = 0;  // the rows ahead may be another thread's
    if (!same_table) {
        Frame& fresh = new_frame();
        fresh.fields.assign(block.fields, block.fields + block.plan->typed.size());
        fresh.values.assign(block.values, block.values + block.plan->slots.size());
    }
    const Frame& frame = frames[frames_used - 1];
    if (block.subject_step == 0) block.subjects = &frame.values[block.plan->subject()];
    block.fields = frame.fields.data();
    block.values = frame.values.data();
    cut_run(block, same_table, rows);
}

void QueryBlocks::Held::add_tables(const engine::TableBlocks& tables, std::size_t rows) {
    Frame& frame = new_frame();
    frame.fields = tables.fields();
    frame.values = tables.values();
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

void QueryBlocks::Held::plan_parts(std::size_t rows) {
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
    Frame& frame = new_frame();
    frame.fields.assign(block.fields, block.fields + block.plan->typed.size());
    frame.columns.assign(block.columns, block.columns + block.plan->slots.size());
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

// One that has a plan goes back to it. The plan's own has none, and so ends with the plan.
void QueryBlocks::destroy(Held* held) {
    if (!held) return;
    constexpr std::size_t most_blocks_kept = 16384;
    const std::shared_ptr<engine::PreparedPlan> home = held->prepared;
    if (!home || home->spare_blocks.held_ || held->blocks.capacity() > most_blocks_kept) {
        delete held;
        return;
    }
    held->clear();
    home->spare_blocks.held_ = held;
}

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
