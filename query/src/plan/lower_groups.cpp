// Lowers lists of terms: which variables are certain, conditional or local, and what `!`, `?` and `||` become.
#include <algorithm>

#include "plan/lowering.hpp"

namespace kith::detail::engine {
namespace {

using Kind = Goal::Kind;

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

void Lowering::add_items(std::vector<Item>& items, const Term& term, Operator op) const {
    if (term.kind == Term::Kind::scope && op == Operator::required) {
        for (const Term& child : term.children) add_items(items, child, child.op);
        return;
    }
    Item item{&term, op, mentions_of(plan_.state, term)};
    // A scope has been taken apart by now if its `!` has been applied, so no inner `!` is lost here.
    if (term.op == Operator::negated && op != term.op) {
        for (Mention& mention : item.mentions) mention.negated = false;
    }
    std::erase_if(item.mentions,
                  [&](const Mention& mention) { return std::ranges::count(idle_, mention.variable) != 0; });
    items.push_back(std::move(item));
}

Group Lowering::lower_query() {
    std::vector<Item> items;
    for (const Term& term : query_.tree.terms) add_items(items, term, term.op);
    Group group;
    introduce(items, group);
    std::ranges::stable_partition(items, [&](const Item& item) { return is_simple(item); });
    lower_items(items, group);
    return group;
}

Group Lowering::lower_body(const Term& term, Operator op) {
    std::vector<Item> items;
    add_items(items, term, op);
    Group group;
    introduce(items, group);
    lower_items(items, group);
    return group;
}

void Lowering::lower_items(const std::vector<Item>& items, Group& group) {
    for (const Item& item : items) {
        const bool plain = item.op == Operator::required && item.term->kind != Term::Kind::either && !item.guarded;
        const auto learn = [&] {
            for (const Mention& mention : item.mentions) {
                Binding& binding = bindings_[mention.variable];
                binding.known |= binding.kind == Binding::Kind::certain;
            }
        };
        if (!plain) learn();
        lower_item(item, group);
        learn();
    }
}

// Whether a variable that first appears as a source in a `!`, `?` or `||` is bound outside it, rather than by it.
bool Lowering::is_shared_source(const Item& item, Variable variable) const {
    if (variable == this_variable) return true;
    if (item.term->kind != Term::Kind::either) return item.term->kind != Term::Kind::scope;
    return std::ranges::all_of(item.term->children, [&](const Term& alternative) {
        return mentions(mentions_of(plan_.state, alternative), variable);
    });
}

// Reads the terms as written, to find the variables that every row of the group binds, and the terms that depend on one
// that may be unset.
void Lowering::introduce(std::vector<Item>& items, Group& group) {
    const auto required_somewhere = [&](Variable variable) {
        return std::ranges::any_of(items, [&](const Item& item) {
            return item.op == Operator::required && mentions(item.mentions, variable) &&
                   (item.term->kind != Term::Kind::either || is_shared_source(item, variable));
        });
    };
    std::vector<bool> conditional(bindings_.size());
    for (Variable variable = 0; variable < bindings_.size(); ++variable) {
        conditional[variable] = bindings_[variable].kind == Binding::Kind::conditional;
    }
    for (Item& item : items) {
        item.guarded = std::ranges::any_of(item.mentions, [&](const Mention& m) { return conditional[m.variable]; });
        const bool plain = item.op == Operator::required && item.term->kind != Term::Kind::either;
        for (const Mention& mention : item.mentions) {
            const Variable variable = mention.variable;
            if (!mention.source || bindings_[variable].kind != Binding::Kind::fresh || conditional[variable]) continue;
            const bool nested = mention.negated && item.term->kind != Term::Kind::pattern;
            const bool outside =
                !item.guarded && !nested && (is_shared_source(item, variable) || required_somewhere(variable));
            if (!outside && !(mention.negated && variable == this_variable)) continue;
            make_certain(variable, group);
            if (mention.negated && !context_.negated) unseen_.push_back(bindings_[variable].slot);
        }
        for (const Mention& mention : item.mentions) {
            if (mention.negated || bindings_[mention.variable].kind != Binding::Kind::fresh) continue;
            if (plain && !item.guarded) {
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
    if (variable == this_variable) filter_of(group, binding.slot).none = hidden_;
}

// Whether the term means the same whichever of its variables are known.
bool Lowering::is_simple(const Item& item) {
    const Term& term = *item.term;
    const Pattern& pattern = term.left;
    if (item.op != Operator::required || item.guarded || term.kind != Term::Kind::pattern || is_list(term.prefix) ||
        is_lookup(pattern.first) || is_lookup(pattern.source) || is_lookup(pattern.second)) {
        return false;
    }
    const Shape shape = shape_of(term, pattern);
    const bool inherited = (shape.traits & bit(Inherit)) != 0 && !pattern.source.self;
    if (climbs(pattern) || inherited)
        return !is_variable(pattern.first) && !is_variable(pattern.second) && !shape.reflexive;
    return !shape.reflexive || pattern.source.kind == Ref::Kind::entity || pattern.second.kind == Ref::Kind::entity;
}

void Lowering::lower_item(const Item& item, Group& group) {
    const Term& term = *item.term;
    if (term.kind == Term::Kind::pattern && term.left.source.kind == Ref::Kind::nothing) return;
    if (item.guarded) return lower_choice(item, group);
    if (item.op == Operator::required && term.kind == Term::Kind::pattern) return lower_pattern(term, group);
    if (term.kind == Term::Kind::comparison) return lower_comparison(term, group);
    if (lower_in_tables(item, group)) return;
    item.op == Operator::negated ? lower_negation(item, group) : lower_choice(item, group);
}

// `!A`, `?A` and `A || B` need no steps of their own if a look at the source's table decides them.
bool Lowering::lower_in_tables(const Item& item, Group& group) {
    const bool either = item.term->kind == Term::Kind::either;
    const std::span<const Term> terms = either ? std::span{item.term->children} : std::span{item.term, 1};
    std::vector<KeyPart> parts;
    Slot source = 0;
    for (const Term& term : terms) {
        const std::optional<KeyPart> part = key_part(term);
        const Ref& from = term.left.source;
        if (!part || (part->variant != 0 && item.op != Operator::negated) || is_open(from) || is_lookup(from))
            return false;
        if (is_variable(from) && (bindings_[from.variable].kind != Binding::Kind::certain || from.text[0] == '_'))
            return false;
        const Slot slot = source_of(term, term.left, group);
        if (slot == 0 || (source != 0 && slot != source)) return false;
        source = slot;
        parts.push_back(*part);
    }
    TableFilter& filter = filter_of(group, source);
    for (const KeyPart part : parts) name(part.id);
    if (item.op == Operator::negated) return filter.none.push_back(parts[0]), true;

    std::vector<Index> ids(parts.size());
    std::ranges::transform(parts, ids.begin(), &KeyPart::id);
    if (either) filter.any.push_back(ids);
    const Override chain{chain_, either && !context_.alternative ? item.term : chain_};
    for (std::size_t i = 0; i < ids.size(); ++i) {
        const auto end = ids.begin() + static_cast<std::ptrdiff_t>(i);
        report(terms[i], {source, constant(ids[i]), 0, false, ids[i], {ids.begin(), end}}, group);
    }
    return true;
}

void Lowering::lower_negation(const Item& item, Group& group) {
    const Term& term = *item.term;
    std::vector<Variable> idle;
    if (term.kind == Term::Kind::pattern) {
        for (const Ref* ref : {&term.left.first, &term.left.source, &term.left.second}) {
            if (!is_variable(*ref) || is_lookup(*ref) || bindings_[ref->variable].kind != Binding::Kind::fresh)
                continue;
            if (std::ranges::count(item.mentions, ref->variable, &Mention::variable) == 1)
                idle.push_back(ref->variable);
        }
    }
    const Slot begin = next_slot();
    std::vector<Group> bodies;
    {
        const Override bindings{bindings_, bindings_};
        for (Binding& binding : bindings_) {
            if (binding.kind == Binding::Kind::fresh) binding.slot = 0;
        }
        const Override context{context_, context_.inside(term)};
        const Override denied{denied_, &term};
        const Override idle_variables{idle_, std::move(idle)};
        bodies.push_back(lower_body(term, Operator::required));
    }
    add_nested(group, Kind::negate, begin, std::move(bodies));
}

// A `?`, a `||`, or a term that is skipped if one of its variables is unset.
void Lowering::lower_choice(const Item& item, Group& group) {
    const Term& term = *item.term;
    const Slot begin = next_slot();
    std::vector<Variable> exported;
    Goal unset{.kind = Kind::any_unset};
    std::vector<Binding> inside = bindings_;
    for (const Mention& mention : item.mentions) {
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
        const Override conditional{conditional_, true};
        bodies.push_back(lower_body(body, op));
    };
    if (item.guarded) {
        bodies.push_back({std::move(unset)});
        add_body(term, item.op);
    } else if (item.op == Operator::optional) {
        add_body(term, Operator::required);
        bodies.emplace_back();
    } else {
        const Override chain{chain_, context_.alternative ? chain_ : &term};
        const Override context{context_, context_.inside(term)};
        for (const Term& alternative : term.children) add_body(alternative, Operator::required);
    }
    const Goal& choice = add_nested(group, Kind::choice, begin, std::move(bodies));
    // An enclosing `||` may have made the slots already, to share them between its alternatives.
    for (const Variable variable : exported) {
        const Slot slot = inside[variable].slot;
        bindings_[variable] = {slot, Binding::Kind::conditional, true};
        std::erase(group.back().needs, slot);
        group.back().gives.push_back(slot);
    }
    if (!item.guarded && item.op == Operator::required) add_choice_candidates(choice, group);
}

// Lets the plan bind the source of a `||` from what the alternatives match, rather than from all entities.
void Lowering::add_choice_candidates(const Goal& choice, Group& group) {
    std::vector<Goal> offers;
    for (const Slot slot : choice.needs) {
        if (!is(slot, SlotInfo::Kind::variable)) continue;
        Goal offer{.kind = Kind::candidates, .source = slot};
        const bool covered = std::ranges::all_of(choice.bodies, [&](const Group& body) {
            const std::vector<Group> starts = starts_of(body, slot);
            offer.bodies.insert(offer.bodies.end(), starts.begin(), starts.end());
            return !starts.empty();
        });
        if (covered) offers.push_back(std::move(offer));
    }
    for (Goal& offer : offers) group.push_back(std::move(offer));
}

}  // namespace kith::detail::engine
