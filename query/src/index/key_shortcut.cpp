#include "index/key_shortcut.hpp"

#include <algorithm>

#include "expression/parameters.hpp"
#include "index/lookups.hpp"
#include "index/matching_index.hpp"
#include "run/table_cache.hpp"

namespace kith::detail::engine {

void KeyShortcut::find_index(std::uint64_t version) {
    index_ = nullptr;
    version_ = version;
    const Pipeline& steps = plan_.steps;
    if (steps.size() != 2 || steps[0].op != Op::scan || steps[0].out != plan_.subject()) return;
    const auto is_set_by_each_run = [](const SlotInfo& slot) {
        return slot.bound_at_start() && slot.kind != SlotInfo::Kind::constant;
    };
    const auto* test = steps[1].goal->get_if<CompareGoal>();
    if (!test || test->compare != Compare::equal || std::ranges::any_of(plan_.slots, is_set_by_each_run)) return;

    const auto* field = test->left.get_if<FieldRef>();
    const auto* parameter = test->right.get_if<ParameterRef>();
    if (!field || !parameter || field->source != plan_.subject() || field->target != 0) return;
    if (field->reading != FieldRef::Reading::value || test->left.type.kind == ValueClass::entity) return;

    // The index must hold just what the scan would find with the field: no inherited value, and no hidden entity's.
    const TableFilter& filter = steps[0].filter();
    const auto is_its_toggle = [&](const RowTest& row) {
        return row.kind == RowTest::Kind::enabled && row.id == field->component;
    };
    if ((plan_.state.traits(field->component) & bit(Inherit)) != 0 || !hides_as_an_index_does(filter)) return;
    if (!std::ranges::all_of(filter.rows, is_its_toggle) ||
        std::ranges::count(filter.all, KeyPart{field->component}) == 0)
        return;

    parameter_ = &test->right;
    parameter_number_ = parameter->number;
    filter_ = filter.all.size() == 1 && filter.none.size() == 2 && filter.any.empty() ? nullptr : &filter;
    index_ = key_index_on(plan_.state, field->component, field->place);
}

std::optional<Index> KeyShortcut::look_up() const {
    if (!index_->is_exact() || index_->has_pairs()) return {};
    const Scalar key = plan_.query.parameters->list[parameter_number_].as(plan_.state, parameter_->type);
    const KeyIndex::Head head = index_->head_of(key);
    if (head.count > 1) return {};
    const bool is_ruled_out =
        filter_ && head.first != 0 && !passes_filter(plan_.state.storage().table_of(head.first), *filter_);
    return is_ruled_out ? 0 : head.first;
}

}  // namespace kith::detail::engine
