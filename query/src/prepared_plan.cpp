// Keeps a plan current, and decides when its rows are worth keeping.
#include "prepared_plan.hpp"

#include <algorithm>

namespace kith::detail::engine {
namespace {

// Any edit to a store raises its count. A table that is deleted was emptied first, which shows in the sum of rows.
std::uint64_t version_of(const Storage& storage, std::span<const Index> ids) {
    std::uint64_t version = hash_combine(1, 2 * storage.schema_version());
    for (const Index id : ids) {
        const IdRecord* record = storage.id(id);
        if (!record) continue;
        std::uint64_t edited =
            std::max(record->relation ? record->relation->edited : 0, record->sparse ? record->sparse->edited : 0);
        // Values in the columns of partitions move with edits that the relation knows nothing of.
        if (record->layout.pair_columns) edited = storage.edits();
        for (const TableId table : record->tables()) edited = std::max(edited, storage.tables[table]->edited);
        version = hash_combine(hash_combine(version, 2 * edited), 2 * holder_count(storage, id));
    }
    return version;
}

std::size_t tables_of_dependencies(const Plan& plan) {
    std::size_t tables = 0;
    for (const Index id : plan.dependencies) {
        if (const IdRecord* record = plan.state.storage().id(id))
            tables += record->tables().size() + (record->layout.pair_columns ? record->tables_by_target.size() : 0);
    }
    return tables;
}

}  // namespace

PreparedPlan::PreparedPlan(const State& state, const Resolved& query, std::span<const Entity> bound, Taker taker)
    : plan{state, query}, taker_{taker}, checked_at_{state.storage().edits()} {
    std::vector<bool> is_bound;
    for (const Entity entity : bound) is_bound.push_back(static_cast<bool>(entity));
    lower(plan, is_bound);
    if (taker == Taker::stages) plan.demand = demand_of_stages(plan);
    if (taker == Taker::counter) plan.demand = {Demand::Kind::count};
    order_steps(plan);
}

void PreparedPlan::update(std::shared_ptr<PreparedPlan>& kept, const State& state, const Resolved& query,
                          std::span<const Entity> bound, Taker taker) {
    const std::uint64_t edits = state.storage().edits();
    const bool unedited = kept && kept->checked_at_ == edits;
    if (unedited && kept->plan.facts.sampled_shares.empty()) return;
    const bool same_goals = unedited || (kept && kept->plan.facts.traits_still_hold());
    const bool holds =
        same_goals && (unedited || kept->plan.facts.counts_still_hold()) && samples_still_hold(kept->plan);
    if (!same_goals) {
        kept = std::make_shared<PreparedPlan>(state, query, bound, taker);
    } else if (!holds && !kept->recall_facts()) {
        plan_again(kept, bound, taker);
    }
    kept->checked_at_ = edits;
}

// A count that hovers where it rounds differently has the planner run again and again, mostly to the same end. The old
// plan then stays, with all that it keeps, and remembers the facts, so that it need not be planned when they come back.
// A state that comes and goes, so that now none has it and now some, leads to a few plans by turns. Those stay too.
void PreparedPlan::plan_again(std::shared_ptr<PreparedPlan>& kept, std::span<const Entity> bound, Taker taker) {
    const auto holds = [](PreparedPlan& earlier) {
        return (earlier.plan.facts.counts_still_hold() && samples_still_hold(earlier.plan)) || earlier.recall_facts();
    };
    if (auto earlier = kept->take_earlier_plan(taker, holds)) return switch_to(kept, std::move(earlier));

    auto fresh = std::make_shared<PreparedPlan>(kept->plan.state, kept->plan.query, bound, taker);
    const auto has_fresh_steps = [&](PreparedPlan& known) { return same_steps(known.plan.steps, fresh->plan.steps); };
    if (!has_fresh_steps(*kept)) {
        auto earlier = kept->take_earlier_plan(taker, has_fresh_steps);
        if (!earlier) return switch_to(kept, std::move(fresh));
        switch_to(kept, std::move(earlier));
    }
    constexpr std::size_t most_remembered = 16;
    std::vector<Facts>& facts = kept->earlier_facts_;
    if (facts.size() == most_remembered) facts.erase(facts.begin());
    facts.push_back(std::exchange(kept->plan.facts, std::move(fresh->plan.facts)));
}

void PreparedPlan::switch_to(std::shared_ptr<PreparedPlan>& kept, std::shared_ptr<PreparedPlan> next) {
    kept->forget_rows();
    kept->drop_long_lists();
    auto& earlier = next->earlier_plans_;
    earlier.swap(kept->earlier_plans_);
    // The first gap goes to the front, or else the oldest plan does, and is dropped.
    const auto given_up = std::find(earlier.begin(), earlier.end() - 1, nullptr);  // NOLINT(readability-qualified-auto)
    std::rotate(earlier.begin(), given_up, given_up + 1);
    earlier.front() = std::move(kept);
    kept = std::move(next);
}

std::shared_ptr<PreparedPlan> PreparedPlan::take_earlier_plan(Taker taker, FunctionRef<bool(PreparedPlan&)> fits) {
    for (std::shared_ptr<PreparedPlan>& earlier : earlier_plans_) {
        if (earlier && earlier->taker_ == taker && earlier->plan.facts.traits_still_hold() && fits(*earlier))
            return std::move(earlier);
    }
    return nullptr;
}

// The plan has one set of facts after another, until it has one that holds.
bool PreparedPlan::recall_facts() {
    return std::ranges::any_of(earlier_facts_, [&](Facts& earlier) {
        if (!earlier.traits_still_hold() || !earlier.counts_still_hold()) return false;
        std::swap(plan.facts, earlier);
        return samples_still_hold(plan);
    });
}

std::shared_ptr<RowList> PreparedPlan::empty_list(std::uint64_t limit) {
    for (std::shared_ptr<RowList>& list : lists_) {
        if (!list) return list = std::make_shared<RowList>(plan, limit);
        if (list.use_count() != 1) continue;
        list->restart(limit);
        return list;
    }
    return std::make_shared<RowList>(plan, limit);
}

void PreparedPlan::drop_long_lists() {
    for (std::shared_ptr<RowList>& list : lists_) {
        if (list && list->capacity() > 2 * most_rows_to_keep(plan)) list = nullptr;
    }
}

// Rows that can be streamed are kept from the second run on, so that a query which runs once keeps nothing. After a
// restore or a flood of edits that count starts again.
std::shared_ptr<const KeptRows> PreparedPlan::kept_rows(const RunInput& input, Entity group, bool must_list) {
    constexpr std::size_t least_positions = 64;
    if (kept_ && kept_->is_current()) return kept_;
    // While they are patched they are in no state to be used, should memory run out. A run further up the stack may be
    // reading them, if its callback has registered a type.
    if (std::shared_ptr<KeptRows> outdated = std::move(kept_)) {
        if (outdated.use_count() == 1 && outdated->patch(input)) {
            kept_ = std::move(outdated);
            return kept_;
        }
        has_run_ = false;
    }
    if (!std::exchange(has_run_, true) && !must_list) return nullptr;
    if (runs_until_retry_ != 0) {
        --runs_until_retry_;
        return nullptr;
    }
    if (!KeptRows::suits(plan, group)) return nullptr;
    const std::size_t positions = KeptRows::count_positions(plan);
    if (positions < least_positions || positions < tables_of_dependencies(plan) / 16) {
        runs_until_retry_ = 4;
        return nullptr;
    }
    auto built = std::make_shared<KeptRows>(plan, *plan.patching, group);
    if (built->build(input)) {
        kept_ = std::move(built);
        replay = nullptr;
        lists_ = {};
    } else {
        runs_until_retry_ = 64;
    }
    return kept_;
}

// Finding the version visits every table of the plan's ids, so it is left unknown if finding the rows costs less.
bool PreparedPlan::is_unedited() {
    const Storage& storage = plan.state.storage();
    if (std::exchange(version_at_, storage.edits()) == storage.edits()) return true;
    const std::uint64_t present = tables_of_dependencies(plan) / 4 <= rows ? version_of(storage, plan.dependencies) : 0;
    return std::exchange(version_, present) == present && present != 0;
}

void PreparedPlan::forget_rows() {
    replay = nullptr;
    version_ = 0;
    version_at_ = 0;
    kept_ = nullptr;
    has_run_ = false;
}

std::unique_ptr<Runner> BorrowedRunner::make(const Plan& plan, RunnerKind kind) {
    const std::span<const Slot> wanted = kind == RunnerKind::staging ? plan.staged : plan.kept;
    return std::make_unique<Runner>(plan, plan.steps, kind == RunnerKind::counting ? wanted.first(0) : wanted,
                                    kind == RunnerKind::first_row ? Runner::short_batch : Runner::long_batch);
}

}  // namespace kith::detail::engine
