// Chooses the steps for a goal. Estimates assume that the smaller of two sets of entities lies inside the larger.
#include "plan/expand.hpp"

#include <algorithm>
#include <cmath>

namespace kith::detail::engine {
namespace {

using Kind = Goal::Kind;

// Guesses, for what no count tells.
constexpr double ids_per_entity = 4;
constexpr double ids_per_world = 32;
constexpr double paths_per_pair = 4;
constexpr double passing_share = 0.4;
constexpr double cached_entities = 32768;
constexpr double cache_miss = 10;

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
        case Op::all_sources: return {20, 1};
        case Op::all_targets: return {20, 1.2};
        case Op::reaches: return {20};
        case Op::reach_forward:
        case Op::reach_back: return {10, 8};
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

class Expansion {
public:
    Expansion(const Plan& plan, const SizedGoal& sized, Estimate& estimate, Pipeline* pipeline)
        : plan_{plan}, sized_{sized}, goal_{*sized.goal}, estimate_{estimate}, pipeline_{pipeline} {}

    void run() {
        switch (goal_.kind) {
            case Kind::never: return filter({Op::never}, 0);
            case Kind::table: return table();
            case Kind::has: return has();
            case Kind::pair: return pair();
            case Kind::reach: return reach();
            case Kind::equal: return equal();
            case Kind::member: return member();
            case Kind::up: return bind(whole(Op::up, goal_.out), 0.8, domain(goal_.source));
            case Kind::lookup: return bind(whole(Op::lookup, goal_.out), 0.8, domain(goal_.source));
            case Kind::copy: return bind(whole(Op::copy, goal_.out), 1, domain(goal_.source));
            case Kind::not_equal: return filter(whole(Op::not_equal), 0.9);
            case Kind::name: return filter(whole(Op::name), passing_share);
            case Kind::compare: return filter(whole(Op::compare), passing_share);
            case Kind::stamp: return filter(whole(Op::stamp), passing_share);
            case Kind::new_holder: return filter(whole(Op::new_holder), passing_share);
            case Kind::list: return filter(whole(Op::list), passing_share);
            case Kind::any_unset: return filter(whole(Op::any_unset), passing_share);
            case Kind::negate: return filter({Op::negate}, 0.7);
            case Kind::choice: return choice();
            case Kind::distinct: return distinct();
            case Kind::candidates:
                if (!bound(goal_.source)) bind({.op = Op::candidates, .out = goal_.source}, sized_.size, sized_.size);
        }
    }

private:
    [[nodiscard]] bool bound(Slot slot) const { return estimate_.bound(slot); }
    [[nodiscard]] double domain(Slot slot) const { return estimate_.domains[slot]; }
    [[nodiscard]] bool is_witness(Slot slot) const { return plan_.slots[slot].kind == SlotInfo::Kind::witness; }
    [[nodiscard]] Step whole(Op op, Slot out = 0) const {
        return {op, &goal_, goal_.source, goal_.first, goal_.second, out};
    }

    void filter(Step step, double fanout) {
        const Price price = price_of(step.op);
        estimate_.cost += estimate_.rows * (price.input + fanout * price.output);
        estimate_.rows = std::min(estimate_.rows * fanout, 1e100);
        if (!pipeline_) return;
        step.goal = &goal_;
        step.estimated_rows = estimate_.rows;
        pipeline_->push_back(std::move(step));
    }

    void bind(Step step, double fanout, double entities) {
        step.once = is_witness(step.out);
        estimate_.domains[step.out] = std::max(entities, 1.0);
        if (step.once) fanout = std::min(fanout, 1.0);
        filter(std::move(step), fanout);
    }

    /// The larger of a slot's domain and a set that it must now lie in; the domain becomes the smaller.
    double narrow(Slot slot, double set) {
        const double before = domain(slot);
        estimate_.domains[slot] = std::max(std::min(before, set), 1.0);
        return std::max(before, set);
    }

    void table() {
        const TableFilter& tests = goal_.filter;
        const auto selective =
            std::ranges::count_if(tests.rows, [](const RowTest& test) { return test.kind != RowTest::Kind::enabled; });
        const double share = std::pow(passing_share, static_cast<double>(selective));
        if (!bound(goal_.source)) return bind({.op = Op::scan, .out = goal_.source}, sized_.size * share, sized_.size);
        if (!tests.positive() && tests.none.empty()) return;
        filter(whole(Op::in_table), share * sized_.size / narrow(goal_.source, sized_.size));
    }

    void has() {
        const Slot source = goal_.source;
        const Slot id = goal_.first;
        if (!bound(id) && bound(source))
            return bind({Op::ids_of, nullptr, source, 0, 0, id}, ids_per_entity, ids_per_world);
        if (!bound(id)) bind({.op = Op::all_ids, .out = id}, ids_per_world, ids_per_world);
        if (bound(source)) return filter(whole(Op::has_id), sized_.size / narrow(source, sized_.size));
        bind({.op = Op::holders, .first = id, .out = source}, sized_.size, sized_.size);
    }

    void pair() {
        const Slot source = goal_.source;
        const Slot target = goal_.second;
        if (!bound(goal_.first)) {
            const Slot end = bound(source) ? source : bound(target) ? target : 0;
            bind({end != 0 ? Op::relations_of : Op::all_relations, nullptr, end, 0, 0, goal_.first},
                 end != 0 ? ids_per_entity : ids_per_world, ids_per_world);
        }
        if (!bound(source) && (target == 0 || (!bound(target) && !is_witness(source)))) {
            all_sources();
            if (target == 0) return;
        }
        if (target == 0) return filter(whole(Op::has_target), sized_.sources / narrow(source, sized_.sources));
        if (!bound(source) && !bound(target)) {
            bind({.op = Op::all_targets, .first = goal_.first, .out = target}, sized_.targets, sized_.targets);
        }
        follow(Op::has_pair, Op::targets, Op::sources, sized_.size);
    }

    void reach() {
        if (!bound(goal_.source) && !bound(goal_.second)) all_sources();
        const double itself = goal_.match.reflexive == Reflexivity::never ? 0 : std::max(sized_.sources, 1.0);
        follow(Op::reaches, Op::reach_forward, Op::reach_back,
               itself + sized_.size * (goal_.match.transitive ? paths_per_pair : 1));
    }

    void all_sources() {
        bind({.op = Op::all_sources, .first = goal_.first, .out = goal_.source}, sized_.sources, sized_.sources);
    }

    // One end at least is bound.
    void follow(Op test, Op forward, Op back, double pairs) {
        const Slot source = goal_.source;
        const Slot target = goal_.second;
        if (!bound(target)) {
            return bind({forward, nullptr, source, goal_.first, 0, target}, pairs / narrow(source, sized_.sources),
                        sized_.targets);
        }
        if (!bound(source)) {
            // The sources of many targets come in no useful order, so each later step would miss the cache.
            if (estimate_.rows > 1 && sized_.sources > cached_entities)
                estimate_.cost += estimate_.rows * pairs / std::max(domain(target), sized_.targets) * cache_miss;
            return bind({back, nullptr, 0, goal_.first, target, source}, pairs / narrow(target, sized_.targets),
                        sized_.sources);
        }
        filter(whole(test), std::min(1.0, pairs / narrow(source, sized_.sources) / narrow(target, sized_.targets)));
    }

    void equal() {
        const auto [from, to] =
            bound(goal_.source) ? std::pair{goal_.source, goal_.second} : std::pair{goal_.second, goal_.source};
        if (!bound(to)) return bind({.op = Op::copy, .source = from, .out = to}, 1, domain(from));
        filter(whole(Op::equal), 1 / narrow(from, domain(to)));
    }

    void member() {
        if (bound(goal_.second)) return filter(whole(Op::member), passing_share / domain(goal_.second));
        bind({.op = Op::member, .out = goal_.second}, 0.9, domain(goal_.left.source));
    }

    void choice() {
        for (const Slot slot : goal_.gives) estimate_.domains[slot] = std::max(estimate_.rows, 1.0);
        filter({Op::choice}, goal_.bodies.back().empty() ? 1.01 : 0.8);
    }

    void distinct() {
        bool binds = false;
        const auto give = [&](Slot slot) {
            binds |= !bound(slot) && std::ranges::count(goal_.keys, slot, &Goal::Key::slot) != 0;
            if (!bound(slot)) estimate_.domains[slot] = std::max(sized_.size, 1.0);
        };
        std::ranges::for_each(goal_.gives, give);
        std::ranges::for_each(goal_.keys, give, &Goal::Key::slot);
        for (const Goal& inner : goal_.bodies[0]) {
            for (const Slot slot : {inner.source, inner.first, inner.second}) give(slot);
        }
        filter({Op::distinct}, binds ? sized_.size : 0.8);
    }

    const Plan& plan_;
    const SizedGoal& sized_;
    const Goal& goal_;
    Estimate& estimate_;
    Pipeline* pipeline_;
};

double table_size(Facts& facts, const TableFilter& filter) {
    double size = facts.entities();
    for (const KeyPart part : filter.all) {
        size = std::min(size, part.variant != 0 ? facts.sources(part.id, part.variant) : facts.holders(part.id));
    }
    for (const std::vector<Index>& ids : filter.any) {
        double sum = 0;
        for (const Index id : ids) sum += facts.holders(id);
        size = std::min(size, sum);
    }
    return size;
}

}  // namespace

SizedGoal::SizedGoal(Plan& plan, const Goal& sized) : goal{&sized} {
    Facts& facts = plan.facts;
    const Index id = plan.slots[sized.first].value;
    const Index source = plan.slots[sized.source].value;
    const Index target = plan.slots[sized.second].value;
    if (sized.kind == Kind::table) {
        size = table_size(facts, sized.filter);
    } else if (sized.kind == Kind::candidates) {
        for (const Group& body : sized.bodies) size += SizedGoal{plan, body.back()}.size;
    } else if (sized.kind == Kind::distinct) {
        size = facts.entities();
    } else if (sized.kind != Kind::has && sized.kind != Kind::pair && sized.kind != Kind::reach) {
        size = 1;
    } else if (id == 0) {
        size = sources = targets = facts.entities() / ids_per_entity;
    } else if (sized.kind == Kind::has) {
        size = facts.holders(id);
    } else {
        sources = source != 0 ? 1 : facts.sources(id, target);
        targets = target != 0 ? 1 : facts.targets(id, source);
        size = source != 0 || target != 0 ? sources * targets : facts.pairs(id);
    }
}

bool can_run(const Goal& goal, const Estimate& estimate) {
    if (!std::ranges::all_of(goal.needs, [&](Slot slot) { return estimate.bound(slot); })) return false;
    const bool has_end = estimate.bound(goal.source) || estimate.bound(goal.second);
    switch (goal.kind) {
        case Kind::table: return estimate.bound(goal.source) || goal.filter.positive();
        case Kind::reach: return has_end || goal.match.reflexive != Reflexivity::always;
        case Kind::equal: return has_end;
        default: return true;
    }
}

void expand(const Plan& plan, const SizedGoal& sized, Estimate& estimate, Pipeline* pipeline) {
    Expansion{plan, sized, estimate, pipeline}.run();
}

}  // namespace kith::detail::engine
