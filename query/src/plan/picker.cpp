// The greedy choice of the next goal, and the look-ahead that corrects it.
#include "plan/picker.hpp"

#include <algorithm>
#include <cassert>
#include <limits>

namespace kith::detail::engine {
namespace {

constexpr double endless_cost = std::numeric_limits<double>::infinity();
constexpr Outlook worst_outlook{~0U, endless_cost};
/// Looking ahead pays only for a run that costs more than this, and more than the looking does.
constexpr double worth_lookahead = 20'000;
constexpr double cost_of_a_look = 10;
/// After looking at this many goals the planner is greedy. Queries of up to about 60 terms never get there.
constexpr std::size_t most_effort = 2'000'000;

// At how many later choices a trial tries every option too. Each makes looking about four times as costly. It pays
// where rows are merged, as a greedy choice does not see which slots it leaves unread.
unsigned affordable_forks(Demand::Kind demand, double cost_of_run, double cost_of_looking) {
    constexpr double share_for_planning = 1.0 / 16;
    const double budget = cost_of_run * share_for_planning;
    if (demand == Demand::Kind::rows || 4 * cost_of_looking > budget) return 0;
    return 16 * cost_of_looking > budget ? 1 : 2;
}

bool goes_first(const Goal& goal, const Estimate& estimate) {
    const auto* pair = goal.get_if<PairGoal>();
    return goal.is<NeverGoal>() || (pair && pair->leads && !estimate.bound(pair->source));
}

bool is_plain_test(const SizedGoal& sized, const Estimate& estimate) {
    return sized.goal->bodies().empty() &&
           std::ranges::all_of(sized.slots, [&](Slot slot) { return estimate.bound(slot); });
}

}  // namespace

Picker::Pick Picker::next(Progress& progress, bool look_ahead) {
    list_options(progress, options_);
    if (options_.empty()) {
        plan_.replayable = false;
        return {range_over_all(progress)};
    }
    had_choice_ |= options_.size() > 1;
    std::size_t best = narrowest(progress, options_);
    if (options_.size() == 1 || !look_ahead || effort_ > most_effort) return {best};

    const std::size_t effort_before = effort_;
    Outlook lowest = finish(progress, best, worst_outlook, 0);
    const double cost_of_looking = cost_of_a_look * static_cast<double>((effort_ - effort_before) * options_.size());
    const bool cheap = lowest.cost - progress.estimate().cost < std::max(worth_lookahead, cost_of_looking);
    if (cheap && lowest.cross_products == progress.cross_products()) return {best, true};
    const unsigned forks =
        affordable_forks(progress.estimate().demand, lowest.cost - progress.estimate().cost, cost_of_looking);
    if (forks == 0) std::erase(options_, best);
    for (const std::size_t option : options_) {
        if (effort_ > most_effort) break;
        const Outlook outlook = finish(progress, option, lowest, forks);
        if (outlook >= lowest) continue;
        lowest = outlook;
        best = option;
    }
    return {best};
}

// Whether a slot has to range does not depend on the order, as a goal that can run goes on being able to.
double Picker::least_cost(const Progress& progress) {
    had_choice_ = true;
    Progress rest = progress;
    for (bool look_ahead = true; !rest.agenda().empty();) {
        list_options(rest, options_);
        if (options_.empty()) return endless_cost;
        const Pick pick = next(rest, look_ahead);
        look_ahead &= !pick.settled;
        try_option(rest, pick.index);
    }
    return rest.estimate().cost;
}

// Where rows can be merged the tests go first, since a slot that a test has yet to read keeps rows apart.
bool Picker::list_runnable(const Progress& progress, Options& options) {
    enum class Rank : std::uint8_t { test, linked, cross_product };
    const Estimate& estimate = progress.estimate();
    const bool tests_first = estimate.demand != Demand::Kind::rows;
    effort_ += progress.agenda().size();
    options.clear();
    Rank best = Rank::cross_product;
    for (std::size_t i = 0; i < progress.agenda().size(); ++i) {
        const SizedGoal& sized = *progress.agenda()[i];
        if (!can_run(*sized.goal, estimate)) continue;
        if (goes_first(*sized.goal, estimate)) {
            options.assign(1, i);
            return false;
        }
        Rank rank = progress.is_cross_product(sized) ? Rank::cross_product : Rank::linked;
        if (tests_first && is_plain_test(sized, estimate)) rank = Rank::test;
        if (rank < best) options.clear();
        best = std::min(best, rank);
        if (rank == best) options.push_back(i);
    }
    return best == Rank::cross_product;
}

void Picker::list_options(const Progress& progress, Options& options) {
    if (!list_runnable(progress, options)) return;
    Options joins;
    for (std::size_t i = 0; i < progress.agenda().size(); ++i) {
        const bool enough = !joins.empty() && effort_ > most_effort;
        if (!enough && island_for(progress, *progress.agenda()[i])) joins.push_back(i);
    }
    if (!joins.empty()) options = std::move(joins);
}

// All that is connected to the side may narrow it down, or may multiply its rows.
std::optional<Picker::Island> Picker::island_for(const Progress& progress, const SizedGoal& sized) {
    if (!side_to_build(progress, sized) || can_run(*sized.goal, progress.estimate())) return {};
    std::optional<Island> least = try_island(progress, sized, IslandExtent::least);
    if (!least) return {};
    std::optional<Island> whole = try_island(progress, sized, IslandExtent::whole);
    const auto size = [](const Island& island) {
        return std::pair{island.built.cross_products(), island.built.estimate().rows};
    };
    return whole && size(*whole) < size(*least) ? std::move(whole) : std::move(least);
}

// Nothing if a slot would have to range over all entities.
std::optional<Picker::Island> Picker::try_island(const Progress& progress, const SizedGoal& sized,
                                                 IslandExtent extent) {
    Island island{island_of(progress, sized, extent), progress.apart({})};
    Progress& built = island.built;
    effort_ += progress.agenda().size();
    for (const SizedGoal* goal : island.goals) built.add(*goal);
    for (Options options; !built.agenda().empty(); built.advance(narrowest(built, options), nullptr)) {
        list_runnable(built, options);
        if (options.empty()) return {};
    }
    const auto is_bound = [&](Slot slot) { return progress.estimate().bound(slot) || built.estimate().bound(slot); };
    if (!std::ranges::all_of(sized.slots, is_bound)) return {};
    return island;
}

void Picker::try_option(Progress& progress, std::size_t index) {
    if (const std::optional<Island> island = island_for(progress, *progress.agenda()[index])) {
        progress.join(island->goals, island->built, nullptr);
    } else {
        progress.advance(index, nullptr);
    }
}

// The option that leaves the fewest rows.
std::size_t Picker::narrowest(const Progress& progress, const Options& options) {
    std::size_t best = options[0];
    if (options.size() == 1) return best;
    const Estimate& estimate = progress.estimate();
    trial_ = estimate;
    std::pair lowest{endless_cost, 0.0};
    for (const std::size_t option : options) {
        const SizedGoal& sized = *progress.agenda()[option];
        trial_.rows = 1;
        trial_.cost = 0;
        trial_.in_order = estimate.in_order;
        expand(plan_, sized, trial_, nullptr);
        for (const Slot slot : sized.slots) trial_.domains[slot] = estimate.domains[slot];
        const std::pair score{trial_.rows, trial_.cost};
        if (score >= lowest) continue;
        lowest = score;
        best = option;
    }
    return best;
}

// It is greedy after the first `forks` choices that are not between tests, and gives up once the outlook is no better
// than `enough`.
Outlook Picker::finish(const Progress& progress, std::size_t first, Outlook enough, unsigned forks) {
    Finishing& finishing = finishing_[forks];
    finishing.progress = progress;
    Progress& rest = *finishing.progress;
    Options& options = finishing.options;
    for (std::size_t index = first;;) {
        try_option(rest, index);
        const Outlook outlook{rest.cross_products(), rest.estimate().cost};
        if (rest.agenda().empty() || outlook >= enough) return outlook;
        list_options(rest, options);
        index = options.empty() ? range_over_all(rest) : narrowest(rest, options);
        const bool may_fork = forks != 0 && options.size() > 1 && effort_ <= most_effort;
        if (may_fork && !is_plain_test(*rest.agenda()[index], rest.estimate())) break;
    }
    for (const std::size_t option : options) enough = std::min(enough, finish(rest, option, enough, forks - 1));
    return enough;
}

// The place on the agenda of a scan that binds the slot which has to range.
std::size_t Picker::range_over_all(Progress& progress) {
    const Slot slot = slot_to_range(progress);
    const auto is_its_table = [&](const SizedGoal* sized) {
        return sized->goal->is<TableGoal>() && sized->goal->as<TableGoal>().source == slot;
    };
    const std::span agenda = progress.agenda();
    const auto index = static_cast<std::size_t>(std::ranges::find_if(agenda, is_its_table) - agenda.begin());
    if (index != agenda.size()) return index;
    ranges_.resize(plan_.slots.size());
    if (!ranges_[slot]) ranges_[slot] = std::make_unique<SizedGoal>(plan_, plan_.add_goal(TableGoal{slot}));
    progress.add(*ranges_[slot]);
    return index;
}

// A scan of all entities skips the built-in ones and other steps do not, so the choice of the slot shows in the answer:
// it must follow from the text, never from counts.
Slot Picker::slot_to_range(const Progress& progress) const {
    const auto can_range = [&](Slot slot) {
        const auto gives = [&](const SizedGoal* sized) { return std::ranges::count(sized->goal->gives(), slot) != 0; };
        return !progress.estimate().bound(slot) && plan_.slots[slot].kind == SlotInfo::Kind::variable &&
               std::ranges::none_of(progress.agenda(), gives);
    };
    // Goals that bind more slots come first, so that those need not range too.
    for (const bool binders_only : {true, false}) {
        for (const SizedGoal* sized : progress.agenda()) {
            const Goal& goal = *sized->goal;
            const Operands operands = goal.operands();
            const bool binds = operands.out != 0 || goal.is<ReachGoal>() || goal.is<RuleGoal>() || goal.is<EqualGoal>();
            if (binders_only && !binds) continue;
            const auto need = std::ranges::find_if(goal.needs, can_range);
            if (need != goal.needs.end()) return *need;
            if (can_range(operands.source)) return operands.source;
        }
    }
    assert(false && "a goal waits for a slot that nothing binds");
    return 0;
}

}  // namespace kith::detail::engine
