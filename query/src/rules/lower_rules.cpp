// Lowers the uses of rules, and their bodies.
//
//     let Hurt = Ship, Health.value < 20;
//     let Beside($a, $b) = DockedTo($a, $p), DockedTo($b, $p);
//     Hurt, Beside($this, $other)
//
// has the goals of `Ship, Health.value < 20, (DockedTo, $_p), DockedTo($other, $_p)`: each body is lowered by a
// `Lowering` of its own, in which the head's variables have the slots of the arguments. A rule that is not `inlined` is
// one goal.
#include <algorithm>

#include "plan/lowering.hpp"
#include "rules/program.hpp"

namespace kith::detail::engine {

DerivationSlots Lowering::lower_derivation(Plan& plan, const RuleBook& book, const Derivation& derivation) {
    const Resolved& body = derivation.clause->body;
    Lowering lowering{plan, body, &book};
    lowering.derivation_ = &derivation;

    DerivationSlots slots;
    Slot key = 0;
    std::vector<Tie> ties;
    for (std::size_t column = 0; column < 2; ++column) {
        const Variable seed = derivation.seeds[column];
        if (seed == no_variable) continue;
        const std::string_view name = seed == passed_key ? std::string_view{} : body.variables[seed];
        slots.given[column] = plan.add_slot({.kind = SlotInfo::Kind::given, .text = name});
        if (seed == passed_key) {
            key = slots.given[column];
        } else {
            ties.push_back({seed, slots.given[column]});
        }
    }
    lowering.lower_clause(ties, plan.goals);

    for (std::size_t column = 0; column < 2; ++column) {
        const Variable output = derivation.outputs[column];
        if (output == no_variable) continue;
        const Slot slot = output == passed_key ? key : lowering.bindings_[output].slot;
        if (slot == 0) lowering.add_never(plan.goals);
        if (std::ranges::count(plan.kept, slot) == 0) plan.kept.push_back(slot);
        slots.outputs[column] = slot;
    }
    for (const Binding& binding : lowering.bindings_) plan.variable_slots.push_back(binding.slot);
    plan.demand = {Demand::Kind::set, plan.kept};
    plan.replayable = false;
    return slots;
}

// A variable that each row binds by a plain term takes the slot that it is tied to. One that a `||` binds must be left
// for that to bind, and is compared afterwards.
void Lowering::lower_clause(std::span<const Tie> ties, Group& group) {
    for (const auto [variable, slot] : ties) {
        const bool is_taken = std::ranges::count(bindings_, slot, &Binding::slot) != 0;
        if (!is_taken && bindings_[variable].slot == 0) bindings_[variable].slot = slot;
    }
    std::vector<PendingTerm> terms;
    for (const Term& term : query_.tree.terms) flatten(terms, term, term.op);
    classify_variables(terms, group);
    for (Binding& binding : bindings_) {
        if (binding.kind == Binding::Kind::fresh) binding.slot = 0;
    }
    std::ranges::stable_partition(terms, [&](const PendingTerm& pending) { return is_simple(pending); });
    lower_terms(terms, group);

    for (const auto [variable, slot] : ties) {
        const Binding& binding = bindings_[variable];
        if (binding.slot == slot) continue;
        if (binding.slot == 0) return add_never(group);  // its only term has become a singleton's
        const bool waits = binding.kind == Binding::Kind::conditional;
        add(group, EqualGoal{binding.slot, slot}, waits ? std::vector{binding.slot} : std::vector<Slot>{});
    }
}

void Lowering::lower_rule_use(const Term& term, Group& group) {
    if (derivation_ && derivation_->met == &term) return;
    const Pattern& pattern = term.left;
    const auto is_dead = [&](const Ref& ref) { return ref.kind == Ref::Kind::entity && !facts_.alive(ref.entity); };
    if (is_dead(pattern.source) || is_dead(pattern.second) || is_dead(pattern.via)) return add_never(group);

    // A rule shows in no field, so `*` means `_`. Each gets a slot whose values must not tell rows apart.
    const auto is_any = [&](const Ref& ref) { return is_open(ref) || means_any(term, ref); };
    Slot source = is_any(pattern.source) ? 0 : source_of(term, pattern, group);
    Slot target = is_any(pattern.second) ? 0 : slot_of(pattern.second, group);
    const bool is_one_test = plan_.slots[source].fixed() && plan_.slots[target].fixed();
    const Slot begin = next_slot();
    if (source == 0) source = fresh(SlotInfo::Kind::variable);
    if (target == 0 && pattern.second) target = fresh(SlotInfo::Kind::variable);
    const Slot holder = pattern.up ? fresh(SlotInfo::Kind::variable) : source;
    std::vector<Slot> hidden;
    for (Slot slot = begin; slot < next_slot(); ++slot) hidden.push_back(slot);

    Group alone;
    Group& goals = is_one_test && !hidden.empty() ? alone : group;
    if (pattern.up) {
        // No field shows the holder, so it need not be the nearest.
        const Index via = pattern.via ? pattern.via.entity.index : ChildOf.index;
        const Reflexivity itself = pattern.source.self ? Reflexivity::always : Reflexivity::never;
        depend_on(via);
        add(goals, ReachGoal{{source, constant(via), holder, {.pair = true, .transitive = true, .reflexive = itself}}});
    }
    add_rule_goals(pattern, pattern.second ? std::array{holder, target} : std::array{Slot{0}, holder}, goals, hidden);
    if (&goals == &alone) {
        add_nested(group, begin, DistinctGoal{nest(begin, {std::move(alone)})});
    } else if (!around_.context.negated) {
        unshown_.insert(unshown_.end(), hidden.begin(), hidden.end());
    }
}

void Lowering::add_rule_goals(const Pattern& use, std::array<Slot, 2> arguments, Group& group,
                              std::vector<Slot>& hidden) {
    const Rule& rule = book_->rules[use.first.variable];
    if (!rule.inlined || use.hops) {
        plan_.replayable = false;
        plan_.filters_changes |= book_->filters_changes;
        const bool recurs = derivation_ && book_->rules[derivation_->rule].group == rule.group;
        add(group, RuleGoal{book_, &rule, use.first.variable, arguments[0], arguments[1], use.hops, recurs});
        return;
    }
    const Clause& clause = rule.clauses[0];
    std::vector<Tie> ties;
    for (std::size_t place = rule.binary ? 0 : 1; place < 2; ++place)
        ties.push_back({clause.head[place], arguments[place]});
    const Slot begin = next_slot();
    Lowering body{plan_, clause.body, book_};
    body.around_.context.negated = around_.context.negated;
    body.lower_clause(ties, group);

    const auto hide = [&](Slot slot) {
        if (slot >= begin && !plan_.slots[slot].fixed()) hidden.push_back(slot);
    };
    std::ranges::for_each(body.unshown_, hide);
    for (Variable variable = 0; variable < body.bindings_.size(); ++variable) {
        if (std::ranges::count(clause.head, variable) == 0) hide(body.bindings_[variable].slot);
    }
}

// A rule of one variable has no more answers than its rarest id has holders. One of two has about as many as its
// largest relation has pairs.
double estimated_answers(Facts& facts, const RuleBook& book, std::uint32_t wanted) {
    constexpr double growth_by_recursion = 4;
    std::vector<double> sizes(book.rules.size());
    const auto size_of = [&](const Rule& rule, const Clause& clause) {
        double fewest = facts.entities();
        double most_pairs = 0;
        for (const Term& term : clause.body.tree.terms) {
            if (term.op != Operator::required || !term.children.empty()) continue;
            each_pattern(term, [&](const Pattern& pattern) {
                const Entity id = pattern.first.entity;
                const bool is_rule = pattern.first.kind == Ref::Kind::rule;
                if (is_rule ? book.rules[pattern.first.variable].group == rule.group : !id || !facts.alive(id)) return;
                const double size = is_rule          ? sizes[pattern.first.variable]
                                    : pattern.second ? facts.pairs(id.index)
                                                     : facts.holders(id.index);
                fewest = std::min(fewest, size);
                if (pattern.second) most_pairs = std::max(most_pairs, size);
            });
        }
        return rule.binary ? std::max(most_pairs, fewest) : fewest;
    };
    for (std::uint32_t group = 0; group <= book.rules[wanted].group; ++group) {
        for (const std::uint32_t number : book.groups[group]) {
            const Rule& rule = book.rules[number];
            if (!rule.used) continue;
            for (const Clause& clause : rule.clauses) sizes[number] += size_of(rule, clause);
            if (rule.recursive) sizes[number] *= growth_by_recursion;
            if (!rule.binary) sizes[number] = std::min(sizes[number], facts.entities());
        }
    }
    return sizes[wanted];
}

}  // namespace kith::detail::engine
