// Decides whether a plan's rows can be kept and patched, one `$this` at a time.
#include <algorithm>

#include "plan/plan.hpp"

namespace kith::detail::engine {
namespace {

bool is_constant(const Plan& plan, Slot slot) { return slot != 0 && plan.slots[slot].kind == SlotInfo::Kind::constant; }

// Whether the step reads only what its source owns, or what lies above that, and knows its id before the run.
bool goes_forward(const Plan& plan, const Step& step) {
    const auto all_forward = [&](const Pipeline& body) {
        return std::ranges::all_of(body, [&](const Step& inner) { return goes_forward(plan, inner); });
    };
    switch (step.op) {
        case Op::never:
        case Op::in_table:
        case Op::drop_repeats:
        case Op::copy:
        case Op::equal:
        case Op::not_equal:
        case Op::any_unset: return true;
        case Op::has_id:
        case Op::has_pair:
        case Op::has_target:
        case Op::targets: return is_constant(plan, step.first);
        case Op::up: return is_constant(plan, step.first) && !step.goal->as<UpGoal>().match.transitive;
        case Op::negate:
        case Op::choice:
        case Op::distinct: return std::ranges::all_of(step.bodies, all_forward);
        default: return false;
    }
}

// The step that passes a given `$this` if the driver would find it. Nothing for a driver whose order has no positions.
std::optional<Step> as_test(const Plan& plan, const Step& driver) {
    Step test{.goal = driver.goal, .source = driver.out, .first = driver.first, .second = driver.second};
    if (driver.op == Op::scan && driver.filter().positive()) {
        test.op = Op::in_table;
        return test;
    }
    if (!is_constant(plan, driver.first)) return {};
    if (driver.op == Op::holders) {
        // The holders of an id in tables do not come in the order of their indexes.
        const IdRecord* record = plan.state.storage().id(plan.slots[driver.first].value);
        if (!record || !record->layout.sparse) return {};
        test.op = Op::has_id;
    } else if (driver.op == Op::all_sources) {
        test.op = Op::has_target;
    } else if (driver.op == Op::sources && is_constant(plan, driver.second)) {
        test.op = Op::has_pair;
    } else {
        return {};
    }
    return test;
}

}  // namespace

std::optional<Patching> patching_of(const Plan& plan) {
    const auto binds = [](const Step& step) { return step.out != 0 || !step.exports.empty(); };
    const auto driver = std::ranges::find_if(plan.steps, binds);
    if (!plan.replayable || driver == plan.steps.end() || driver->out == 0 || driver->out != plan.subject()) return {};
    const std::optional<Step> test = as_test(plan, *driver);
    if (!test) return {};

    Patching patching{*driver, {}};
    for (const Step& step : plan.steps) {
        const bool is_driver = &step == &*driver;
        if (!is_driver && !goes_forward(plan, step)) return {};
        // Only entities of the scanned tables are ever tested, so a scan that tests no rows needs no step.
        if (is_driver && step.op == Op::scan && step.filter().rows.empty()) continue;
        patching.retest.push_back(is_driver ? *test : step);
    }
    return patching;
}

std::size_t most_rows_to_keep(const Plan& plan) {
    const Storage& storage = plan.state.storage();
    std::size_t most = 4 * storage.entities.count();
    for (const Index id : plan.dependencies) most += storage.relation(id) ? storage.relation(id)->size() : 0;
    return most;
}

}  // namespace kith::detail::engine
