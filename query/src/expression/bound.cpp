// Questions about bound trees.
#include "expression/bound.hpp"

#include <algorithm>

namespace kith::detail::engine {

void add_slots_of(const Bound& bound, std::vector<Slot>& slots) {
    const auto add = [&](Slot slot) {
        if (slot != 0 && std::ranges::find(slots, slot) == slots.end()) slots.push_back(slot);
    };
    if (const auto* entity = bound.get_if<SlotRef>()) add(entity->slot);
    if (const auto* field = bound.get_if<FieldRef>()) {
        add(field->source);
        add(field->target);
    }
    for (const Bound& argument : bound.arguments) add_slots_of(argument, slots);
}

void add_slots_of(const Condition& condition, std::vector<Slot>& slots) {
    add_slots_of(condition.comparison.left, slots);
    add_slots_of(condition.comparison.right, slots);
    for (const Condition& part : condition.parts) add_slots_of(part, slots);
}

std::vector<Slot> slots_of(const Bound& bound) {
    std::vector<Slot> slots;
    add_slots_of(bound, slots);
    return slots;
}

std::vector<Slot> slots_of(const Comparison& comparison) {
    std::vector<Slot> slots = slots_of(comparison.left);
    add_slots_of(comparison.right, slots);
    return slots;
}

QueryCell cell_of(const State& state, const Scalar& value, const ValueType& type) {
    if (value.is_null()) return {};
    // An enum meets any number, and only a whole one can be a value of it.
    if (type.kind == ValueClass::enumeration && value.kind == Scalar::Kind::real)
        return value.to_integer().is_null() ? QueryCell{value.real} : cell_of(state, value.to_integer(), type);
    QueryCell cell;
    if (type.kind == ValueClass::entity) {
        cell = state.handle(value.entity_index());
    } else if (type.kind == ValueClass::boolean) {
        cell = value.bits != 0;
    } else if (value.kind == Scalar::Kind::string) {
        cell = value.string;
    } else if (value.kind == Scalar::Kind::real) {
        cell = value.real;
    } else if (const auto integer = static_cast<std::int64_t>(value.bits);
               value.negative_integer() || (integer >= 0 && !type.is_unsigned)) {
        cell = integer;
    } else {
        cell = value.bits;
    }
    cell.type = type.field;
    if (type.kind == ValueClass::enumeration) {
        cell.kind = QueryCell::Kind::enumeration;
        if (const Constant* constant = type.field->constant(cell.signed_integer)) cell.string = constant->name;
    }
    return cell;
}

}  // namespace kith::detail::engine
