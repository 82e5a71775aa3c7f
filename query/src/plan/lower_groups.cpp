// Lowers lists of terms: which variables are certain, conditional or local, and what `!`, `?` and `||` become.
#include <algorithm>

#include "plan/lowering.hpp"

namespace kith::detail::engine {
namespace {

bool mentions(const std::vector<Mention>& list, Variable variable) {
    return std::ranges::any_of(list, [&](const Mention& mention) { return mention.variable == variable; });
}

/// Gives a variable a value until the end of a block.
template <class T>
class Override {
public:
    Override(T& variable, T value) : variable_{variable}, saved_{std::exchange(variable, std::move(value))} {}
    Override(const Override&) = delete;
    Override& operator=(const Override&) = delete;
    ~Override() { variable_ = std::move(saved_); }

private:
    T& variable_;
    T saved_;
};

}  // namespace

void Lowering::flatten(std::vector<PendingTerm>& terms, const Term& term, Operator op) const {
    if (term.kind == Term::Kind::scope && op == Operator::required) {
        for (const Term& child : term.children) flatten(terms, child, child.op);
        return;
    }
    PendingTerm pending{&term, op, mentions_of(plan_.state, term)};
    // The caller has applied the term's `!`, so its mentions are plain ones here. This cannot clear the mark of an
    // inner `!`: only a scope has inner terms, and a scope was taken apart above.
    if (term.op == Operator::negated && op != term.op) {
        for (Mention& mention : pending.mentions) mention.negated = false;
    }
    std::erase_if(pending.mentions, [&](const Mention& mention) {
        return std::ranges::count(around_.lone_variables, mention.variable) != 0;
    });
    terms.push_back(std::move(pending));
}

Group Lowering::lower_query() {
    std::vector<PendingTerm> terms;
    for (const Term& term : query_.tree.terms) flatten(terms, term, term.op);
    Group group;
    classify_variables(terms, group);
    std::ranges::stable_partition(terms, [&](const PendingTerm& pending) { return is_simple(pending); });
    lower_terms(terms, group);
    return group;
}

Group Lowering::lower_body(const Term& term, Operator op) {
    std::vector<PendingTerm> terms;
    flatten(terms, term, op);
    Group group;
    classify_variables(terms, group);
    lower_terms(terms, group);
    return group;
}

void Lowering::lower_terms(const std::vector<PendingTerm>& terms, Group& group) {
    for (const PendingTerm& pending : terms) {
        const bool plain =
            pending.op == Operator::required && pending.term->kind != Term::Kind::either && !pending.skippable;
        // A plain term does not count as an earlier mention of its own variables. Any other runs with them bound.
        const auto mark_known = [&] {
            for (const Mention& mention : pending.mentions) {
                Binding& binding = bindings_[mention.variable];
                binding.known |= binding.kind == Binding::Kind::certain;
            }
        };
        if (!plain) mark_known();
        lower_term(pending, group);
        mark_known();
    }
}

// Whether a variable that first appears as a source in a `!`, `?` or `||` is bound outside it, rather than by it.
bool Lowering::is_shared_source(const PendingTerm& pending, Variable variable) const {
    if (variable == this_variable) return true;
    if (pending.term->kind != Term::Kind::either) return pending.term->kind != Term::Kind::scope;
    return std::ranges::all_of(pending.term->children, [&](const Term& alternative) {
        return mentions(mentions_of(plan_.state, alternative), variable);
    });
}

// Reads the terms as written, to find the variables that every row of the group binds, and the terms that depend on one
// that may be unset.
void Lowering::classify_variables(std::vector<PendingTerm>& terms, Group& group) {
    const auto required_somewhere = [&](Variable variable) {
        return std::ranges::any_of(terms, [&](const PendingTerm& pending) {
            return pending.op == Operator::required && mentions(pending.mentions, variable) &&
                   (pending.term->kind != Term::Kind::either || is_shared_source(pending, variable));
        });
    };
    std::vector<bool> conditional(bindings_.size());
    for (Variable variable = 0; variable < bindings_.size(); ++variable) {
        conditional[variable] = bindings_[variable].kind == Binding::Kind::conditional;
    }
    for (PendingTerm& pending : terms) {
        pending.skippable =
            std::ranges::any_of(pending.mentions, [&](const Mention& m) { return conditional[m.variable]; });
        const bool plain = pending.op == Operator::required && pending.term->kind != Term::Kind::either;
        for (const Mention& mention : pending.mentions) {
            const Variable variable = mention.variable;
            if (!mention.source || bindings_[variable].kind != Binding::Kind::fresh || conditional[variable]) continue;
            const bool nested = mention.negated && pending.term->kind != Term::Kind::pattern;
            const bool outside =
                !pending.skippable && !nested && (is_shared_source(pending, variable) || required_somewhere(variable));
            if (!outside && !(mention.negated && variable == this_variable)) continue;
            make_certain(variable, group);
            if (mention.negated && !around_.context.negated) unshown_.push_back(bindings_[variable].slot);
        }
        for (const Mention& mention : pending.mentions) {
            if (mention.negated || bindings_[mention.variable].kind != Binding::Kind::fresh) continue;
            if (plain && !pending.skippable) {
                make_certain(mention.variable, group);
            } else {
                conditional[mention.variable] = true;
            }
        }
    }
}

void Lowering::give_slot(Binding& binding, Variable variable) {
    if (binding.slot != 0) return;
    binding.slot = plan_.add_slot({SlotInfo::Kind::variable, 0, variable, query_.variables[variable]});
}

void Lowering::make_certain(Variable variable, Group& group) {
    Binding& binding = bindings_[variable];
    give_slot(binding, variable);
    binding.kind = Binding::Kind::certain;
    if (variable != this_variable) return;
    // The `$this` of a rule may have the slot of a variable that has tests already.
    std::vector<KeyPart>& none = filter_of(group, binding.slot).none;
    for (const KeyPart tag : hidden_) {
        if (std::ranges::find(none, tag) == none.end()) none.push_back(tag);
    }
}

// Whether the term means the same whichever of its variables are known.
bool Lowering::is_simple(const PendingTerm& pending) {
    const Term& term = *pending.term;
    const Pattern& pattern = term.left;
    if (pending.op != Operator::required || pending.skippable || term.kind != Term::Kind::pattern ||
        is_list(term.prefix) || is_lookup(pattern.first) || is_lookup(pattern.source) || is_lookup(pattern.second)) {
        return false;
    }
    const Shape shape = shape_of(term, pattern);
    const bool inherited = (shape.traits & bit(Inherit)) != 0 && !pattern.source.self;
    if (climbs(pattern) || inherited)
        return !is_variable(pattern.first) && !is_variable(pattern.second) && !shape.reflexive;
    return !shape.reflexive || pattern.source.kind == Ref::Kind::entity || pattern.second.kind == Ref::Kind::entity;
}

void Lowering::lower_term(const PendingTerm& pending, Group& group) {
    const Term& term = *pending.term;
    if (term.kind == Term::Kind::pattern && term.left.source.kind == Ref::Kind::nothing) return;
    if (pending.skippable) return lower_choice(pending, group);
    if (pending.op == Operator::required && uses_rule(term)) return lower_rule_use(term, group);
    if (pending.op == Operator::required && term.kind == Term::Kind::pattern) return lower_pattern(term, group);
    if (term.kind == Term::Kind::comparison) return lower_comparison(term, group);
    if (lower_in_tables(pending, group)) return;
    if (pending.op == Operator::negated) return lower_negation(pending, group);
    lower_choice(pending, group);
}

// `!A`, `?A` and `A || B` need no steps of their own if a look at the source's table decides them.
bool Lowering::lower_in_tables(const PendingTerm& pending, Group& group) {
    const bool either = pending.term->kind == Term::Kind::either;
    const std::span<const Term> terms = either ? std::span{pending.term->children} : std::span{pending.term, 1};
    std::vector<KeyPart> parts;
    Slot source = 0;
    for (const Term& term : terms) {
        const std::optional<KeyPart> part = key_part(term);
        const Ref& from = term.left.source;
        if (!part || (part->variant != 0 && pending.op != Operator::negated) || is_open(from) || is_lookup(from))
            return false;
        if (is_variable(from) && (bindings_[from.variable].kind != Binding::Kind::certain || from.text[0] == '_'))
            return false;
        const Slot slot = source_of(term, term.left, group);
        if (slot == 0 || (source != 0 && slot != source)) return false;
        source = slot;
        parts.push_back(*part);
    }
    TableFilter& filter = filter_of(group, source);
    for (const KeyPart part : parts) depend_on(part.id);
    if (pending.op == Operator::negated) {
        filter.none.push_back(parts[0]);
        return true;
    }

    std::vector<Index> ids(parts.size());
    std::ranges::transform(parts, ids.begin(), &KeyPart::id);
    if (either) filter.any.push_back(ids);
    const Override chain{around_.chain, either && !around_.context.alternative ? pending.term : around_.chain};
    for (std::size_t i = 0; i < ids.size(); ++i) {
        const auto end = ids.begin() + static_cast<std::ptrdiff_t>(i);
        show_in_field(terms[i], {source, constant(ids[i]), 0, false, ids[i], {ids.begin(), end}}, group);
    }
    return true;
}

void Lowering::lower_negation(const PendingTerm& pending, Group& group) {
    const Term& term = *pending.term;
    std::vector<Variable> lone;
    if (term.kind == Term::Kind::pattern) {
        for (const Ref* ref : {&term.left.first, &term.left.source, &term.left.second}) {
            if (!is_variable(*ref) || is_lookup(*ref) || bindings_[ref->variable].kind != Binding::Kind::fresh)
                continue;
            if (std::ranges::count(pending.mentions, ref->variable, &Mention::variable) == 1)
                lone.push_back(ref->variable);
        }
    }
    const Slot begin = next_slot();
    std::vector<Group> bodies;
    {
        const Override bindings{bindings_, bindings_};
        for (Binding& binding : bindings_) {
            if (binding.kind == Binding::Kind::fresh) binding.slot = 0;
        }
        const Override surroundings{around_, around_};
        around_.context = around_.context.inside(term);
        around_.negated_term = &term;
        around_.lone_variables = std::move(lone);
        bodies.push_back(lower_body(term, Operator::required));
    }
    add_nested(group, begin, NegateGoal{nest(begin, std::move(bodies))});
}

// A `?`, a `||`, or a term that is skipped if one of its variables is unset.
void Lowering::lower_choice(const PendingTerm& pending, Group& group) {
    const Term& term = *pending.term;
    const Slot begin = next_slot();
    std::vector<Variable> exported;
    Goal unset{AnyUnsetGoal{}};
    std::vector<Binding> inside = bindings_;
    for (const Mention& mention : pending.mentions) {
        Binding& binding = inside[mention.variable];
        if (binding.kind == Binding::Kind::conditional) {
            unset.needs.push_back(binding.slot);
            binding = {binding.slot, Binding::Kind::certain, true};
        } else if (binding.kind == Binding::Kind::fresh && !mention.negated) {
            give_slot(binding, mention.variable);
            exported.push_back(mention.variable);
        }
    }

    std::vector<Group> bodies;
    const auto add_body = [&](const Term& body, Operator op) {
        const Override bindings{bindings_, inside};
        const Override conditional{around_.conditional, true};
        bodies.push_back(lower_body(body, op));
    };
    if (pending.skippable) {
        bodies.push_back({std::move(unset)});
        add_body(term, pending.op);
    } else if (pending.op == Operator::optional) {
        add_body(term, Operator::required);
        bodies.emplace_back();
    } else {
        const Override surroundings{around_, around_};
        if (!around_.context.alternative) around_.chain = &term;
        around_.context = around_.context.inside(term);
        for (const Term& alternative : term.children) add_body(alternative, Operator::required);
    }
    Goal& choice = add_nested(group, begin, ChoiceGoal{nest(begin, std::move(bodies))});
    // An enclosing `||` may have made the slots already, to share them between its alternatives.
    for (const Variable variable : exported) {
        const Slot slot = inside[variable].slot;
        bindings_[variable] = {slot, Binding::Kind::conditional, true};
        std::erase(choice.needs, slot);
        std::get<ChoiceGoal>(choice.kind).gives.push_back(slot);
    }
    if (!pending.skippable && pending.op == Operator::required) add_choice_candidates(choice, group);
}

// Lets the plan bind the source of a `||` from what the alternatives match, rather than from all entities.
void Lowering::add_choice_candidates(const Goal& choice, Group& group) {
    std::vector<CandidatesGoal> offers;
    for (const Slot slot : choice.needs) {
        if (!is(slot, SlotInfo::Kind::variable)) continue;
        CandidatesGoal offer{{}, slot};
        const bool covered = std::ranges::all_of(choice.bodies(), [&](const Group& body) {
            const std::vector<Group> starts = goals_that_bind(body, slot);
            offer.bodies.insert(offer.bodies.end(), starts.begin(), starts.end());
            return !starts.empty();
        });
        if (covered) offers.push_back(std::move(offer));
    }
    for (CandidatesGoal& offer : offers) group.push_back({std::move(offer)});
}

}  // namespace kith::detail::engine
