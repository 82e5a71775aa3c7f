// Binds the stages to the plan's slots.
#include <algorithm>

#include "plan/lowering.hpp"

namespace kith::detail::engine {

/// In a stage a field asks nothing of a row: it is null where it is missing.
class Lowering::StageLocator final : public Locator {
public:
    explicit StageLocator(Lowering& lowering) : lowering_{lowering} {}

    Slot slot(const Ref& word) override { return lowering_.slot_of(word, no_goals_); }

    FieldRef holder(const Pattern& pattern) override {
        const Shape shape = lowering_.shape_of({}, pattern);
        std::optional<FieldRef> field = shape.dead ? std::nullopt : lowering_.field_of(pattern);
        if (!field) return {};
        field->source = lowering_.source_of({}, pattern, no_goals_);
        field->target = slot(pattern.second);
        field->is_held = false;
        field->inherits = shape.via != 0;
        return pattern.second && field->target == 0 ? FieldRef{} : *field;
    }

private:
    Lowering& lowering_;
    Group no_goals_;  // a stage has no lookups, so none are added
};

// The values of all the `set` stages of an edit are worked out together, so they become the keys of one.
void Lowering::lower_stages() {
    StageLocator locator{*this};
    Binder binder{plan_.state, query_, locator};
    for (const Stage& stage : query_.tree.stages) {
        plan_.replayable &= stage.is_plain_limit();
        if (stage.is_edit() && stage.kind != Stage::Kind::set) continue;
        Result<BoundStage> bound = binder.bind(stage);
        if (!bound) {
            plan_.stages.clear();
            return add_never(plan_.goals);
        }
        if (plan_.stages.empty() || !plan_.stages.back().stage->is_edit()) {
            plan_.stages.push_back(std::move(*bound));
        } else {
            std::ranges::move(bound->keys, std::back_inserter(plan_.stages.back().keys));
        }
    }
    plan_.columns = binder.columns();
}

// A sum of floats depends on the order of its terms, so only counts take weights.
Demand demand_of_stages(const Plan& plan) {
    const auto only_filters = [](const BoundStage& bound) { return bound.stage->kind == Stage::Kind::where; };
    const auto first = std::ranges::find_if_not(plan.stages, only_filters);
    if (plan.cascade || first == plan.stages.end()) return {};
    if (first->stage->kind != Stage::Kind::distinct && first->stage->kind != Stage::Kind::aggregate) return {};
    Demand demand{Demand::Kind::set, plan.staged};
    for (const BoundFold& bound : first->folds) {
        if (bound.fold->aggregate == Aggregate::sum || bound.fold->aggregate == Aggregate::avg) return {};
        if (bound.fold->aggregate == Aggregate::count && !bound.fold->distinct) demand.kind = Demand::Kind::count;
    }
    return demand;
}

// Nothing outlives the first stage that makes columns, but for the variables among its keys.
void Lowering::list_staged_slots() {
    const auto makes_columns = [](const BoundStage& bound) { return bound.stage->makes_columns(); };
    const auto last = std::ranges::find_if(plan_.stages, makes_columns);
    if (last == plan_.stages.end()) {
        if (!plan_.stages.empty()) plan_.staged = plan_.kept;
        return;
    }
    for (const BoundStage& stage : std::span{plan_.stages.begin(), last + 1}) {
        for (const BoundKey& key : stage.keys) add_slots_of(key.value, plan_.staged);
        for (const BoundFold& fold : stage.folds) add_slots_of(fold.value, plan_.staged);
        add_slots_of(stage.condition, plan_.staged);
    }
    std::erase_if(plan_.staged, [&](Slot slot) { return plan_.slots[slot].fixed(); });
}

}  // namespace kith::detail::engine
