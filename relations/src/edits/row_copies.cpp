// Copies of whole rows, from a plan that is worked out once for each pair of tables. Every instance of a prefab, and of
// any other with the same components, uses the same plan, which reads the values anew each time.
#include "kith/core/detail/copy_bytes.hpp"
#include "kith/relations/detail/gate.hpp"
#include "operations/bases.hpp"

namespace kith::detail {

KITH_NOINLINE void Gate::plan_copy(const Table& from, Table& start, Traits kept_back, CopyPlan& plan) {
    plan.from = nullptr;
    plan.columns.clear();
    std::vector<Addition> additions;
    bool is_plain = true;
    for (const Column& column : from.columns()) {
        if (!is_passed_on(*this, column.id, kept_back) || start.find(column.id)) continue;
        const IdRecord& id = record(column.id);
        const bool is_bytes =
            !column.type || (column.trivial && column.type->copyable() && !column.type->has_entities());
        is_plain = is_plain && is_bytes && !id.layout.shared && !id.layout.toggled &&
                   !storage().needs(id, attention::observed_gain);
        additions.push_back({{0, column.id}});
    }
    plan.to = is_plain ? &table_for_additions(start, additions) : nullptr;
    for (const Addition& addition : is_plain ? additions : std::vector<Addition>{}) {
        plan.columns.emplace_back(from.find(addition.first), plan.to->find(addition.first));
    }
    plan.start = &start;
    plan.kept_back = kept_back;
    plan.version = plan_version();
    plan.from = &from;
}

Index Gate::copy_columns(Index entity, Index original, Traits kept_back) {
    const Table& from = storage().table_of(original);
    Table& start = entity == 0 ? storage().root() : storage().table_of(entity);
    if (copy_plans_.empty()) copy_plans_.resize(copy_plan_count);
    CopyPlan& plan = copy_plans_[hash_combine(pack(from.id(), start.id()), kept_back) / 2 % copy_plan_count];
    if (plan.from != &from || plan.start != &start || plan.kept_back != kept_back || plan.version != plan_version()) {
        plan_copy(from, start, kept_back, plan);
    }
    if (!plan.to) return 0;

    if (KITH_UNLIKELY(has_witnesses()) && entity != 0) {
        for (const auto& [source, copy] : plan.columns) tell_witnesses(&Witness::before_edit, {entity, source->id});
    }
    const bool writes_down = entity != 0 && journal_.is_open() && !journal_.is_fresh(entity);
    if (writes_down) make_room_for_notes(plan.columns.size());
    if (entity == 0) {
        entity = create_in(*plan.to);
    } else {
        contents_.storage.move(entity, *plan.to);
        if (base_skips_.last_alike(entity) != 0) forget_base_skips();
    }
    const std::uint32_t from_row = storage().row_of(original);
    const std::uint32_t to_row = storage().row_of(entity);
    for (const auto& [source, copy] : plan.columns) {
        if (source->stride != 0) copy_bytes(copy->at(to_row), source->at(from_row), source->stride);
        const Attachment at{entity, source->id};
        if (writes_down && journal_.needs_entry(at)) journal_.entries.push_back({at, Journal::Kind::gained});
    }
    return entity;
}

}  // namespace kith::detail
