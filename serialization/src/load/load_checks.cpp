// Asks the rulebook about the world as the load would leave it.
#include <algorithm>
#include <map>

#include "load/load_plan.hpp"

namespace kith::detail::files {
namespace {

// A depth-first search from each new pair, over the file's pairs and those that the world keeps.
class CycleSearch {
public:
    explicit CycleSearch(const LoadPlan& plan) : plan_{plan} {
        for (const PlannedAddition& addition : plan.additions) {
            if (!plan.entities.is_new(addition.source) && is_gained(addition)) gained_by_old_.insert(addition.first);
        }
    }

    Result<> from(const PlannedAddition& start) {
        if (!is_gained(start)) return {};
        IndexMap<Visit>& visits = visits_by_relation_[start.first];
        enter(start.first, start.source, visits);
        while (!path_.empty()) {
            const Index next = next_target(start.first, path_.back());
            if (next == 0) {
                visits.at(path_.back().index) = {Visit::finished};
                path_.pop_back();
            } else if (!enter(start.first, next, visits)) {
                return cycle_error(start, next);
            }
        }
        return {};
    }

private:
    struct Visit {
        explicit operator bool() const { return stage != not_reached; }

        enum : std::uint8_t { not_reached, on_path, finished } stage;
    };
    struct Frame {
        Index index;
        std::span<const PlannedAddition> given;
        std::span<const Link> kept;
    };

    [[nodiscard]] bool is_gained(const PlannedAddition& addition) const {
        return !plan_.had(addition.source, addition.first, addition.second);
    }

    // False if the index is on the path.
    bool enter(Index relation, Index index, IndexMap<Visit>& visits) {
        // No way leads from the world's entities back to the file's, unless one of them gains a pair.
        if (!plan_.entities.is_new(index) && !gained_by_old_.contains(relation)) return true;
        if (const Visit earlier = visits.get(index)) return earlier.stage == Visit::finished;
        visits.ensure(index) = {Visit::on_path};
        const bool is_new = plan_.entities.is_new(std::max(index, relation));
        path_.push_back({index, plan_.additions_to(index, relation),
                         is_new ? std::span<const Link>{} : plan_.state.targets(index, relation)});
        return true;
    }

    [[nodiscard]] Index next_target(Index relation, Frame& frame) const {
        while (!frame.given.empty()) {
            const Index target = frame.given.front().second;
            frame.given = frame.given.subspan(1);
            if (target != 0) return target;
        }
        while (!frame.kept.empty()) {
            const Index target = frame.kept.front().entity;
            frame.kept = frame.kept.subspan(1);
            if (!plan_.is_replaced(frame.index, relation, target)) return target;
        }
        return 0;
    }

    [[nodiscard]] Error cycle_error(const PlannedAddition& start, Index again) const {
        constexpr std::ptrdiff_t shown = 8;
        const auto first = std::ranges::find(path_, again, &Frame::index);
        std::string message = plan_.entities.quoted(start.first) + " is Acyclic, but there is a cycle: ";
        for (auto step = first; step != path_.end() && step - first <= shown; ++step) {
            message += (step - first < shown ? plan_.entities.quoted(step->index) : "...") + " -> ";
        }
        const PlannedAddition* closing = plan_.find(path_.back().index, start.first, again);
        return plan_.error(closing ? *closing : start, ErrorCode::cycle, message + plan_.entities.quoted(again));
    }

    const LoadPlan& plan_;
    IndexSet gained_by_old_;  // relations
    std::map<Index, IndexMap<Visit>> visits_by_relation_;
    std::vector<Frame> path_;
};

// The rulebook's view. It is asked about each addition, which `look_at` names first.
class LoadedWorld {
public:
    explicit LoadedWorld(const LoadPlan& plan)
        : plan_{plan},
          cycles_{plan},
          any_linger_{plan.state.has_cleanup() ||
                      std::ranges::count(plan.additions, Destroyed.index, &PlannedAddition::first) != 0} {}

    void look_at(const PlannedAddition& addition) { addition_ = &addition; }
    /// The cycle that the rulebook has been told of, if any.
    [[nodiscard]] const Result<>& cycle() const { return cycle_; }

    [[nodiscard]] const State& before() const { return plan_.state; }
    [[nodiscard]] bool is_new(Index entity) const { return plan_.entities.is_new(entity); }
    [[nodiscard]] Traits traits(Index index) const { return plan_.traits(index); }
    [[nodiscard]] const Type* type(Index index) const { return plan_.type(index); }
    [[nodiscard]] bool lingers(Index entity) const {
        return any_linger_ && (plan_.find(entity, Destroyed.index, 0) || (!is_new(entity) && before().lingers(entity)));
    }
    [[nodiscard]] bool has(Attachment at) const {
        return plan_.find(at.entity, at.first, at.second) ||
               (plan_.had(at.entity, at.first, at.second) && !plan_.is_replaced(at.entity, at.first, at.second));
    }
    /// The file's pairs displace the world's.
    [[nodiscard]] std::size_t target_count(Index entity, Index relation) const {
        const std::span<const PlannedAddition> given = plan_.additions_to(entity, relation);
        return given.size() - (!given.empty() && given[0].second == 0 ? 1 : 0);
    }
    [[nodiscard]] bool closes_cycle(Attachment /*at*/) const {
        cycle_ = cycles_.from(*addition_);
        return !cycle_;
    }

private:
    const LoadPlan& plan_;
    mutable CycleSearch cycles_;
    mutable Result<> cycle_;
    const PlannedAddition* addition_ = nullptr;
    bool any_linger_;
};

// A file must say of a destroyed entity what `destroy` would have left of it.
Breach refuse_lingering(const LoadPlan& plan, const PlannedAddition& addition) {
    const bool is_bare = plan.file.records[addition.record].name.empty() && !plan.type(addition.source);
    const bool has_cleanup = plan.additions_to(addition.source).size() > 1;
    return {is_bare && has_cleanup ? nullptr : "a Destroyed entity has an id and Cleanup components, and no more"};
}

Breach refuse_addition(const LoadPlan& plan, const LoadedWorld& view, const PlannedAddition& addition) {
    if (const Breach breach = rulebook::refuse_outcome(view, rulebook::case_of(view, addition.attachment())))
        return breach;
    if (is_builtin({addition.source})) return {"a file cannot choose how built-in relations are stored"};
    if (addition.first == Destroyed.index) return refuse_lingering(plan, addition);
    if (!is_trait(addition.first)) return {};
    const Index entity = addition.source;
    const Traits after = view.traits(entity);
    return rulebook::refuse_traits(view, entity, after, after ^ (view.is_new(entity) ? 0 : plan.state.traits(entity)));
}

Error refusal_of(const LoadPlan& plan, const PlannedAddition& addition, Breach breach) {
    const auto quoted = [&](Index index) { return plan.entities.quoted(index); };
    const std::span<const PlannedAddition> given = plan.additions_to(addition.source, addition.first);
    if (breach.why != rulebook::ExclusiveRule::two_targets) {
        return plan.error(addition, breach.code, "cannot have " + quoted(addition.first) + ": " + breach.why);
    }
    const PlannedAddition& other = &addition == &given.back() ? given[given.size() - 2] : given.back();
    return plan.error(other, breach.code,
                      quoted(addition.first) + " is Exclusive, but " + quoted(addition.source) + " has both " +
                          quoted(addition.second) + " and " + quoted(other.second));
}

}  // namespace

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
    const Index entity = plan.entities.of_record(off.record);
    const bool given = plan.find(entity, id, 0) || plan.entities.is_in_instance(entity);  // or its prefab may give it
    if (given && (plan.traits(id) & bit(CanToggle)) != 0) return {};
    return plan.error(off.record, ErrorCode::constraint,
                      plan.entities.quoted(id) + (given ? " is off, but lacks the trait CanToggle"
                                                        : " is off, but is not among its tags and components"));
}

Result<> check_plan(const LoadPlan& plan) {
    LoadedWorld view{plan};
    for (const PlannedAddition& addition : plan.additions) {
        view.look_at(addition);
        const Breach breach = refuse_addition(plan, view, addition);
        if (breach) return view.cycle() ? refusal_of(plan, addition, breach) : view.cycle().error();
    }
    for (const StagedOrder& order : plan.file.orders) KITH_TRY(check_order(plan, order));
    for (const StagedOff& off : plan.file.switched_off) KITH_TRY(check_off(plan, off));
    return {};
}

}  // namespace kith::detail::files
