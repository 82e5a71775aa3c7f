// Makes the nodes of the stages, and cuts what comes in into batches for them.
#include "stages/stage_chain.hpp"

#include <array>

namespace kith::detail::engine {
namespace {

constexpr std::array<Index, stage_batch> unset_column{};

std::unique_ptr<StageNode> make_stage_node(const StageRun& run, const BoundStage& stage) {
    if (stage.stage->kind == Stage::Kind::sort) return make_sort_node(run, stage);
    if (stage.stage->kind == Stage::Kind::aggregate) return make_aggregate_node(run, stage);
    return make_streaming_node(run, stage);
}

}  // namespace

StageChain::StageChain(const Plan& plan) : run_{plan}, repeated_(plan.staged.size()) {
    for (const BoundStage& stage : plan.stages) nodes_.push_back(make_stage_node(run_, stage));
}

void StageChain::start(const Runner& runner, Meter& meter, Consumer& out, std::uint64_t wanted) {
    const Plan& plan = run_.plan;
    run_.meter = &meter;
    run_.slots = plan.staged;
    run_.blank.resize(plan.slots.size());
    for (Slot slot = 0; slot < plan.slots.size(); ++slot)
        run_.blank[slot] = slot != 0 && plan.slots[slot].fixed() ? runner.fixed_column(slot) : unset_column.data();
    columns_ = run_.blank;

    Consumer* next = &out;
    needed_ = wanted;
    for (std::size_t i = nodes_.size(); i-- > 0;) {
        wanted_of_first_ = needed_;
        needed_ = nodes_[i]->start(*next, needed_);
        next = nodes_[i].get();
    }
}

void StageChain::finish() {
    for (const std::unique_ptr<StageNode>& node : nodes_) {
        if (!run_.meter->stopped()) node->finish();
    }
}

void StageChain::take_listed(const Block& rows) {
    if (rows.columns[run_.plan.group]) run_.slots.push_back(run_.plan.group);
    for (std::size_t begin = 0; begin < rows.end; begin += stage_batch) {
        for (const Slot slot : run_.slots) columns_[slot] = rows.columns[slot] + begin;
        const std::size_t count = std::min(stage_batch, rows.end - begin);
        if (!run_.meter->spend(count) || !take({columns_.data(), count})) return;
    }
}

bool StageChain::take_scanned(const Batch& outer, std::size_t row, std::span<const Index> entities) {
    for (std::size_t i = 0; i < run_.slots.size(); ++i) {
        const Slot slot = run_.slots[i];
        if (slot != run_.plan.scanned) repeated_[i].assign(entities.size(), outer[slot][row]);
        columns_[slot] = slot == run_.plan.scanned ? entities.data() : repeated_[i].data();
    }
    return take({columns_.data(), entities.size()});
}

bool StageChain::take_run(const Batch& outer, std::size_t row, const Table& table, std::uint32_t begin,
                          std::uint32_t end) {
    for (std::size_t first = begin; first < end; first += stage_batch) {
        const std::size_t count = std::min(stage_batch, end - first);
        if (!take_scanned(outer, row, table.entities().subspan(first, count))) return false;
    }
    return true;
}

bool StageChain::take_selection(const Batch& outer, std::size_t row, const Table& table,
                                std::span<const std::uint32_t> rows) {
    selected_.resize(rows.size());
    std::ranges::transform(rows, selected_.begin(),
                           [entities = table.entities()](std::uint32_t i) { return entities[i]; });
    return take_scanned(outer, row, selected_);
}

}  // namespace kith::detail::engine
