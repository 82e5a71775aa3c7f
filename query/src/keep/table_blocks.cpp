// Keeps a block for each table of a plain scan.
#include "keep/table_blocks.hpp"

#include "run/delivery.hpp"

namespace kith::detail::engine {

bool TableBlocks::suits(const Plan& plan) {
    if (plan.steps.size() != 1 || plan.scanned == 0 || plan.scanned != plan.subject()) return false;
    const TableFilter& filter = plan.steps[0].goal->filter;
    const auto is_column = [&](const TermSlots& term_slots) { return term_slots.source == plan.scanned; };
    return plan.replayable && plan.stages.empty() && filter.positive() && filter.rows.empty() &&
           std::ranges::all_of(plan.typed, is_column);
}

void TableBlocks::update(std::shared_ptr<const Plan> plan) {
    if (readers_ != 0) return;
    const Storage& storage = plan->state.storage();
    if (plan_ != plan) {
        listed_at_ = never;
        cache_.emplace(storage, plan->steps[0].goal->filter);
        plan_ = std::move(plan);
    }
    if (const std::uint64_t version = storage.table_events() + storage.schema_version(); version != listed_at_) {
        listed_at_ = never;  // in case memory runs out
        list_tables();
        listed_at_ = version;
    }
    std::size_t rows = 0;
    for (std::size_t i = 0; i < sources_.size(); ++i) {
        const Table& table = *sources_[i].table;
        if (std::exchange(sources_[i].edited, table.edited) != table.edited) {
            blocks_[i] = table_block(*plan_, table, values_.data(), fields_.data() + i * plan_->typed.size());
            blocks_[i].end = table.size();
        }
        rows += blocks_[i].end;
    }
    constexpr std::size_t short_table = 64;
    constexpr std::size_t few_rows = 16384;
    if (rows <= few_rows + short_table * blocks_.size()) current_at_ = storage.edits();
}

void TableBlocks::list_tables() {
    const Plan& plan = *plan_;
    cache_->refresh();
    sources_.clear();
    for (const TableId id : cache_->tables()) sources_.push_back({plan.state.storage().tables[id], never});
    blocks_.resize(sources_.size());
    fields_.resize(sources_.size() * plan.typed.size());
    values_.clear();
    for (const SlotInfo& slot : plan.slots) values_.push_back(slot.value);
    marks_writes_ = writes_watched_ids(plan);
}

void TableBlocks::mark(const Block& block) const { mark_writes(block, plan_->state.storage().now()); }

}  // namespace kith::detail::engine
