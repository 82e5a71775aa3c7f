// Chooses the steps for a goal. Estimates assume that the smaller of two sets of entities lies inside the larger.
#include "plan/expand.hpp"

#include <algorithm>

#include "rules/book.hpp"

namespace kith::detail::engine {
namespace {

// Guesses, for what no count tells.
constexpr double ids_per_entity = 4;
constexpr double ids_per_world = 32;
constexpr double paths_per_pair = 4;
constexpr double passing_share = 0.4;
constexpr double equal_share = 0.1;

/// The time that a step takes for each row that it reads, and for each that it adds, in rough nanoseconds.
struct Price {
    double input;
    double output = 0;
};

Price price_of(Op op) {
    switch (op) {
        case Op::scan: return {20, 0.3};
        case Op::in_table: return {1.5};
        case Op::has_pair: return {3};
        case Op::targets: return {1.5, 1};
        case Op::sources: return {2, 1.6};
        case Op::count_targets:
        case Op::count_sources: return {2.5};
        case Op::all_sources: return {20, 1};
        case Op::all_targets: return {20, 1.2};
        case Op::reaches: return {20};
        case Op::reach_forward:
        case Op::reach_back: return {10, 8};
        case Op::compare: return {10};
        case Op::rule_test: return {40};
        case Op::rule_forward:
        case Op::rule_back: return {60, 20};
        case Op::rule_firsts: return {60, 40};
        case Op::rule_seconds: return {10, 12};
        case Op::candidates: return {40, 4};
        case Op::copy:
        case Op::equal:
        case Op::not_equal: return {0.5};
        case Op::negate:
        case Op::choice:
        case Op::distinct:
        case Op::lookup:
        case Op::name:
        case Op::list: return {15, 2};
        default: return {4, 2};
    }
}

// Whether it matters only that the slot has a value, or how many: no goal but the present one has it, nor does the
// demand.
bool is_unread(const Estimate& estimate, Slot slot) { return !estimate.bound(slot) && estimate.readers[slot] == 1; }

class Expansion {
public:
    Expansion(const Plan& plan, const SizedGoal& sized, Estimate& estimate, Pipeline* pipeline)
        : plan_{plan}, sized_{sized}, goal_{*sized.goal}, estimate_{estimate}, pipeline_{pipeline} {}

    void run() {
        std::visit([this](const auto& kind) { this->meet(kind); }, goal_.kind);
    }

private:
    [[nodiscard]] bool bound(Slot slot) const { return estimate_.bound(slot); }
    [[nodiscard]] double domain(Slot slot) const { return estimate_.domains[slot]; }
    [[nodiscard]] bool is_witness(Slot slot) const { return plan_.slots[slot].kind == SlotInfo::Kind::witness; }
    /// A step that meets the whole goal, and so has all of its operands.
    [[nodiscard]] Step whole(Op op) const {
        const auto [source, first, second, out] = goal_.operands();
        return {op, &goal_, source, first, second, out};
    }

    // Entities that were found through a pair come in no useful order.
    [[nodiscard]] double cost_of_misses(const Step& step) const {
        const Slot looked_up = step.source != 0 ? step.source : step.second;
        if (looked_up == estimate_.in_order || domain(looked_up) <= cached_entities) return 0;
        if (goal_.is<TableGoal>()) return cache_miss / 3;
        return goal_.is<PairGoal>() ? cache_miss : 0;
    }

    void filter(Step step, double fanout) {
        const Price price = price_of(step.op);
        estimate_.cost += estimate_.rows * (price.input + cost_of_misses(step) + fanout * price.output);
        estimate_.rows = std::min(estimate_.rows * fanout, most_estimated_rows);
        if (step.out != 0 && step.source == 0 && step.second == 0) estimate_.in_order = step.out;
        if (!pipeline_) return;
        step.goal = &goal_;
        step.estimated_rows = estimate_.rows;
        pipeline_->push_back(std::move(step));
    }

    void bind(Step step, double fanout, double entities) {
        const bool unread = (step.op == Op::targets || step.op == Op::sources) && is_unread(estimate_, step.out);
        step.once = unread || is_witness(step.out);
        estimate_.domains[step.out] = std::max(entities, 1.0);
        if (step.once) fanout = std::min(fanout, 1.0);
        if (unread && estimate_.demand == Demand::Kind::count && !is_witness(step.out)) {
            step.op = step.op == Op::targets ? Op::count_targets : Op::count_sources;
            step.out = 0;
        }
        filter(std::move(step), fanout);
    }

    /// The larger of a slot's domain and a set that it must now lie in; the domain becomes the smaller.
    double narrow(Slot slot, double set) {
        const double before = domain(slot);
        estimate_.domains[slot] = std::max(std::min(before, set), 1.0);
        return std::max(before, set);
    }

    void meet(const Rewritten& /*rewritten*/) {}
    void meet(const NeverGoal& /*never*/) { filter({Op::never}, 0); }
    void meet(const UpGoal& up) { bind(whole(Op::up), 0.8, domain(up.source)); }
    void meet(const StampGoal& /*stamp*/) { filter(whole(Op::stamp), passing_share); }
    void meet(const NewHolderGoal& /*holder*/) { filter(whole(Op::new_holder), passing_share); }
    void meet(const ListGoal& /*list*/) { filter(whole(Op::list), passing_share); }
    void meet(const LookupGoal& lookup) { bind(whole(Op::lookup), 0.8, domain(lookup.parent)); }
    void meet(const CopyGoal& copy) { bind(whole(Op::copy), 1, domain(copy.from)); }
    void meet(const NotEqualGoal& /*unequal*/) { filter(whole(Op::not_equal), 0.9); }
    void meet(const NameGoal& /*name*/) { filter(whole(Op::name), passing_share); }
    void meet(const AnyUnsetGoal& /*unset*/) { filter(whole(Op::any_unset), passing_share); }
    void meet(const NegateGoal& /*negation*/) { filter({Op::negate}, 0.7); }

    void meet(const CompareGoal& test) {
        const double guess = test.compare == Compare::equal ? equal_share : passing_share;
        filter(whole(Op::compare), sized_.sampled_share.value_or(guess));
    }

    void meet(const TableGoal& table) {
        const TableFilter& tests = table.filter;
        double share = sized_.sampled_share.value_or(1);
        for (const RowTest& test : tests.rows) {
            const bool is_range = test.kind == RowTest::Kind::range;
            if (test.kind == RowTest::Kind::enabled || (is_range && sized_.sampled_share)) continue;
            share *= is_range && test.low == test.high && !test.outside ? equal_share : passing_share;
        }
        if (!bound(table.source)) return bind({.op = Op::scan, .out = table.source}, sized_.size * share, sized_.size);
        if (!tests.positive() && tests.none.empty()) return;
        filter(whole(Op::in_table), share * sized_.size / narrow(table.source, sized_.size));
    }

    void meet(const HasGoal& has) {
        const Slot source = has.source;
        const Slot id = has.first;
        if (!bound(id) && bound(source))
            return bind({Op::ids_of, nullptr, source, 0, 0, id}, ids_per_entity, ids_per_world);
        if (!bound(id)) bind({.op = Op::all_ids, .out = id}, ids_per_world, ids_per_world);
        if (bound(source)) return filter(whole(Op::has_id), sized_.size / narrow(source, sized_.size));
        bind({.op = Op::holders, .first = id, .out = source}, sized_.size, sized_.size);
    }

    void meet(const PairGoal& pair) {
        const Slot source = pair.source;
        const Slot target = pair.second;
        if (!bound(pair.first)) {
            const Slot end = bound(source) ? source : bound(target) ? target : 0;
            bind({end != 0 ? Op::relations_of : Op::all_relations, nullptr, end, 0, 0, pair.first},
                 end != 0 ? ids_per_entity : ids_per_world, ids_per_world);
        }
        const bool from_targets = is_witness(source) || (is_unread(estimate_, source) && source != target);
        if (!bound(source) && (target == 0 || (!bound(target) && !from_targets))) {
            all_sources(pair);
            if (target == 0) return;
        }
        if (target == 0) return filter(whole(Op::has_target), sized_.sources / narrow(source, sized_.sources));
        if (!bound(source) && !bound(target)) {
            bind({.op = Op::all_targets, .first = pair.first, .out = target}, sized_.targets, sized_.targets);
        }
        follow(pair, Op::has_pair, Op::targets, Op::sources, sized_.size);
    }

    void meet(const ReachGoal& reach) {
        if (!bound(reach.source) && !bound(reach.second)) all_sources(reach);
        const double itself = reach.match.reflexive == Reflexivity::never ? 0 : std::max(sized_.sources, 1.0);
        follow(reach, Op::reaches, Op::reach_forward, Op::reach_back,
               itself + sized_.size * (reach.match.transitive && reach.match.hops.most > 1 ? paths_per_pair : 1));
    }

    void meet(const RuleGoal& use) {
        const bool in_full = !bound(use.target) && (use.source == 0 || !bound(use.source));
        if (in_full && use.source != 0)
            bind({.op = Op::rule_firsts, .out = use.source}, sized_.sources, sized_.sources);
        follow({use.source, 0, use.target}, Op::rule_test, in_full ? Op::rule_seconds : Op::rule_forward, Op::rule_back,
               sized_.size * (use.hops ? paths_per_pair : 1));
    }

    void all_sources(const IdMatch& id) {
        bind({.op = Op::all_sources, .first = id.first, .out = id.source}, sized_.sources, sized_.sources);
    }

    // One end at least is bound.
    void follow(const IdMatch& id, Op test, Op forward, Op back, double pairs) {
        const Slot source = id.source;
        const Slot target = id.second;
        if (!bound(target)) {
            return bind({forward, nullptr, source, id.first, 0, target}, pairs / narrow(source, sized_.sources),
                        sized_.targets);
        }
        if (!bound(source)) {
            return bind({back, nullptr, 0, id.first, target, source}, pairs / narrow(target, sized_.targets),
                        sized_.sources);
        }
        filter(whole(test), std::min(1.0, pairs / narrow(source, sized_.sources) / narrow(target, sized_.targets)));
    }

    void meet(const EqualGoal& equal) {
        const auto [from, to] =
            bound(equal.left) ? std::pair{equal.left, equal.right} : std::pair{equal.right, equal.left};
        if (!bound(to)) return bind({.op = Op::copy, .source = from, .out = to}, 1, domain(from));
        filter(whole(Op::equal), 1 / narrow(from, domain(to)));
    }

    void meet(const MemberGoal& member) {
        if (bound(member.entity)) return filter(whole(Op::member), passing_share / domain(member.entity));
        bind({.op = Op::member, .out = member.entity}, 0.9, domain(member.field.source));
    }

    void meet(const ChoiceGoal& choice) {
        for (const Slot slot : choice.gives) estimate_.domains[slot] = std::max(estimate_.rows, 1.0);
        filter({Op::choice}, choice.bodies.back().empty() ? 1.01 : 0.8);
    }

    void meet(const DistinctGoal& distinct) {
        bool binds = false;
        const auto give = [&](Slot slot) {
            binds |= !bound(slot) && std::ranges::count(distinct.keys, slot, &DistinctGoal::Key::slot) != 0;
            if (!bound(slot)) estimate_.domains[slot] = std::max(sized_.size, 1.0);
        };
        std::ranges::for_each(distinct.gives, give);
        std::ranges::for_each(distinct.keys, give, &DistinctGoal::Key::slot);
        for (const Goal& inner : distinct.bodies[0]) {
            const Operands operands = inner.operands();
            for (const Slot slot : {operands.source, operands.first, operands.second}) give(slot);
        }
        filter({Op::distinct}, binds ? sized_.size : 0.8);
    }

    void meet(const CandidatesGoal& candidates) {
        if (bound(candidates.source)) return;
        bind({.op = Op::candidates, .out = candidates.source}, sized_.size, sized_.size);
    }

    const Plan& plan_;
    const SizedGoal& sized_;
    const Goal& goal_;
    Estimate& estimate_;
    Pipeline* pipeline_;
};

/// Takes the counts of the world that a goal's estimates need.
class Sizing {
public:
    Sizing(Plan& plan, SizedGoal& sized) : plan_{plan}, facts_{plan.facts}, sized_{sized} {}

    void run() {
        std::visit([this](const auto& kind) { this->measure(kind); }, sized_.goal->kind);
    }

private:
    template <class Kind>
    void measure(const Kind& /*uncounted*/) {
        sized_.size = 1;
    }

    void measure(const TableGoal& table) {
        double size = facts_.entities();
        for (const KeyPart part : table.filter.all) {
            size = std::min(size, part.variant != 0 ? facts_.sources(part.id, part.variant) : facts_.holders(part.id));
        }
        for (const std::vector<Index>& ids : table.filter.any) {
            double sum = 0;
            for (const Index id : ids) sum += facts_.holders(id);
            size = std::min(size, sum);
        }
        sized_.size = size;
    }

    void measure(const HasGoal& has) {
        const Index id = plan_.slots[has.first].value;
        sized_.size = id != 0 ? facts_.holders(id) : facts_.entities() / ids_per_entity;
    }

    void measure(const CompareGoal& test) {
        if (test.compare == Compare::equal) equate(slots_of(test.left), slots_of(test.right));
    }

    void measure(const MemberGoal& member) { equate({member.field.source, member.field.target}, {member.entity}); }

    void equate(std::vector<Slot> left, std::vector<Slot> right) {
        sized_.size = 1;
        sized_.equated = {std::move(left), std::move(right)};
        for (std::vector<Slot>& side : sized_.equated)
            std::erase_if(side, [&](Slot slot) { return plan_.slots[slot].fixed(); });
    }

    void measure(const PairGoal& pair) { measure_pairs(pair); }
    void measure(const ReachGoal& reach) { measure_pairs(reach); }
    void measure(const DistinctGoal& /*distinct*/) { sized_.size = facts_.entities(); }

    void measure(const RuleGoal& use) {
        sized_.size = std::max(estimated_answers(facts_, *use.book, use.number), 1.0);
        const double entities = std::min(sized_.size, facts_.entities());
        sized_.targets = use.source == 0 ? entities : std::max(entities / 2, 1.0);
        sized_.sources = use.source == 0 ? 1 : sized_.targets;
    }

    void measure(const CandidatesGoal& candidates) {
        for (const Group& body : candidates.bodies) sized_.size += SizedGoal{plan_, body.back()}.size;
    }

    void measure_pairs(const IdMatch& pairs) {
        const Index relation = plan_.slots[pairs.first].value;
        const Index source = plan_.slots[pairs.source].value;
        const Index target = plan_.slots[pairs.second].value;
        if (relation == 0) {
            sized_.size = sized_.sources = sized_.targets = facts_.entities() / ids_per_entity;
            return;
        }
        sized_.exclusive = sized_.goal->is<PairGoal>() && (facts_.traits(relation) & bit(Exclusive)) != 0;
        sized_.sources = source != 0 ? 1 : facts_.sources(relation, target);
        sized_.targets = target != 0 ? 1 : facts_.targets(relation, source);
        sized_.size = source != 0 || target != 0 ? sized_.sources * sized_.targets : facts_.pairs(relation);
    }

    Plan& plan_;
    Facts& facts_;
    SizedGoal& sized_;
};

// Whether a goal whose needs are bound can run without a slot having to range over all entities.
template <class Kind>
bool is_ready(const Kind& /*goal*/, const Estimate& /*estimate*/) {
    return true;
}

bool is_ready(const TableGoal& table, const Estimate& estimate) {
    return estimate.bound(table.source) || table.filter.positive();
}

bool is_ready(const ReachGoal& reach, const Estimate& estimate) {
    return estimate.bound(reach.source) || estimate.bound(reach.second) || reach.match.reflexive != Reflexivity::always;
}

bool is_ready(const RuleGoal& use, const Estimate& estimate) {
    return estimate.bound(use.source) || estimate.bound(use.target) || !use.is_reflexive();
}

bool is_ready(const EqualGoal& equal, const Estimate& estimate) {
    return estimate.bound(equal.left) || estimate.bound(equal.right);
}

void add_slots_of_goal(const Plan& plan, const Goal& goal, std::vector<Slot>& slots) {
    const auto add = [&](Slot slot) {
        if (!plan.slots[slot].fixed() && std::ranges::count(slots, slot) == 0) slots.push_back(slot);
    };
    const auto [source, first, second, out] = goal.operands();
    for (const Slot slot : {source, first, second, out}) add(slot);
    std::ranges::for_each(goal.needs, add);
    std::ranges::for_each(goal.gives(), add);
    if (const auto* distinct = goal.get_if<DistinctGoal>())
        std::ranges::for_each(distinct->keys, add, &DistinctGoal::Key::slot);
    for (const Group& body : goal.bodies()) {
        for (const Goal& inner : body) add_slots_of_goal(plan, inner, slots);
    }
}

}  // namespace

SizedGoal::SizedGoal(Plan& plan, const Goal& sized) : goal{&sized} {
    add_slots_of_goal(plan, sized, slots);
    Sizing{plan, *this}.run();
}

bool may_multiply(const Plan& plan, const SizedGoal& sized, const Estimate& estimate) {
    const Goal& goal = *sized.goal;
    const Operands operands = goal.operands();
    const auto is_settled = [&](Slot slot) {
        return estimate.bound(slot) || plan.slots[slot].kind == SlotInfo::Kind::witness;
    };
    if (goal.is<CandidatesGoal>()) return !estimate.bound(operands.source);
    if (goal.is<NegateGoal>() || goal.is<EqualGoal>() || goal.is<MemberGoal>() || goal.is<UpGoal>() ||
        goal.is<LookupGoal>() || goal.is<CopyGoal>()) {
        return false;
    }
    if (goal.is<PairGoal>() && estimate.bound(operands.first)) {
        if (estimate.bound(operands.source) && (sized.exclusive || is_unread(estimate, operands.second))) return false;
        if (operands.second != 0 && estimate.bound(operands.second) && is_unread(estimate, operands.source))
            return false;
    }
    return !std::ranges::all_of(sized.slots, is_settled);
}

bool can_run(const Goal& goal, const Estimate& estimate) {
    return std::ranges::all_of(goal.needs, [&](Slot slot) { return estimate.bound(slot); }) &&
           std::visit([&](const auto& kind) { return is_ready(kind, estimate); }, goal.kind);
}

void expand(const Plan& plan, const SizedGoal& sized, Estimate& estimate, Pipeline* pipeline) {
    Expansion{plan, sized, estimate, pipeline}.run();
}

}  // namespace kith::detail::engine
