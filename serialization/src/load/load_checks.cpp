// Checks that the world, with the file merged in, would keep its traits.
#include <algorithm>

#include "load/load_plan.hpp"

namespace kith::detail::files {
namespace {

// Why an entity cannot have the traits that it would, or an empty string.
std::string refuse_traits(const LoadPlan& plan, Index entity) {
    const Traits traits = plan.traits(entity);
    if (plan.entities.is_new(entity)) return trait_conflict(traits, plan.type(entity));
    const Traits changed = traits ^ plan.state.traits(entity);
    if ((changed & fixed_in_use) != 0 && plan.state.storage().in_use(entity))
        return "its traits are fixed, as it is in use";
    if ((changed & bit(Final)) != 0 && !plan.state.sources(entity, IsA.index).empty()) return "it is already a base";
    return trait_conflict(traits, plan.type(entity));
}

// Why a destroyed entity cannot have an id, or be part of it; or null.
const char* refuse_lingering(const LoadPlan& plan, const PlannedAddition& addition) {
    const auto lingers = [&](Index index) { return index != 0 && !plan.additions_to(index, Destroyed.index).empty(); };
    if (lingers(addition.first) || lingers(addition.second)) return "a Destroyed entity cannot be part of an id";
    if (!lingers(addition.source)) return nullptr;
    const bool bare = plan.file.records[addition.record].name.empty() && !plan.type(addition.source);
    const bool stays = addition.first == Destroyed.index ? plan.additions_to(addition.source).size() > 1
                                                         : (plan.traits(addition.first) & bit(Cleanup)) != 0;
    return bare && stays && addition.second == 0 ? nullptr
                                                 : "a Destroyed entity has an id and Cleanup components, and no more";
}

std::string refuse_addition(const LoadPlan& plan, const PlannedAddition& addition, bool any_linger) {
    const char* why = misuse_of(plan.traits(addition.first), addition.source, addition.first, addition.second);
    if (!why && any_linger) why = refuse_lingering(plan, addition);
    if (why) return why;
    if (is_builtin({addition.source}) || (addition.first == ChildOf.index && is_builtin({addition.second}))) {
        return "built-in entities cannot be edited, or have children";
    }
    if (addition.first == IsA.index && (plan.traits(addition.second) & bit(Final)) != 0) return "the base is Final";
    return is_trait(addition.first) ? refuse_traits(plan, addition.source) : "";
}

Result<> check_exclusive(const LoadPlan& plan) {
    for (std::size_t i = 1; i < plan.additions.size(); ++i) {
        const PlannedAddition& a = plan.additions[i - 1];
        const PlannedAddition& b = plan.additions[i];
        if (a.source != b.source || a.first != b.first || a.second == 0) continue;
        if ((plan.traits(a.first) & bit(Exclusive)) == 0) continue;
        return plan.error(b, ErrorCode::constraint,
                          plan.entities.quoted(a.first) + " is Exclusive, but " + plan.entities.quoted(a.source) +
                              " has both " + plan.entities.quoted(a.second) + " and " + plan.entities.quoted(b.second));
    }
    return {};
}

// A depth-first search from each new pair, over the file's pairs and those that the world keeps.
class CycleSearch {
public:
    explicit CycleSearch(const LoadPlan& plan) : plan_{plan} {}

    Result<> from(const PlannedAddition& start) {
        enter(start.first, start.source);
        while (!path_.empty()) {
            const Index next = next_target(start.first, path_.back());
            if (next == 0) {
                *finished_.find(pack(start.first, path_.back().index)) = true;
                path_.pop_back();
            } else if (!enter(start.first, next)) {
                return cycle_error(start, next);
            }
        }
        return {};
    }

private:
    struct Step {
        Index index;
        std::span<const PlannedAddition> given;
        std::span<const Link> kept;
    };

    // False if the index is on the path.
    bool enter(Index relation, Index index) {
        if (const bool* finished = finished_.find(pack(relation, index))) return *finished;
        finished_.insert(pack(relation, index), false);
        const bool is_new = plan_.entities.is_new(std::max(index, relation));
        path_.push_back({index, plan_.additions_to(index, relation),
                         is_new ? std::span<const Link>{} : plan_.state.targets(index, relation)});
        return true;
    }

    [[nodiscard]] Index next_target(Index relation, Step& step) const {
        while (!step.given.empty()) {
            if (const Index target = std::exchange(step.given, step.given.subspan(1))[0].second) return target;
        }
        while (!step.kept.empty()) {
            const Index target = std::exchange(step.kept, step.kept.subspan(1))[0].entity;
            if (!plan_.is_replaced(step.index, relation, target)) return target;
        }
        return 0;
    }

    [[nodiscard]] Error cycle_error(const PlannedAddition& start, Index again) const {
        constexpr std::ptrdiff_t shown = 8;
        const auto first = std::ranges::find(path_, again, &Step::index);
        std::string message = plan_.entities.quoted(start.first) + " is Acyclic, but there is a cycle: ";
        for (auto step = first; step != path_.end() && step - first <= shown; ++step) {
            message += (step - first < shown ? plan_.entities.quoted(step->index) : "...") + " -> ";
        }
        const PlannedAddition* closing = plan_.find(path_.back().index, start.first, again);
        return plan_.error(closing ? *closing : start, ErrorCode::cycle, message + plan_.entities.quoted(again));
    }

    const LoadPlan& plan_;
    FlatMap<std::uint64_t, bool> finished_;
    std::vector<Step> path_;
};

Result<> check_order(const LoadPlan& plan, const StagedOrder& order) {
    const Index target = plan.entities.of_record(order.record);
    const Index relation = plan.entities.of(order.relation);
    if (plan.find(target, Destroyed.index, 0)) {
        return plan.error(order.record, ErrorCode::constraint, "a Destroyed entity has no order");
    }
    std::unordered_set<Index> listed;
    for (const Ref ref : order.sources) {
        const Index source = plan.entities.of(ref);
        const bool related = plan.find(source, relation, target) ||
                             (relation == ChildOf.index && plan.entities.parent(source) == target) ||
                             (plan.had(source, relation, target) && !plan.is_replaced(source, relation, target));
        if (related && listed.insert(source).second) continue;
        return plan.error(order.record, ErrorCode::invalid,
                          "the order of " + plan.entities.quoted(relation) + " lists " + plan.entities.quoted(source) +
                              (related ? " twice" : ", which does not have that pair"));
    }
    return {};
}

Result<> check_off(const LoadPlan& plan, const StagedOff& off) {
    const Index id = plan.entities.of(off.id);
    const bool given = plan.find(plan.entities.of_record(off.record), id, 0) != nullptr;
    if (given && (plan.traits(id) & bit(CanToggle)) != 0) return {};
    return plan.error(off.record, ErrorCode::constraint,
                      plan.entities.quoted(id) + (given ? " is off, but lacks the trait CanToggle"
                                                        : " is off, but is not among its tags and components"));
}

}  // namespace

Result<> check_plan(const LoadPlan& plan) {
    KITH_TRY(check_exclusive(plan));
    CycleSearch cycles{plan};
    const bool any_linger = std::ranges::count(plan.additions, Destroyed.index, &PlannedAddition::first) != 0;
    for (const PlannedAddition& addition : plan.additions) {
        if (const std::string why = refuse_addition(plan, addition, any_linger); !why.empty()) {
            return plan.error(addition, ErrorCode::constraint,
                              "cannot have " + plan.entities.quoted(addition.first) + ": " + why);
        }
        if (addition.second != 0 && (plan.traits(addition.first) & no_cycles) != 0) KITH_TRY(cycles.from(addition));
    }
    for (const StagedOrder& order : plan.file.orders) KITH_TRY(check_order(plan, order));
    for (const StagedOff& off : plan.file.switched_off) KITH_TRY(check_off(plan, off));
    return {};
}

}  // namespace kith::detail::files
