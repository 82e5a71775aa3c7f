// Orders the goals of each group by estimated cost.
//
// Take `Ship, (DockedTo, $p), Capital($p)` in a world of 200,000 docked ships and 2,000 planets, 2 of them capitals:
//
//     bound        goals that can run                            rows after it
//     nothing      table($this: Ship)                            200,000
//                  pair($this, DockedTo, $p)                     200,000
//                  table($p: Capital)                            2          <- scan $p
//     $p           table($this: Ship)                            400,000
//                  pair($this, DockedTo, $p)                     200        <- find the sources of $p
//     $p, $this    table($this: Ship)                            200        <- test the table of $this
//
// So the planner takes the goal that leaves the fewest rows, and `expand` turns it into the steps that suit what is
// bound by then. If the run would still be costly, it first tries each goal as the next, finishes each such plan in the
// same greedy way, and takes the cheapest.
#include <algorithm>
#include <cassert>
#include <limits>

#include "plan/expand.hpp"

namespace kith::detail::engine {
namespace {

using Agenda = std::vector<SizedGoal>;

constexpr std::size_t none = ~std::size_t{0};
/// Looking ahead pays only for a run that costs more than this, and is affordable only for this many goals.
constexpr double worth_lookahead = 20'000;
constexpr std::size_t lookahead_goals = 10;

bool leads(const Goal& goal) { return goal.is<PairGoal>() && goal.as<PairGoal>().leads; }

bool is_table_of(const Goal& goal, Slot slot) { return goal.is<TableGoal>() && goal.as<TableGoal>().source == slot; }

bool same_filters(const TableFilter& a, const TableFilter& b) {
    return a.all == b.all && a.any == b.any && a.none == b.none && a.rows.size() == b.rows.size();
}

class Planner {
public:
    explicit Planner(Plan& plan) : plan_{plan} {}

    void run() {
        Estimate estimate;
        for (const SlotInfo& slot : plan_.slots) estimate.domains.push_back(slot.fixed() ? 1 : 0);
        const Estimate start = estimate;
        plan_.steps = order(plan_.goals, estimate);
        plan_.patching = patching_of(plan_);
        if (const Goal* scan = scan_to_prefer()) try_starting_with(*scan, start);
        if (!chose_) plan_.facts.forget_counts();
        if (!plan_.steps.empty() && plan_.steps.back().op == Op::scan && lies_in_tables(plan_.steps.back().out)) {
            plan_.scanned = plan_.steps.back().out;
            plan_.is_plain_scan = is_plain_scan();
        }
    }

private:
    // A loop over the values of a large share of some tables is fastest in the order of their rows, once those are
    // kept. So it starts with the scan, even though a single run would cost a little more that way.
    const Goal* scan_to_prefer() {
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
        for (const Goal& goal : plan_.goals) {
            if (!is_table_of(goal, subject) || !goal.as<TableGoal>().filter.positive()) continue;
            if (driver->estimated_rows >= least_share * SizedGoal{plan_, goal}.size) return &goal;
        }
        return nullptr;
    }

    void try_starting_with(const Goal& first, Estimate estimate) {
        Pipeline before = std::exchange(plan_.steps, order(plan_.goals, estimate, &first));
        if (std::optional<Patching> patching = patching_of(plan_)) {
            plan_.patching = std::move(patching);
        } else {
            plan_.steps = std::move(before);
        }
    }

    Pipeline order(const Group& group, Estimate& estimate, const Goal* first = nullptr) {
        Agenda agenda;
        for (const Goal& goal : group) agenda.emplace_back(plan_, goal);
        Pipeline pipeline;
        if (first) advance(agenda, static_cast<std::size_t>(first - group.data()), estimate, &pipeline);
        while (!agenda.empty()) {
            const std::size_t next = choose(agenda, estimate);
            const Estimate before = estimate;
            const std::size_t steps = pipeline.size();
            advance(agenda, next, estimate, &pipeline);
            if (pipeline.size() != steps && !pipeline.back().goal->bodies().empty())
                order_bodies(pipeline.back(), before);
        }
        return pipeline;
    }

    void order_bodies(Step& step, const Estimate& before) {
        step.origin = plan_.add_slot({SlotInfo::Kind::derived});
        for (const Group& body : step.goal->bodies()) {
            Estimate inside = before;
            step.bodies.push_back(order(body, inside));
            if (step.op == Op::distinct) step.estimated_rows = inside.rows;
            if (step.op != Op::choice && step.op != Op::distinct) continue;
            for (Slot slot = 0; slot < inside.domains.size(); ++slot) {
                const bool given = inside.bound(slot) && !before.bound(slot);
                if (given && std::ranges::count(step.exports, slot) == 0) step.exports.push_back(slot);
            }
        }
        if (step.op == Op::choice) unnest_optional_search(step);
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

    // Takes a goal off the agenda; for `none`, lets a slot range over all entities.
    void advance(Agenda& agenda, std::size_t index, Estimate& estimate, Pipeline* pipeline) {
        if (index == none) {
            if (pipeline) plan_.replayable = false;
            const Slot slot = slot_to_range(agenda, estimate);
            const auto is_filter = [&](const SizedGoal& sized) { return is_table_of(*sized.goal, slot); };
            index = static_cast<std::size_t>(std::ranges::find_if(agenda, is_filter) - agenda.begin());
            if (index == agenda.size()) agenda.emplace_back(plan_, everything(slot));
        }
        expand(plan_, agenda[index], estimate, pipeline);
        agenda.erase(agenda.begin() + static_cast<std::ptrdiff_t>(index));
    }

    const Goal& everything(Slot slot) {
        return *plan_.added_goals.emplace_back(std::make_unique<Goal>(Goal{TableGoal{slot}}));
    }

    // Chooses the slot that ranges over all entities when no goal can run. Such a scan skips the built-in entities and
    // other steps do not, so the choice shows in the answer: it must follow from the text, never from counts.
    [[nodiscard]] Slot slot_to_range(const Agenda& agenda, const Estimate& estimate) const {
        const auto can_range = [&](Slot slot) {
            const auto gives = [&](const SizedGoal& sized) {
                return std::ranges::count(sized.goal->gives(), slot) != 0;
            };
            return !estimate.bound(slot) && plan_.slots[slot].kind == SlotInfo::Kind::variable &&
                   std::ranges::none_of(agenda, gives);
        };
        // Goals that bind more slots come first, so that those need not range too.
        for (const bool binders_only : {true, false}) {
            for (const SizedGoal& sized : agenda) {
                const Goal& goal = *sized.goal;
                const Operands operands = goal.operands();
                if (binders_only && operands.out == 0 && !goal.is<ReachGoal>() && !goal.is<EqualGoal>()) continue;
                const auto need = std::ranges::find_if(goal.needs, can_range);
                if (need != goal.needs.end()) return *need;
                if (can_range(operands.source)) return operands.source;
            }
        }
        assert(false && "a goal waits for a slot that nothing binds");
        return 0;
    }

    std::size_t choose(const Agenda& agenda, const Estimate& estimate) {
        std::vector<std::size_t> options;
        for (std::size_t i = 0; i < agenda.size(); ++i) {
            const Goal& goal = *agenda[i].goal;
            if (!can_run(goal, estimate)) continue;
            if (goal.is<NeverGoal>() || (leads(goal) && !estimate.bound(goal.operands().source))) return i;
            options.push_back(i);
        }
        if (options.size() < 2) return options.empty() ? none : options[0];
        chose_ = true;
        std::size_t best = narrowest(agenda, estimate);
        if (agenda.size() > lookahead_goals) return best;
        double lowest = cost_of_finishing(agenda, best, estimate, std::numeric_limits<double>::infinity());
        if (lowest - estimate.cost < worth_lookahead) return best;
        std::erase(options, best);
        for (const std::size_t option : options) {
            const double cost = cost_of_finishing(agenda, option, estimate, lowest);
            if (cost >= lowest) continue;
            lowest = cost;
            best = option;
        }
        return best;
    }

    // The goal that leaves the fewest rows.
    std::size_t narrowest(const Agenda& agenda, const Estimate& estimate) {
        std::size_t best = none;
        std::pair lowest{std::numeric_limits<double>::infinity(), 0.0};
        for (std::size_t i = 0; i < agenda.size(); ++i) {
            if (!can_run(*agenda[i].goal, estimate)) continue;
            trial_.domains = estimate.domains;
            trial_.rows = 1;
            trial_.cost = 0;
            expand(plan_, agenda[i], trial_, nullptr);
            const std::pair score{trial_.rows, trial_.cost};
            if (best != none && !(score < lowest)) continue;
            lowest = score;
            best = i;
        }
        return best;
    }

    // It gives up once the cost has reached `enough`.
    double cost_of_finishing(const Agenda& agenda, std::size_t first, const Estimate& estimate, double enough) {
        rest_ = agenda;
        finishing_ = estimate;
        advance(rest_, first, finishing_, nullptr);
        while (!rest_.empty() && finishing_.cost < enough)
            advance(rest_, narrowest(rest_, finishing_), finishing_, nullptr);
        return finishing_.cost;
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
    // What trials work in, kept so that they allocate once.
    Estimate trial_;
    Agenda rest_;
    Estimate finishing_;
    bool chose_ = false;
};

}  // namespace

void order_steps(Plan& plan) { Planner{plan}.run(); }

// Steps that read and bind the same slots in the same way can differ only in what they test, or in the tables that they
// scan. The order of tests shows in no row.
bool same_steps(const Pipeline& a, const Pipeline& b) {
    return std::ranges::equal(a, b, [](const Step& x, const Step& y) {
        return x.op == y.op && x.source == y.source && x.first == y.first && x.second == y.second && x.out == y.out &&
               x.exports == y.exports && (!x.goal->is<TableGoal>() || same_filters(x.filter(), y.filter())) &&
               std::ranges::equal(x.bodies, y.bodies, same_steps);
    });
}

}  // namespace kith::detail::engine
