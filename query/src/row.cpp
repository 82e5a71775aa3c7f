// Reads variables, fields and cells out of a block.
#include "kith/query/row.hpp"

#include "expression/values.hpp"
#include "resolve/terms.hpp"
#include "run/delivery.hpp"
#include "run/value_finder.hpp"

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
    if (found == names.end()) plan.state.world().fail(no_such("variable", name, names));
    return var(static_cast<std::size_t>(found - names.begin()));
}

std::size_t Row::field_count() const { return block_->plan->query.columns.empty() ? block_->plan->fields.size() : 0; }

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

QueryCell Row::cell(std::size_t index) const {
    const Plan& plan = *block_->plan;
    if (index >= plan.query.columns.size()) return {};
    return cell_of(plan.state, (*block_->cells[index])[index_], plan.columns[index]);
}

QueryCell Row::cell(std::string_view column) const {
    const Plan& plan = *block_->plan;
    const std::vector<std::string>& names = plan.query.columns;
    const auto found = std::ranges::find(names, column);
    if (found == names.end()) plan.state.world().fail(no_such("column", column, names));
    return cell(static_cast<std::size_t>(found - names.begin()));
}

QueryCell detail::compared_value(Row row, std::size_t index) {
    const Plan& plan = *row.block_->plan;
    const detail::State& state = plan.state;
    if (index >= plan.query.compared.size()) return {};
    const Pattern& field = plan.query.compared[index];
    const Entity component = field.first.entity;
    const Type* type = state.alive(component) ? state.storage().type(component.index) : nullptr;
    const Result<Place> place = type ? find_place(*type, field.first.text) : Error{};
    if (!place) return {};
    const ValueType value_type = type_of_field(*place->type);
    const detail::Index source = source_in(*row.block_, field, row.index_);
    const detail::Index target = entity_in(*row.block_, field.second, row.index_);
    if (value_type.kind == ValueClass::other || (field.second && target == 0)) return {};
    const bool inherits = (state.traits(component.index) & detail::bit(Inherit)) != 0 && !field.source.self;
    const void* value = ValueFinder{state.storage(), component.index, inherits}.find(source, target);
    return cell_of(state, read_scalar(state, *place, value), value_type);
}

QueryNumber Row::result() const {
    const std::optional<std::uint32_t> column = block_->plan->query.result_column;
    const QueryCell value = column ? cell(*column) : QueryCell{};
    switch (value.kind) {
        case QueryCell::Kind::signed_integer:
            return {QueryNumber::Kind::signed_integer, value.signed_integer, 0, value.real};
        case QueryCell::Kind::unsigned_integer:
            return {QueryNumber::Kind::unsigned_integer, 0, value.unsigned_integer, value.real};
        case QueryCell::Kind::real: return {QueryNumber::Kind::real, 0, 0, value.real};
        default: return {};
    }
}

Entity Row::group() const {
    const Plan& plan = *block_->plan;
    const bool grouped = block_->columns && block_->columns[plan.group];
    return grouped ? plan.state.handle(value_in(*block_, plan.group, index_)) : Entity{};
}

}  // namespace kith
