// The slots and goals that lowering makes, and what it does once all terms are lowered.
#include "plan/lowering.hpp"

#include <algorithm>

#include "rules/book.hpp"

namespace kith::detail::engine {
namespace {

void add_once(std::vector<Slot>& slots, Slot slot) {
    if (slot != 0 && std::ranges::find(slots, slot) == slots.end()) slots.push_back(slot);
}

// Adds the slots below `begin` that a group needs, and if `all` those that it could bind too.
void add_outer_slots(const Group& group, Slot begin, bool all, std::vector<Slot>& slots) {
    for (const Goal& goal : group) {
        for (const Slot slot : goal.needs) add_once(slots, slot < begin ? slot : 0);
        if (!all) continue;
        const Operands own = goal.operands();
        for (const Slot slot : {own.source, own.first, own.second}) add_once(slots, slot < begin ? slot : 0);
        for (const Group& body : goal.bodies()) add_outer_slots(body, begin, all, slots);
    }
}

}  // namespace

void lower(Plan& plan, const std::vector<bool>& bound) { Lowering{plan, bound}.run(); }

Lowering::Lowering(Plan& plan, const Resolved& body, const RuleBook* book)
    : plan_{plan},
      query_{body},
      book_{book},
      facts_{plan.facts},
      bindings_(query_.variables.size()),
      hidden_{{Prefab.index}, {Disabled.index}} {
    for (const Term& top : query_.tree.terms) {
        each_leaf(top, [&](const Term& term, Context /*context*/) {
            const Entity id = term.left.first.entity;
            // Record the traits as facts: a term that becomes a singleton no longer mentions `$this`.
            if (id && facts_.alive(id)) facts_.traits(id.index);
            each_field(term, [&](const Pattern& field) {
                if (facts_.alive(field.first.entity)) facts_.traits(field.first.entity.index);
            });
            if (!term.left.second && !is_list(term.prefix)) std::erase(hidden_, KeyPart{id.index});
        });
    }
    if (!book) return;
    for (const Index tag : book->named_tags) std::erase(hidden_, KeyPart{tag});
}

Lowering::Lowering(Plan& plan, const std::vector<bool>& bound) : Lowering{plan, plan.query, plan.query.rules.get()} {
    for (Variable variable = 0; variable < bound.size(); ++variable) {
        if (!bound[variable]) continue;
        const Slot slot = plan.add_slot({SlotInfo::Kind::parameter, 0, variable, query_.variables[variable]});
        bindings_[variable] = {slot, Binding::Kind::certain, true};
    }
    for (const Variable variable : query_.given) {
        const Slot slot = plan.add_slot({SlotInfo::Kind::given, 0, variable, query_.variables[variable]});
        bindings_[variable] = {slot, Binding::Kind::certain, true};
    }
    if (const std::optional<Variable> listed = query_.listed.variable; listed && bindings_[*listed].slot == 0) {
        plan.listed = plan.add_slot({SlotInfo::Kind::given, 0, *listed, query_.variables[*listed]});
        plan.replayable = false;
        bindings_[*listed] = {plan.listed, Binding::Kind::certain, true};
    }
    field_terms_ = field_terms(query_.tree.terms);
    plan.fields.resize(field_terms_.size());
    plan.typed.resize(query_.typed.size());
}

void Lowering::run() {
    const Slot bound_subject = bindings_[this_variable].slot;
    plan_.goals = lower_query();
    if (bound_subject != 0) {
        std::vector<KeyPart>& none = filter_of(plan_.goals, bound_subject).none;
        none.insert(none.end(), hidden_.begin(), hidden_.end());
    }
    for (const KeyPart part : hidden_) depend_on(part.id);
    for (const Binding& binding : bindings_) plan_.variable_slots.push_back(binding.slot);

    // A typed field that is a reference needs a value, so drop the rows in which its term was skipped.
    for (std::size_t field = 0; field < plan_.typed.size(); ++field) {
        const Slot source = plan_.typed[field].source;
        if (query_.typed[field].optional || (source != 0 && !is(source, SlotInfo::Kind::derived))) continue;
        if (!is_given_by(plan_.goals, source)) add(plan_.goals, NotEqualGoal{source, 0});
    }
    drop_repeats();
    lower_stages();
    plan_.group = fresh(SlotInfo::Kind::derived);

    const auto keep = [&](Slot slot) { add_once(plan_.kept, plan_.slots[slot].fixed() ? 0 : slot); };
    const auto keep_term = [&](const TermSlots& found) {
        for (const Slot slot : {found.source, found.first, found.second}) keep(slot);
    };
    std::ranges::for_each(plan_.variable_slots, keep);
    for (const std::vector<TermSlots>& alternatives : plan_.fields) std::ranges::for_each(alternatives, keep_term);
    std::ranges::for_each(plan_.typed, keep_term);
    if (plan_.cascade) keep(plan_.cascade->source);
    list_staged_slots();
}

// No row may come twice, even if an anonymous variable or a wildcard has several ways to match it.
void Lowering::drop_repeats() {
    std::vector<DistinctGoal::Key> keys;
    for (Variable variable = 0; variable < bindings_.size(); ++variable) {
        const Slot slot = bindings_[variable].slot;
        if (query_.is_visible(variable)) {
            keys.push_back({slot, slot});
        } else if (!plan_.slots[slot].fixed()) {
            unshown_.push_back(slot);
        }
    }
    for (const Stage& stage : query_.tree.stages) {
        each_variable(stage, [&](Variable variable) {
            keys.push_back({bindings_[variable].slot, bindings_[variable].slot});
            std::erase(unshown_, keys.back().slot);
        });
    }
    if (unshown_.empty()) return;
    for (const std::vector<TermSlots>& alternatives : plan_.fields) {
        for (const TermSlots& found : alternatives) {
            for (const Slot slot : {found.source, found.first, found.second}) keys.push_back({slot, found.source});
        }
    }
    for (const DistinctGoal::Key& key : keys) {
        // A field that is always there shows its slots in every row.
        if (!is(key.shown_if, SlotInfo::Kind::derived) || is_given_by(plan_.goals, key.shown_if))
            std::erase(unshown_, key.slot);
    }
    if (unshown_.empty()) return;
    std::vector<Group> bodies;
    bodies.push_back(std::exchange(plan_.goals, {}));
    add_nested(plan_.goals, 0, DistinctGoal{nest(0, std::move(bodies)), std::move(keys)});
}

Slot Lowering::constant(Index entity) {
    const auto same = [&](const SlotInfo& info) {
        return info.kind == SlotInfo::Kind::constant && info.value == entity;
    };
    const auto found = std::ranges::find_if(plan_.slots, same);
    return found != plan_.slots.end() ? static_cast<Slot>(found - plan_.slots.begin())
                                      : plan_.add_slot({SlotInfo::Kind::constant, entity});
}

// `_` and an entity that has died give slot 0.
Slot Lowering::slot_of(const Ref& ref, Group& group) {
    switch (ref.kind) {
        case Ref::Kind::entity: return facts_.alive(ref.entity) ? constant(ref.entity.index) : 0;
        case Ref::Kind::wildcard: return fresh(SlotInfo::Kind::variable);
        case Ref::Kind::string:
            plan_.replayable = false;
            return plan_.add_slot({.kind = SlotInfo::Kind::path, .text = ref.text});
        case Ref::Kind::variable: break;
        default: return 0;
    }
    const Slot slot = bindings_[ref.variable].slot;
    if (!is_lookup(ref)) return slot;
    plan_.replayable = false;
    const Slot child = fresh(SlotInfo::Kind::derived);
    add(group, LookupGoal{slot, std::string_view{ref.text}.substr(ref.text.find('.') + 1), child}, {slot});
    return child;
}

Slot Lowering::source_of(const Term& term, const Pattern& pattern, Group& group) {
    if (pattern.source) return slot_of(pattern.source, group);
    if (is_singleton(plan_.state, term, pattern)) return constant(pattern.first.entity.index);
    return bindings_[this_variable].slot;
}

bool Lowering::is_known(const Ref& ref) const {
    return is_variable(ref) ? is_lookup(ref) || bindings_[ref.variable].known : !is_open(ref);
}

Goal& Lowering::add(Group& group, GoalKind kind, std::vector<Slot> needs) {
    Goal goal{std::move(kind), std::move(needs)};
    const Operands operands = goal.operands();
    for (const Slot slot : {operands.source, operands.first, operands.second}) {
        if (is(slot, SlotInfo::Kind::derived)) add_once(goal.needs, slot);
    }
    return group.emplace_back(std::move(goal));
}

TableFilter& Lowering::filter_of(Group& group, Slot source) {
    for (Goal& goal : group) {
        auto* table = std::get_if<TableGoal>(&goal.kind);
        if (table && table->source == source) return table->filter;
    }
    return std::get<TableGoal>(add(group, TableGoal{source}).kind).filter;
}

Nesting Lowering::nest(Slot begin, std::vector<Group> bodies) const {
    Nesting nesting{std::move(bodies)};
    for (Slot slot = begin; slot < next_slot(); ++slot) {
        if (!plan_.slots[slot].bound_at_start()) nesting.gives.push_back(slot);
    }
    return nesting;
}

Goal& Lowering::add_nested(Group& group, Slot begin, GoalKind kind) {
    Goal goal{std::move(kind)};
    // The body of `distinct` means the same whichever of its slots are bound; the others do not.
    for (const Group& body : goal.bodies()) add_outer_slots(body, begin, !goal.is<DistinctGoal>(), goal.needs);
    return group.emplace_back(std::move(goal));
}

bool Lowering::is_given_by(const Group& group, Slot slot) {
    return slot != 0 && std::ranges::any_of(group, [&](const Goal& goal) { return goal.operands().out == slot; });
}

std::vector<Group> Lowering::goals_that_bind(const Group& group, Slot slot) const {
    const auto binds = [&](const Goal& goal) {
        const Operands own = goal.operands();
        if (own.source != slot && own.first != slot && own.second != slot) return false;
        const bool one_end_fixed = plan_.slots[own.source].fixed() || plan_.slots[own.second].fixed();
        if (const auto* table = goal.get_if<TableGoal>()) return table->filter.positive();
        if (const auto* reach = goal.get_if<ReachGoal>())
            return one_end_fixed || reach->match.reflexive != Reflexivity::always;
        if (const auto* use = goal.get_if<RuleGoal>()) return one_end_fixed || !use->is_reflexive();
        return goal.is<HasGoal>() || goal.is<PairGoal>() || (goal.is<EqualGoal>() && one_end_fixed);
    };
    Group start;
    for (const Goal& goal : group) {
        if (goal.is<NeverGoal>()) return {{goal}};
        const auto* candidates = goal.get_if<CandidatesGoal>();
        if (candidates && candidates->source == slot) return candidates->bodies;
        if (start.empty() && goal.needs.empty() && binds(goal)) start.push_back(goal);
    }
    if (start.empty()) return {};
    // A subtype is bound by a goal of its own.
    const Slot id = start[0].operands().first;
    for (const Goal& goal : group) {
        const auto* reach = goal.get_if<ReachGoal>();
        if (reach && reach->match.subtypes && reach->source == id) start.push_back(goal);
    }
    return {std::move(start)};
}

void Lowering::depend_on(Index id) {
    if (id == 0) plan_.replayable = false;
    add_once(plan_.dependencies, id);
}

}  // namespace kith::detail::engine
