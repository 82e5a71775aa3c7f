// Reads variables and fields out of a block.
#include "kith/query/row.hpp"

#include "run/delivery.hpp"

namespace kith {

using namespace detail::engine;

Entity Row::var(std::size_t index) const {
    const Plan& plan = *block_->plan;
    if (index >= plan.query.shown.size()) return {};
    return plan.state.handle(value_in(*block_, plan.variable_slots[plan.query.shown[index]], index_));
}

Entity Row::var(std::string_view name) const {
    const Plan& plan = *block_->plan;
    const std::vector<std::string>& names = plan.query.shown_names;
    const auto found = std::ranges::find(names, name);
    if (found == names.end()) plan.state.world().fail(plan.query.no_such_variable(name));
    return var(static_cast<std::size_t>(found - names.begin()));
}

std::size_t Row::field_count() const { return block_->results ? 0 : block_->plan->fields.size(); }

QueryField Row::field(std::size_t index) const {
    const Plan& plan = *block_->plan;
    const detail::Storage& storage = plan.state.storage();
    if (index >= field_count()) return {};
    for (const TermSlots& term_slots : plan.fields[index]) {
        const detail::Index source = value_in(*block_, term_slots.source, index_);
        if (source == 0 || (term_slots.probed != 0 && !probe(term_slots, storage.table_of(source)))) continue;
        const detail::Index first = value_in(*block_, term_slots.first, index_);
        const detail::Index second = value_in(*block_, term_slots.second, index_);
        const auto half = [&](detail::Index entity) { return entity != 0 ? plan.state.handle(entity) : Any; };
        QueryField field{term_slots.pair ? Id{half(first), half(second)} : half(first), plan.state.handle(source)};
        if (first != 0 && (second != 0 || !term_slots.pair)) field.data = storage.value(source, first, second);
        if (field.data) field.type = storage.type(first, second);
        return field;
    }
    return {};
}

QueryNumber Row::result() const { return block_->results ? block_->results[index_] : QueryNumber{}; }

Entity Row::group() const {
    const Plan& plan = *block_->plan;
    const bool grouped = block_->columns && block_->columns[plan.group];
    return grouped ? plan.state.handle(value_in(*block_, plan.group, index_)) : Entity{};
}

}  // namespace kith
