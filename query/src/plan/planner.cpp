// Orders the goals of each group into steps, and settles how the plan as a whole is run.
//
// The `Picker` chooses each next goal, and `expand` turns it into the steps that suit what is bound by then.
#include <algorithm>
#include <cmath>

#include "plan/picker.hpp"
#include "plan/sampler.hpp"

namespace kith::detail::engine {
namespace {

using SizedGroup = std::vector<SizedGoal>;

bool leads(const Goal& goal) { return goal.is<PairGoal>() && goal.as<PairGoal>().leads; }

bool is_table_of(const Goal& goal, Slot slot) { return goal.is<TableGoal>() && goal.as<TableGoal>().source == slot; }

bool same_filters(const TableFilter& a, const TableFilter& b) {
    return a.all == b.all && a.any == b.any && a.none == b.none && a.rows.size() == b.rows.size();
}

// Whether two steps with the same operands give rows in the same order.
bool same_details(const Step& a, const Step& b) {
    if (a.goal->is<TableGoal>()) return same_filters(a.filter(), b.filter());
    const auto* both = a.goal->get_if<IntersectionGoal>();
    if (!both) return true;
    const auto& other = b.goal->as<IntersectionGoal>();
    return both->steady == other.steady && both->changing == other.changing;
}

class Planner {
public:
    explicit Planner(Plan& plan) : plan_{plan}, picker_{plan} {}

    void run() {
        SizedGroup goals = sized(plan_.goals);
        const double cost = order(goals);
        if (is_worth_sampling(cost) && take_samples()) {
            goals = sized(plan_.goals);
            order(goals);
        }
        if (plan_.demand.kind == Demand::Kind::rows) {
            plan_.patching = patching_of(plan_);
            if (const SizedGoal* scan = scan_to_prefer(goals)) try_starting_with(*scan, goals);
        }
        if (plan_.weight.low != 0) plan_.staged.insert(plan_.staged.end(), {plan_.weight.low, plan_.weight.high});
        if (!plan_.patching) use_intersections(plan_, plan_.steps);
        if (!picker_.had_choice()) plan_.facts.forget_counts();
        const bool ends_in_scan = !plan_.steps.empty() && plan_.steps.back().op == Op::scan;
        if (ends_in_scan && plan_.weight.low == 0 && lies_in_tables(plan_.steps.back().out)) {
            plan_.scanned = plan_.steps.back().out;
            plan_.is_plain_scan = is_plain_scan();
        }
    }

private:
    // A loop over the values of a large share of some tables is fastest in the order of their rows, once those are
    // kept. So it starts with the scan, even though a single run would cost a little more that way.
    [[nodiscard]] const SizedGoal* scan_to_prefer(const SizedGroup& goals) const {
        constexpr double least_rows = 256;
        const Slot subject = plan_.subject();
        const auto is_parameter = [](const SlotInfo& slot) { return slot.kind == SlotInfo::Kind::parameter; };
        const auto driver = std::ranges::find(plan_.steps, subject, &Step::out);
        if (!plan_.replayable || subject == 0 || driver == plan_.steps.end() || driver->op == Op::scan ||
            leads(*driver->goal) || driver->estimated_rows < least_rows ||
            std::ranges::all_of(plan_.query.typed, &TypedField::tag) ||
            std::ranges::any_of(plan_.slots, is_parameter)) {
            return nullptr;
        }
        // Candidates are costly to find, and rows in their order cannot be patched.
        const double least_share = driver->op == Op::candidates ? 1.0 / 64 : 1.0 / 8;
        for (const SizedGoal& table : goals) {
            if (!is_table_of(*table.goal, subject) || !table.goal->as<TableGoal>().filter.positive()) continue;
            if (driver->estimated_rows >= least_share * table.size) return &table;
        }
        return nullptr;
    }

    void try_starting_with(const SizedGoal& first, const SizedGroup& goals) {
        Progress progress{plan_, goals, plan_.demand};
        Pipeline steps;
        progress.advance(static_cast<std::size_t>(&first - goals.data()), &steps);
        complete(progress, steps);
        steps.swap(plan_.steps);
        if (std::optional<Patching> patching = patching_of(plan_)) {
            plan_.patching = std::move(patching);
        } else {
            plan_.steps = std::move(steps);
        }
    }

    SizedGroup sized(const Group& group) {
        SizedGroup goals;
        goals.reserve(group.size());
        for (const Goal& goal : group) {
            const auto place = static_cast<std::size_t>(std::ranges::find(sampled_, &goal) - sampled_.begin());
            goals.emplace_back(plan_, goal);
            if (place != sampled_.size()) goals.back().sampled_share = plan_.facts.sampled_shares[place];
        }
        return goals;
    }

    // Returns the estimated cost.
    double order(const SizedGroup& goals) {
        Progress progress{plan_, goals, plan_.demand};
        plan_.steps.clear();
        plan_.weight = {};
        cost_of_bodies_ = 0;
        complete(progress, plan_.steps);
        return progress.estimate().cost + cost_of_bodies_;
    }

    // Samples cost some microseconds before each run, and can only help in a choice between two variables to start
    // from.
    [[nodiscard]] bool is_worth_sampling(double cost) const {
        constexpr double least_cost = 40'000;
        return cost >= least_cost && picker_.had_choice() &&
               std::ranges::count(plan_.slots, SlotInfo::Kind::variable, &SlotInfo::kind) > 1;
    }

    bool take_samples() {
        Sampler& sampler = sampler_of(plan_);
        plan_.facts.sampled_shares = sampler.take();
        sampled_ = sampler.goals();
        return !sampled_.empty();
    }

    void complete(Progress& progress, Pipeline& pipeline) {
        for (bool look_ahead = true; !progress.agenda().empty();) {
            const Picker::Pick pick = picker_.next(progress, look_ahead);
            look_ahead &= !pick.settled;
            const SizedGoal& picked = *progress.agenda()[pick.index];
            if (const std::optional<Picker::Island> island = picker_.island_for(progress, picked)) {
                add_join(progress, island->goals, pipeline);
                continue;
            }
            const Goal& goal = *picked.goal;
            const std::optional<Progress> before = goal.bodies().empty() ? std::nullopt : std::optional{progress};
            progress.advance(pick.index, &pipeline);
            if (before && !pipeline.empty() && pipeline.back().goal == &goal)
                order_bodies(pipeline.back(), *before, progress.estimate());
        }
    }

    void add_join(Progress& progress, std::span<const SizedGoal* const> island, Pipeline& pipeline) {
        Progress built = progress.apart({});
        for (const SizedGoal* goal : island) built.add(*goal);
        Pipeline body;
        complete(built, body);
        progress.join(island, built, &pipeline);
        pipeline.back().origin = plan_.add_slot({SlotInfo::Kind::derived});
        pipeline.back().bodies.push_back(std::move(body));
    }

    void order_bodies(Step& step, const Progress& before, const Estimate& after) {
        step.origin = plan_.add_slot({SlotInfo::Kind::derived});
        const Demand demand = demand_on_bodies(step, after);
        for (const Group& body : step.goal->bodies()) {
            const SizedGroup goals = sized(body);
            Progress inside{before, step.origin, goals, demand};
            if (step.op == Op::negate && try_anti_join(step, goals, inside)) return;
            complete(inside, step.bodies.emplace_back());
            cost_of_bodies_ += inside.estimate().cost;
            if (step.op == Op::distinct) step.estimated_rows = inside.estimate().rows;
            if (step.op != Op::choice && step.op != Op::distinct) continue;
            for (Slot slot = 0; slot < after.domains.size(); ++slot) {
                const bool given = inside.estimate().bound(slot) && !before.estimate().bound(slot);
                if (given && std::ranges::count(step.exports, slot) == 0) step.exports.push_back(slot);
            }
        }
        if (step.op == Op::choice) unnest_optional_search(step);
    }

    static Demand demand_on_bodies(const Step& step, const Estimate& after) {
        Demand demand{Demand::Kind::set};
        if (step.op == Op::candidates) {
            demand.slots = {step.out};
        } else if (step.op == Op::distinct) {
            for (const auto [slot, shown_if] : step.goal->as<DistinctGoal>().keys)
                demand.slots.insert(demand.slots.end(), {slot, shown_if});
        } else if (step.op == Op::choice && after.demand == Demand::Kind::set) {
            std::ranges::copy_if(step.goal->gives(), std::back_inserter(demand.slots),
                                 [&](Slot slot) { return after.readers[slot] != 0; });
        } else if (step.op != Op::negate) {
            demand.kind = Demand::Kind::rows;
        }
        return demand;
    }

    // `Airport($x), !{ Route(Oslo, $a), Route($a, $b), Route($b, $x) }` need not search back from each `$x`. The body
    // can run once, as a query of its own, and list the values of `$x` to drop. A body that is cheap for each row stays
    // as it is, as the plan's rows can then be patched.
    bool try_anti_join(Step& step, const SizedGroup& goals, const Progress& row_by_row) {
        constexpr double cheap_for_a_row = 64;
        constexpr double cheap_in_all = 20'000;
        constexpr double cost_of_a_probe = 4;
        const double rows = row_by_row.estimate().rows;
        if (goals.size() < 2 || rows < 2) return false;
        Demand keys{Demand::Kind::set};
        for (const Slot slot : step.goal->needs) {
            if (!row_by_row.varies(slot)) continue;
            if (plan_.slots[slot].kind != SlotInfo::Kind::variable) return false;
            keys.slots.push_back(slot);
        }
        const double cost = picker_.least_cost(row_by_row);
        if (cost < std::max(cheap_in_all, rows * cheap_for_a_row) || std::isinf(cost)) return false;
        Progress once = row_by_row.apart(keys);
        for (const SizedGoal& goal : goals) once.add(goal);
        if (2 * (picker_.least_cost(once) + rows * cost_of_a_probe) > cost) return false;
        step.op = Op::anti_join;
        step.reads = keys.slots;
        complete(once, step.bodies.emplace_back());
        cost_of_bodies_ += once.estimate().cost;
        return true;
    }

    // `?T(up)` gives one row for each that it takes, so it needs no nested pipeline.
    static void unnest_optional_search(Step& choice) {
        const std::vector<Pipeline>& bodies = choice.bodies;
        if (bodies.size() != 2 || !bodies[1].empty() || bodies[0].size() != 1 || bodies[0][0].op != Op::up) return;
        Step search = bodies[0][0];
        search.optional = true;
        search.estimated_rows = choice.estimated_rows;
        choice = std::move(search);
    }

    [[nodiscard]] bool is_plain_scan() const {
        const auto is_plain = [&](const Step& step) {
            const bool named = step.op == Op::in_table && plan_.slots[step.source].kind == SlotInfo::Kind::constant;
            return (named || &step == &plan_.steps.back()) && step.filter().rows.empty();
        };
        return plan_.replayable && plan_.stages.empty() && plan_.scanned == plan_.subject() &&
               plan_.steps.back().filter().positive() && std::ranges::all_of(plan_.steps, is_plain);
    }

    // Whether each typed field is a column of the scanned table, or is the same for all of its rows.
    [[nodiscard]] bool lies_in_tables(Slot scanned) const {
        for (std::size_t field = 0; field < plan_.typed.size(); ++field) {
            const TermSlots& term_slots = plan_.typed[field];
            const bool is_direct = plan_.query.typed[field].tag || plan_.is_one_column(field);
            if (term_slots.second == scanned || (term_slots.source == scanned && !is_direct)) return false;
        }
        return true;
    }

    Plan& plan_;
    Picker picker_;
    double cost_of_bodies_ = 0;
    /// The goals that `Facts::sampled_shares` are of.
    std::vector<const Goal*> sampled_;
};

}  // namespace

void order_steps(Plan& plan) { Planner{plan}.run(); }

// Steps that read and bind the same slots in the same way can differ only in what they test, or in the tables that they
// scan. The order of tests shows in no row.
bool same_steps(const Pipeline& a, const Pipeline& b) {
    return std::ranges::equal(a, b, [](const Step& x, const Step& y) {
        return x.op == y.op && x.source == y.source && x.first == y.first && x.second == y.second && x.out == y.out &&
               x.exports == y.exports && same_details(x, y) && std::ranges::equal(x.bodies, y.bodies, same_steps);
    });
}

}  // namespace kith::detail::engine
