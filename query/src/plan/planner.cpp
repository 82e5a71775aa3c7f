// Orders the goals of each group into steps, and settles how the plan as a whole is run.
//
// The `Picker` chooses each next goal, and `expand` turns it into the steps that suit what is bound by then.
#include <algorithm>
#include <cmath>

#include "plan/picker.hpp"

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
        const SizedGroup goals = sized(plan_.goals);
        plan_.steps = order({plan_, goals, plan_.demand});
        if (plan_.demand.kind == Demand::Kind::rows) {
            plan_.patching = patching_of(plan_);
            if (const SizedGoal* scan = scan_to_prefer(goals)) try_starting_with(*scan, goals);
        }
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
        for (const Goal& goal : group) goals.emplace_back(plan_, goal);
        return goals;
    }

    Pipeline order(Progress progress) {
        Pipeline pipeline;
        complete(progress, pipeline);
        return pipeline;
    }

    void complete(Progress& progress, Pipeline& pipeline) {
        for (bool look_ahead = true; !progress.agenda().empty();) {
            const Picker::Pick pick = picker_.next(progress, look_ahead);
            look_ahead &= !pick.settled;
            const Goal& goal = *progress.agenda()[pick.index]->goal;
            const std::optional<Progress> before = goal.bodies().empty() ? std::nullopt : std::optional{progress};
            progress.advance(pick.index, &pipeline);
            if (before && !pipeline.empty() && pipeline.back().goal == &goal)
                order_bodies(pipeline.back(), *before, progress.estimate());
        }
    }

    void order_bodies(Step& step, const Progress& before, const Estimate& after) {
        step.origin = plan_.add_slot({SlotInfo::Kind::derived});
        const Demand demand = demand_on_bodies(step, after);
        for (const Group& body : step.goal->bodies()) {
            const SizedGroup goals = sized(body);
            Progress inside{before, step.origin, goals, demand};
            if (step.op == Op::negate && try_anti_join(step, goals, inside)) return;
            complete(inside, step.bodies.emplace_back());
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
            if (plan_.slots[slot].fixed()) continue;
            if (plan_.slots[slot].kind != SlotInfo::Kind::variable) return false;
            keys.slots.push_back(slot);
        }
        const double cost = picker_.least_cost(row_by_row);
        if (cost < std::max(cheap_in_all, rows * cheap_for_a_row) || std::isinf(cost)) return false;
        Progress once = Progress::apart(plan_, goals, keys);
        if (2 * (picker_.least_cost(once) + rows * cost_of_a_probe) > cost) return false;
        step.op = Op::anti_join;
        step.reads = keys.slots;
        complete(once, step.bodies.emplace_back());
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
