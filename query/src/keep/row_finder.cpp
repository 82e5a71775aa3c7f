// Runs a plan's `retest`, and copies out what kept rows hold.
#include "keep/row_finder.hpp"

namespace kith::detail::engine {

KeptColumns::KeptColumns(const Plan& plan, const Patching& patching) {
    const Slot in_table = patching.driver.op == Op::scan ? plan.subject() : 0;
    std::ranges::remove_copy(plan.kept, std::back_inserter(slots), in_table);
    for (std::size_t field = 0; field < plan.typed.size(); ++field) {
        const TermSlots& term_slots = plan.typed[field];
        const TypedField& typed = plan.query.typed[field];
        const bool is_column = in_table != 0 && term_slots.source == in_table && plan.is_one_column(field);
        const bool is_fixed = plan.slots[term_slots.source].fixed() && plan.slots[term_slots.second].fixed();
        if (!is_column && !is_fixed && (typed.optional || !typed.tag)) fields.push_back(field);
    }
}

RowFinder::RowFinder(const Plan& plan, const Patching& patching, KeptColumns columns)
    : plan_{plan}, columns_{std::move(columns)}, runner_{plan, patching.retest, plan.kept} {
    rows_.words.resize(columns_.counts().words);
    rows_.pointers.resize(columns_.counts().pointers);
}

bool RowFinder::find(const RunInput& input, std::span<const Index> entities, std::size_t most) {
    most_ = most;
    subjects_.clear();
    for (FlatArray<std::uint32_t>& column : rows_.words) column.clear();
    for (FlatArray<void*>& column : rows_.pointers) column.clear();
    runner_.run_for(input, entities, *this);
    return subjects_.size() <= most;
}

bool RowFinder::take(const Batch& batch) {
    std::copy_n(batch[plan_.subject()], batch.size, subjects_.extend(batch.size));
    for (std::size_t i = 0; i < columns_.slots.size(); ++i)
        std::copy_n(batch[columns_.slots[i]], batch.size, rows_.words[1 + i].extend(batch.size));
    const Block block = gathered_block(plan_, batch.columns, batch.size, nullptr);
    for (std::size_t i = 0; i < columns_.fields.size(); ++i)
        gather(block, columns_.fields[i], rows_.pointers[i].extend(batch.size));
    return subjects_.size() <= most_;
}

}  // namespace kith::detail::engine
