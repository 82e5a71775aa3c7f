// Turns "follow a pair, then test another that closes a cycle" into one intersection of two lists.
//
// In `Knows($a, $b), Knows($b, $c), Knows($c, $a)`, `$c` is both a target of `$b` and a source of `$a`. Following the
// first list costs its length even where the second has one entry, so a hub as `$b` makes the search quadratic. An
// intersection decides for each row which list to walk.
#include <algorithm>

#include "plan/plan.hpp"

namespace kith::detail::engine {
namespace {

using Side = IntersectionGoal::Side;

// The list in which a step finds `out`, or would have to for its test to pass. Nothing unless it differs from row to
// row.
std::optional<Side> list_with(const Plan& plan, const Step& step, Slot out) {
    const auto* pair = step.goal->get_if<PairGoal>();
    if (!pair || (pair->source == out) == (pair->second == out)) return {};
    const Side side{pair->first, pair->source == out ? pair->second : pair->source, pair->second == out};
    if (!plan.slots[side.relation].fixed() || plan.slots[side.anchor].fixed()) return {};
    return side;
}

bool is_bound_before(const Pipeline& steps, Slot a, Slot b) {
    // One that no step binds comes from outside, and so before all others.
    const auto place = [&](Slot slot) {
        const auto binder = std::ranges::find(steps, slot, &Step::out);
        return binder == steps.end() ? -1 : binder - steps.begin();
    };
    return place(a) < place(b);
}

void try_intersection(Plan& plan, Pipeline& steps, std::size_t place) {
    Step& binder = steps[place];
    if ((binder.op != Op::targets && binder.op != Op::sources) || binder.once) return;
    const std::optional<Side> followed = list_with(plan, binder, binder.out);
    if (!followed) return;
    if (followed->targets && (plan.facts.traits(plan.slots[followed->relation].value) & bit(Exclusive)) != 0) return;

    const auto only_tests = [](const Step& step) {
        return step.out == 0 && step.exports.empty() && step.reads.empty();
    };
    for (std::size_t test = place + 1; test < steps.size() && only_tests(steps[test]); ++test) {
        const auto tested = steps[test].op == Op::has_pair ? list_with(plan, steps[test], binder.out) : std::nullopt;
        if (!tested) continue;
        const double share = steps[test].estimated_rows / std::max(steps[test - 1].estimated_rows, 1e-9);
        for (std::size_t i = place; i < test; ++i) steps[i].estimated_rows *= share;

        IntersectionGoal both{{}, *tested, *followed};
        if (is_bound_before(steps, followed->anchor, tested->anchor)) std::swap(both.steady, both.changing);
        binder = {.op = Op::intersect,
                  .goal = &plan.add_goal(both),
                  .source = both.steady.anchor,
                  .second = both.changing.anchor,
                  .out = binder.out,
                  .estimated_rows = binder.estimated_rows};
        steps.erase(steps.begin() + static_cast<std::ptrdiff_t>(test));
        return;
    }
}

}  // namespace

void use_intersections(Plan& plan, Pipeline& steps) {
    for (std::size_t place = 0; place < steps.size(); ++place) {
        for (Pipeline& body : steps[place].bodies) use_intersections(plan, body);
        try_intersection(plan, steps, place);
    }
}

}  // namespace kith::detail::engine
