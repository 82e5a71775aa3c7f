// Keeps a block for each table of a plain scan.
#include "keep/table_blocks.hpp"

#include "run/delivery.hpp"

namespace kith::detail::engine {

// The latest edit of the tables of the entities that the plan names, such as singletons, whose values the blocks may
// point to. Nothing if one of them fails its test.
std::optional<std::uint64_t> TableBlocks::named_tables_edited() const {
    const Plan& plan = prepared_->plan;
    std::uint64_t edited = 0;
    for (const Step& step : std::span{plan.steps}.first(plan.steps.size() - 1)) {
        const Table* table = plan.state.storage().locate(plan.slots[step.source].value).table;
        if (!table || !passes_filter(*table, step.filter())) return {};
        edited = std::max(edited, table->edited);
    }
    return edited;
}

void TableBlocks::update(const std::shared_ptr<PreparedPlan>& prepared) {
    if (readers_ != 0) return;
    const Plan& plan = prepared->plan;
    const Storage& storage = plan.state.storage();
    if (prepared_ != prepared) {
        listed_at_ = never;
        cache_.emplace(storage, plan.steps.back().filter());
        prepared_ = prepared;
    }
    const std::optional<std::uint64_t> named_edited = named_tables_edited();
    if (!named_edited) return;
    if (const std::uint64_t version = storage.table_events() + storage.schema_version(); version != listed_at_) {
        listed_at_ = never;  // in case memory runs out
        list_tables();
        listed_at_ = version;
    }
    rows_ = 0;
    for (std::size_t i = 0; i < sources_.size(); ++i) {
        const Table& table = *sources_[i].table;
        const std::uint64_t edited = std::max(table.edited, *named_edited);
        if (std::exchange(sources_[i].edited, edited) != edited) {
            blocks_[i] = table_block(plan, table, values_.data(), fields_.data() + i * plan.typed.size());
            blocks_[i].end = table.size();
        }
        rows_ += blocks_[i].end;
    }
    constexpr std::size_t short_table = 64;
    constexpr std::size_t few_rows = 16384;
    if (rows_ <= few_rows + short_table * blocks_.size()) current_at_ = storage.edits();
}

void TableBlocks::list_tables() {
    const Plan& plan = prepared_->plan;
    cache_->refresh();
    sources_.clear();
    for (const TableId id : cache_->tables()) sources_.push_back({plan.state.storage().tables[id], never});
    blocks_.resize(sources_.size());
    fields_.resize(sources_.size() * plan.typed.size());
    values_.clear();
    for (const SlotInfo& slot : plan.slots) values_.push_back(slot.value);
    marks_writes_ = writes_watched_ids(plan);
}

void TableBlocks::mark(const Block& block) const { mark_writes(block, prepared_->plan.state.storage().now()); }

}  // namespace kith::detail::engine
