#include "compare/merge_values.hpp"

#include <algorithm>
#include <set>

namespace kith::detail::changes {
namespace {

Value part_named(Value value, std::string_view name) {
    const Field* field = value ? value.type->field(name) : nullptr;
    return field ? value.part(*field) : Value{};
}

bool is_struct_or_absent(Value value) { return !value || !is_leaf(*value.type); }

bool has_shape_of(Value value, const Type& type) { return value.type == &type || same_shape(*value.type, type); }

}  // namespace

// A field that the merged type has dropped is merged too, into nothing: a side that changed it is in conflict.
void ValueMerge::merge(Value merged, const ThreeValues& values, const FieldPath* path) {
    if (!is_struct_or_absent(merged) || !std::ranges::all_of(values, is_struct_or_absent))
        return merge_leaf(merged, values, path);
    const auto merge_field = [&](std::string_view name) {
        const FieldPath inner{path, name};
        const ThreeValues parts{part_named(values[in_base], name), part_named(values[in_ours], name),
                                part_named(values[in_theirs], name)};
        merge(part_named(merged, name), parts, &inner);
    };
    for (const Field& field : merged ? merged.type->fields() : std::span<const Field>{}) merge_field(field.name);
    for (const Field& field : values[in_base] ? values[in_base].type->fields() : std::span<const Field>{}) {
        if (!part_named(merged, field.name)) merge_field(field.name);
    }
}

void ValueMerge::merge_leaf(Value merged, const ThreeValues& leaves, const FieldPath* path) {
    check_references(leaves, path);
    const auto [base, ours, theirs] = leaves;
    const bool takes_ours = is_same(base, theirs) || is_same(ours, theirs);
    if (!takes_ours && !is_same(base, ours)) return listener_.two_values(path, leaves);
    const Value taken = takes_ours ? ours : theirs;
    if (!taken || !merged) return;
    if (!has_shape_of(taken, *merged.type) || !move_assign(merged, without_deleted(taken, *merged.type)))
        listener_.two_values(path, leaves);
}

void ValueMerge::check_references(const ThreeValues& leaves, const FieldPath* path) {
    std::set<Entity> known;
    for (const Version side : {in_base, in_ours, in_theirs}) {
        if (!leaves[side]) continue;
        leaves[side].type->map_entities(leaves[side].data, [&](Entity held) {
            if (listener_.is_deleted(held) && known.insert(held).second && side != in_base)
                listener_.refers_to_deleted(path, side, held);
            return held;
        });
    }
}

bool ValueMerge::is_rewritten(Value base, Value side) {
    if (!base || !side) return false;
    if (is_leaf(*base.type) || is_leaf(*side.type)) return has_shape_of(side, *base.type) && !is_same(base, side);
    return std::ranges::any_of(base.type->fields(), [&](const Field& field) {
        return is_rewritten(base.part(field), part_named(side, field.name));
    });
}

bool ValueMerge::is_same(Value a, Value b) {
    if (!a || !b) return !a && !b;
    if (!has_shape_of(b, *a.type)) return false;
    const Value first = without_deleted(a, *a.type);
    const Value second = without_deleted(b, *a.type);
    return first && second && compare(first, second) == Match::same;
}

Value ValueMerge::without_deleted(Value value, const Type& type) {
    const Value copy = scratch.rebuild_as(type, value);
    if (copy) type.map_entities(copy.data, [&](Entity held) { return listener_.is_deleted(held) ? Entity{} : held; });
    return copy;
}

}  // namespace kith::detail::changes
