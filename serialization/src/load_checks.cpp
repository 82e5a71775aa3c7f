// Checks that the world, with the file merged in, would keep its traits.
#include <algorithm>

#include "load_plan.hpp"

namespace kith::detail::files {
namespace {

// Why an entity cannot have the traits that it would, or an empty string.
std::string refuse_traits(const LoadPlan& plan, Actor entity) {
    const Traits traits = plan.traits(entity);
    if (plan.cast.is_new(entity)) return trait_conflict(traits, plan.type(entity));
    const Traits changed = traits ^ plan.state.traits(entity);
    if ((changed & fixed_in_use) != 0 && plan.state.storage.in_use(entity))
        return "its traits are fixed, as it is in use";
    if ((changed & bit(Final)) != 0 && !plan.state.sources(entity, IsA.index).empty()) return "it is already a base";
    return trait_conflict(traits, plan.type(entity));
}

// Why a destroyed entity cannot have an id, or be part of it; or null.
const char* refuse_lingering(const LoadPlan& plan, const Grant& grant) {
    const auto lingers = [&](Actor actor) { return actor != 0 && !plan.grants_of(actor, Destroyed.index).empty(); };
    if (lingers(grant.first) || lingers(grant.second)) return "a Destroyed entity cannot be part of an id";
    if (!lingers(grant.source)) return nullptr;
    const bool bare = plan.file.records[grant.record].name.empty() && !plan.type(grant.source);
    const bool stays = grant.first == Destroyed.index ? plan.grants_of(grant.source).size() > 1
                                                      : (plan.traits(grant.first) & bit(Cleanup)) != 0;
    return bare && stays && grant.second == 0 ? nullptr
                                              : "a Destroyed entity has an id and Cleanup components, and no more";
}

std::string refuse_grant(const LoadPlan& plan, const Grant& grant, bool any_linger) {
    const char* why = misuse_of(plan.traits(grant.first), grant.source, grant.first, grant.second);
    if (!why && any_linger) why = refuse_lingering(plan, grant);
    if (why) return why;
    if (is_builtin({grant.source}) || (grant.first == ChildOf.index && is_builtin({grant.second}))) {
        return "built-in entities cannot be edited, or have children";
    }
    if (grant.first == IsA.index && (plan.traits(grant.second) & bit(Final)) != 0) return "the base is Final";
    return is_trait(grant.first) ? refuse_traits(plan, grant.source) : "";
}

Result<> check_exclusive(const LoadPlan& plan) {
    for (std::size_t i = 1; i < plan.grants.size(); ++i) {
        const Grant& a = plan.grants[i - 1];
        const Grant& b = plan.grants[i];
        if (a.source != b.source || a.first != b.first || a.second == 0) continue;
        if ((plan.traits(a.first) & bit(Exclusive)) == 0) continue;
        return plan.error(b, ErrorCode::constraint,
                          plan.cast.quoted(a.first) + " is Exclusive, but " + plan.cast.quoted(a.source) +
                              " has both " + plan.cast.quoted(a.second) + " and " + plan.cast.quoted(b.second));
    }
    return {};
}

// A depth-first search from each new pair, over the file's pairs and those that the world keeps.
class CycleSearch {
public:
    explicit CycleSearch(const LoadPlan& plan) : plan_{plan} {}

    Result<> from(const Grant& start) {
        enter(start.first, start.source);
        while (!path_.empty()) {
            const Actor next = next_target(start.first, path_.back());
            if (next == 0) {
                *finished_.find(pack(start.first, path_.back().actor)) = true;
                path_.pop_back();
            } else if (!enter(start.first, next)) {
                return cycle_error(start, next);
            }
        }
        return {};
    }

private:
    struct Step {
        Actor actor;
        std::span<const Grant> given;
        std::span<const Link> kept;
    };

    // False if the actor is on the path.
    bool enter(Actor relation, Actor actor) {
        if (const bool* finished = finished_.find(pack(relation, actor))) return *finished;
        finished_.insert(pack(relation, actor), false);
        const bool is_new = plan_.cast.is_new(std::max(actor, relation));
        path_.push_back({actor, plan_.grants_of(actor, relation),
                         is_new ? std::span<const Link>{} : plan_.state.targets(actor, relation)});
        return true;
    }

    [[nodiscard]] Actor next_target(Actor relation, Step& step) const {
        while (!step.given.empty()) {
            if (const Actor target = std::exchange(step.given, step.given.subspan(1))[0].second) return target;
        }
        while (!step.kept.empty()) {
            const Actor target = std::exchange(step.kept, step.kept.subspan(1))[0].entity;
            if (!plan_.is_replaced(step.actor, relation, target)) return target;
        }
        return 0;
    }

    [[nodiscard]] Error cycle_error(const Grant& start, Actor again) const {
        constexpr std::ptrdiff_t shown = 8;
        const auto first = std::ranges::find(path_, again, &Step::actor);
        std::string message = plan_.cast.quoted(start.first) + " is Acyclic, but there is a cycle: ";
        for (auto step = first; step != path_.end() && step - first <= shown; ++step) {
            message += (step - first < shown ? plan_.cast.quoted(step->actor) : "...") + " -> ";
        }
        const Grant* closing = plan_.find(path_.back().actor, start.first, again);
        return plan_.error(closing ? *closing : start, ErrorCode::cycle, message + plan_.cast.quoted(again));
    }

    const LoadPlan& plan_;
    FlatMap<std::uint64_t, bool> finished_;
    std::vector<Step> path_;
};

Result<> check_order(const LoadPlan& plan, const StagedOrder& order) {
    const Actor target = plan.cast.of_record(order.record);
    const Actor relation = plan.cast.of(order.relation);
    if (plan.find(target, Destroyed.index, 0)) {
        return plan.error(order.record, ErrorCode::constraint, "a Destroyed entity has no order");
    }
    std::unordered_set<Actor> listed;
    for (const Ref ref : order.sources) {
        const Actor source = plan.cast.of(ref);
        const bool related = plan.find(source, relation, target) ||
                             (relation == ChildOf.index && plan.cast.parent(source) == target) ||
                             (plan.had(source, relation, target) && !plan.is_replaced(source, relation, target));
        if (related && listed.insert(source).second) continue;
        return plan.error(order.record, ErrorCode::invalid,
                          "the order of " + plan.cast.quoted(relation) + " lists " + plan.cast.quoted(source) +
                              (related ? " twice" : ", which does not have that pair"));
    }
    return {};
}

Result<> check_off(const LoadPlan& plan, const StagedOff& off) {
    const Actor id = plan.cast.of(off.id);
    const bool given = plan.find(plan.cast.of_record(off.record), id, 0) != nullptr;
    if (given && (plan.traits(id) & bit(CanToggle)) != 0) return {};
    return plan.error(off.record, ErrorCode::constraint,
                      plan.cast.quoted(id) + (given ? " is off, but lacks the trait CanToggle"
                                                    : " is off, but is not among its tags and components"));
}

}  // namespace

Result<> check_plan(const LoadPlan& plan) {
    KITH_TRY(check_exclusive(plan));
    CycleSearch cycles{plan};
    const bool any_linger = std::ranges::count(plan.grants, Destroyed.index, &Grant::first) != 0;
    for (const Grant& grant : plan.grants) {
        if (const std::string why = refuse_grant(plan, grant, any_linger); !why.empty()) {
            return plan.error(grant, ErrorCode::constraint,
                              "cannot have " + plan.cast.quoted(grant.first) + ": " + why);
        }
        if (grant.second != 0 && (plan.traits(grant.first) & no_cycles) != 0) KITH_TRY(cycles.from(grant));
    }
    for (const StagedOrder& order : plan.file.orders) KITH_TRY(check_order(plan, order));
    for (const StagedOff& off : plan.file.switched_off) KITH_TRY(check_off(plan, off));
    return {};
}

}  // namespace kith::detail::files
