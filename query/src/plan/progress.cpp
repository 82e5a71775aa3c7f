// Follows which slots tell rows apart, and merges the rows that differ only in slots that nothing reads any more.
#include "plan/progress.hpp"

#include <algorithm>

#include "plan/joins.hpp"

namespace kith::detail::engine {

Progress::Progress(Plan& plan, std::span<const SizedGoal> goals, const Demand& demand)
    : plan_{&plan}, estimate_{std::vector<double>(plan.slots.size())}, slots_(plan.slots.size()) {
    constexpr double given_rows = 100;  // a guess
    for (Slot slot = 0; slot < slots_.size(); ++slot) {
        if (plan.slots[slot].fixed()) estimate_.domains[slot] = 1;
        if (plan.slots[slot].kind != SlotInfo::Kind::given) continue;
        estimate_.rows = estimate_.domains[slot] = given_rows;
        slots_[slot] = {true, true, true, 1, given_rows};
        levels_ = 1;
        varies_ = true;
    }
    start(goals, demand);
}

Progress::Progress(const Progress& outer, Slot origin, std::span<const SizedGoal> goals, const Demand& demand)
    : plan_{outer.plan_},
      estimate_{outer.estimate_},
      slots_{outer.slots_},
      origin_{origin},
      input_rows_{outer.estimate_.rows},
      varies_{outer.varies_} {
    for (BoundSlot& slot : slots_) slot = {slot.known, slot.varies};
    estimate_.cost = 0;
    start(goals, demand);
}

Progress Progress::apart(const Demand& demand) const {
    Progress body{*this, 0, {}, demand};
    for (Slot slot = 0; slot < slots_.size(); ++slot) {
        if (!varies(slot)) continue;
        body.slots_[slot] = {};
        body.estimate_.domains[slot] = 0;
    }
    body.estimate_.rows = body.input_rows_ = 1;
    body.varies_ = false;
    return body;
}

void Progress::start(std::span<const SizedGoal> goals, const Demand& demand) {
    estimate_.demand = demand.kind;
    estimate_.readers.assign(slots_.size(), demand.kind == Demand::Kind::rows ? 1 : 0);
    for (const Slot slot : demand.slots) ++estimate_.readers[slot];
    agenda_.reserve(goals.size());
    for (const SizedGoal& sized : goals) add(sized);
}

void Progress::add(const SizedGoal& sized) {
    agenda_.push_back(&sized);
    for (const Slot slot : sized.slots) ++estimate_.readers[slot];
}

void Progress::remove(const SizedGoal& sized) {
    agenda_.erase(std::ranges::find(agenda_, &sized));
    for (const Slot slot : sized.slots) --estimate_.readers[slot];
}

bool Progress::is_linked(const SizedGoal& sized) const {
    return std::ranges::any_of(sized.slots, [&](Slot slot) { return varies(slot); });
}

bool Progress::is_cross_product(const SizedGoal& sized) const {
    return varies_ && !is_linked(sized) && may_multiply(*plan_, sized, estimate_);
}

void Progress::advance(std::size_t index, Pipeline* pipeline) {
    const SizedGoal& sized = *agenda_[index];
    cross_products_ += is_cross_product(sized) ? 1 : 0;
    const bool multiplies = may_multiply(*plan_, sized, estimate_);
    if (multiplies && estimate_.demand != Demand::Kind::rows) merge_repeats(pipeline);

    const std::size_t steps = pipeline ? pipeline->size() : 0;
    expand(*plan_, sized, estimate_, pipeline);
    if (pipeline && pipeline->size() != steps && is_counting(pipeline->back().op)) pass_weights(pipeline->back());
    remove(sized);
    note_new_slots(sized, multiplies);
}

void Progress::join(std::span<const SizedGoal* const> island, const Progress& built, Pipeline* pipeline) {
    constexpr double cost_of_a_key = 20;
    constexpr double cost_of_a_match = 2;
    if (estimate_.demand != Demand::Kind::rows) merge_repeats(pipeline);
    const auto is_built = [&](Slot slot) { return built.estimate_.bound(slot); };
    JoinGoal join;
    std::vector<const SizedGoal*> met{island.begin(), island.end()};
    double matches = built.estimate_.rows;
    for (const SizedGoal* sized : agenda_) {
        const std::optional<std::size_t> side = side_to_build(*this, *sized);
        if (!side || !std::ranges::all_of(sized->equated[*side], is_built)) continue;
        met.push_back(sized);
        matches *= share_of_equality(*sized, built.estimate_.rows);
        if (pipeline) add_key(*sized->goal, *side, join);
    }
    for (const SizedGoal* sized : met) remove(*sized);

    Step step{.op = Op::hash_join};
    estimate_.cost += built.estimate_.cost + (built.estimate_.rows + estimate_.rows) * cost_of_a_key;
    step.estimated_rows = estimate_.rows = std::min(estimate_.rows * matches, most_estimated_rows);
    estimate_.cost += estimate_.rows * cost_of_a_match;
    cross_products_ += built.cross_products_;
    ++levels_;
    for (Slot slot = 0; slot < slots_.size(); ++slot) {
        if (estimate_.bound(slot) || !is_built(slot)) continue;
        estimate_.domains[slot] = built.estimate_.domains[slot];
        slots_[slot] = {true, true, true, levels_, built.slots_[slot].values};
        step.exports.push_back(slot);
    }
    if (!pipeline) return;
    for (const Bound& key : join.probed) add_slots_of(key, step.reads);
    step.goal = &plan_->add_goal(std::move(join));
    pipeline->push_back(std::move(step));
}

void Progress::note_new_slots(const SizedGoal& sized, bool multiplies) {
    BoundSlot fresh{true, multiplies || is_linked(sized), multiplies};
    for (const Slot slot : sized.slots) fresh.level = std::max(fresh.level, slots_[slot].level);
    varies_ |= multiplies;

    // A source has one target in an exclusive relation, so it tells apart all that its target did.
    const Operands operands = sized.goal->operands();
    BoundSlot& target = slots_[operands.second];
    if (multiplies && sized.exclusive && target.level == levels_ && !is_read(operands.second)) target.branches = false;

    const auto note = [&](Slot slot) {
        if (slots_[slot].known || plan_->slots[slot].fixed() || !estimate_.bound(slot)) return;
        slots_[slot] = fresh;
        slots_[slot].values = estimate_.domains[slot];
    };
    // A goal that binds both of its ends starts from the source.
    if (multiplies) fresh.level = ++levels_;
    note(operands.source);
    if (multiplies) fresh.level = ++levels_;
    std::ranges::for_each(sized.slots, note);
    if (estimate_.demand == Demand::Kind::rows) return;
    levels_ = 0;
    for (Slot slot = 0; slot < slots_.size(); ++slot) {
        BoundSlot& bound = slots_[slot];
        levels_ = std::max(levels_, bound.level);
        if (bound.level != 0) bound.values = std::min({bound.values, estimate_.domains[slot], estimate_.rows});
    }
}

// It merges whenever repeats are possible, not only when they are likely: a merge that finds none costs about as much
// as one more step, whereas estimates know nothing of a dense corner in a sparse graph.
void Progress::merge_repeats(Pipeline* pipeline) {
    constexpr double price = 3;
    constexpr double price_of_hashing = 3;
    std::uint32_t mixed = levels_ + 1;  // the lowest level whose runs no longer matter
    for (Slot slot = 0; slot < slots_.size(); ++slot) {
        if (slots_[slot].branches && !is_read(slot)) mixed = std::min(mixed, slots_[slot].level);
    }
    if (mixed > levels_) return;

    MergeGoal merge;
    if (pipeline && origin_ != 0) merge.runs.push_back(origin_);
    double runs = input_rows_;
    double keys = 1;  // in each run
    for (Slot slot = 0; slot < slots_.size(); ++slot) {
        BoundSlot& bound = slots_[slot];
        if (bound.level == 0) continue;
        if (!is_read(slot)) {
            bound = {.known = true, .varies = bound.varies};
            continue;
        }
        if (pipeline) (bound.level < mixed ? merge.runs : merge.keys).push_back(slot);
        bound.branches |= bound.level >= mixed;
        bound.level = std::min(bound.level, mixed);
        if (bound.branches) (bound.level < mixed ? runs : keys) *= std::max(bound.values, 1.0);
    }
    levels_ = mixed;
    const bool misses = std::min(keys, estimate_.rows / runs) > cached_entities;
    estimate_.cost += estimate_.rows * (price + (keys > 1 ? price_of_hashing : 0) + (misses ? 2 * cache_miss : 0));
    estimate_.rows = std::min(estimate_.rows, runs * keys);
    if (!pipeline) return;

    Step step{.op = Op::drop_repeats, .estimated_rows = estimate_.rows, .reads = merge.runs};
    step.reads.insert(step.reads.end(), merge.keys.begin(), merge.keys.end());
    step.goal = &plan_->add_goal(std::move(merge));
    if (estimate_.demand == Demand::Kind::count) {
        step.op = Op::count_repeats;
        pass_weights(step);
    }
    pipeline->push_back(std::move(step));
}

// The steps before the first that weighs rows need not carry the weights.
void Progress::pass_weights(Step& step) {
    WeightSlots& weight = plan_->weight;
    if (weight.low == 0)
        weight = {plan_->add_slot({SlotInfo::Kind::derived}), plan_->add_slot({SlotInfo::Kind::derived})};
    step.exports = {weight.low, weight.high};
    if (std::exchange(has_weights_, true)) step.reads.insert(step.reads.end(), {weight.low, weight.high});
}

}  // namespace kith::detail::engine
