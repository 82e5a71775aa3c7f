// Lowers single terms: ids with their traversal, subtypes and transitivity.
#include <algorithm>

#include "plan/lowering.hpp"

namespace kith::detail::engine {
namespace {

using SlotKind = SlotInfo::Kind;

void require(TableFilter& filter, KeyPart part) {
    if (std::ranges::find(filter.all, part) == filter.all.end()) filter.all.push_back(part);
}

// A scope's release, or a type that takes over, leaves an id with values that are not those of the field.
bool can_feed(const Type* type, const TypedField& field) {
    if (!type || !field.native) return type != nullptr;
    return type->native() && type->native()->name_hash == field.name_hash && type->size() == field.size;
}

}  // namespace

Lowering::Shape Lowering::shape_of(const Term& term, const Pattern& pattern) {
    Shape shape;
    for (const Ref* ref : {&pattern.first, &pattern.source, &pattern.second, &pattern.via}) {
        shape.dead |= ref->kind == Ref::Kind::entity && !facts_.alive(ref->entity);
    }
    if (!shape.dead && &pattern == &term.left && query_.feeds_data(term)) {
        const TypedField& field = query_.typed[term.typed];
        shape.dead = !can_feed(facts_.type(field.type.index, false), field);
    }
    if (shape.dead) return shape;
    if (pattern.first.kind == Ref::Kind::entity) shape.id = pattern.first.entity.index;
    if (shape.id != 0) shape.traits = facts_.traits(shape.id);

    // A term that reads a value matches its exact id and direct pairs only. A subtype has a value of another type, and
    // a path of several pairs has no value at all.
    const bool valued = term.kind == Term::Kind::comparison || is_member(pattern.first) || query_.feeds_data(term) ||
                        is_change(term.prefix);
    const bool member_target = term.kind == Term::Kind::pattern && is_member(pattern.first);
    const bool any_source = means_any(term, pattern.source);
    MatchRule& match = shape.match;
    match.pair = pattern.second && !member_target;
    match.subtypes = shape.id != 0 && !valued && !pattern.first.self && facts_.has_subtypes(shape.id);
    match.even_if_off = term.prefix == Prefix::toggle;
    const bool extends =
        match.pair && !valued && !pattern.second.self && !any_source && !means_any(term, pattern.second);
    match.transitive = extends && (shape.traits & bit(Transitive)) != 0;
    shape.reflexive = extends && (shape.traits & bit(Reflexive)) != 0;
    if (pattern.hops) {
        // The range alone decides, whatever the traits. If anything is in it, something is at its start.
        const auto [least, most] = *pattern.hops;
        match.transitive = true;
        match.hops = {std::max<std::uint32_t>(least, 1), any_source || means_any(term, pattern.second) ? least : most};
        match.reflexive = least == 0 ? Reflexivity::always : Reflexivity::never;
        shape.reflexive = false;
    }
    shape.in_tables = shape.id != 0 && !match.pair && !layout_of(shape.traits, facts_.type(shape.id, false)).sparse;

    const bool inherited = (shape.traits & bit(Inherit)) != 0 && !query_.writes(term);
    if (climbs(pattern)) {
        shape.via = pattern.via ? pattern.via.entity.index : ChildOf.index;
        shape.self = pattern.source.self;
        shape.inherits = inherited && shape.via != IsA.index;
    } else if (inherited && !pattern.source.self && !any_source && (shape.reflexive || facts_.has_instances())) {
        shape.via = IsA.index;
    }
    return shape;
}

bool Lowering::means_any(const Term& term, const Ref& ref) const {
    if (term.kind == Term::Kind::comparison) return false;
    if (ref.kind == Ref::Kind::any) return true;
    return &term == around_.negated_term &&
           (ref.kind == Ref::Kind::wildcard ||
            (is_variable(ref) && std::ranges::count(around_.lone_variables, ref.variable) != 0));
}

// The part of a table's key that the term comes down to, if it does.
std::optional<KeyPart> Lowering::key_part(const Term& term) {
    const Pattern& pattern = term.left;
    if (term.kind != Term::Kind::pattern || term.prefix != Prefix::none || is_member(pattern.first)) return {};
    const Shape shape = shape_of(term, pattern);
    if (shape.via != 0 || shape.match.subtypes || shape.match.transitive || shape.reflexive) return {};
    if (shape.in_tables && (shape.traits & bit(CanToggle)) == 0) return KeyPart{shape.id};
    if ((shape.traits & bit(Partition)) == 0 || pattern.second.kind != Ref::Kind::entity) return {};
    return KeyPart{shape.id, pattern.second.entity.index};
}

void Lowering::lower_pattern(const Term& term, Group& group) {
    const Pattern& pattern = term.left;
    const Shape shape = shape_of(term, pattern);
    if (shape.dead) return add_never(group);
    const bool member = is_member(pattern.first);
    const bool no_target = pattern.second.kind == Ref::Kind::nothing;
    const bool compound = shape.via != 0 || member || no_target || term.prefix != Prefix::none || pattern.hops;
    const bool any_source = means_any(term, pattern.source);

    // With `_` as its source, a term of several goals takes the first source for each value of its variables.
    const Slot first = member || means_any(term, pattern.first) ? constant(shape.id) : slot_of(pattern.first, group);
    const Slot second = means_any(term, pattern.second) ? 0 : slot_of(pattern.second, group);
    const Slot begin = next_slot();
    const Slot source =
        any_source ? fresh(compound ? SlotKind::variable : SlotKind::witness) : source_of(term, pattern, group);
    Group wrapped;
    Group& goals = any_source && compound ? wrapped : group;

    TermSlots term_slots{source, first, second, shape.match.pair};
    if (is_list(term.prefix)) {
        plan_.replayable = false;
        add(goals, ListGoal{source, first, term.prefix}, {source});
    } else if (member) {
        term_slots = lower_member(term, shape, term_slots, goals);
    } else if (no_target) {
        const Slot inner = next_slot();
        Group pairs;
        add_own_id_goals(shape, {.pair = true}, term_slots, pairs);
        add_nested(goals, inner, NegateGoal{nest(inner, {std::move(pairs)})});
    } else if (pattern.hops && second == 0) {
        term_slots = lower_hops_to_any(pattern, shape, term_slots, goals);
    } else {
        term_slots = lower_match(pattern, shape, term_slots, goals);
        if (is_change(term.prefix)) add_change_test(term, shape, source, term_slots, goals);
    }
    if (&goals == &wrapped) {
        add_nested(
            group, begin,
            DistinctGoal{nest(begin, {std::move(wrapped)}), {{term_slots.first, term_slots.first}, {second, second}}});
    }
    if (around_.context.negated) return;
    const bool shown = !is_list(term.prefix) && !no_target && show_in_field(term, term_slots, group);
    if (pattern.source.kind == Ref::Kind::wildcard && (!shown || term_slots.source != source))
        unshown_.push_back(source);
    if (shown) return;
    if (term_slots.first != first || pattern.first.kind == Ref::Kind::wildcard) unshown_.push_back(term_slots.first);
    if (pattern.second.kind == Ref::Kind::wildcard && !member) unshown_.push_back(second);
}

// One pair to any target is a look at the source alone, but a path needs an end. The first that is found will do.
TermSlots Lowering::lower_hops_to_any(const Pattern& pattern, const Shape& shape, TermSlots term_slots, Group& group) {
    const Slot begin = next_slot();
    const Slot source = term_slots.source;
    term_slots.second = fresh(SlotKind::variable);
    Group body;
    term_slots = lower_match(pattern, shape, term_slots, body);
    add_nested(group, begin,
               DistinctGoal{nest(begin, {std::move(body)}), {{source, source}, {term_slots.first, term_slots.first}}});
    term_slots.second = 0;
    return term_slots;
}

TermSlots Lowering::lower_member(const Term& term, const Shape& shape, const TermSlots& wanted, Group& group) {
    TermSlots term_slots = lower_match(term.left, shape, {wanted.source, wanted.first}, group);
    std::optional<FieldRef> field = field_of(term.left);
    if (!field) {
        add_never(group);
        return term_slots;
    }
    field->source = term_slots.source;
    plan_.replayable = false;
    if (wanted.second != 0) {
        add(group, MemberGoal{*field, wanted.second}, {term_slots.source});
    } else {
        const bool null = term.left.second.kind == Ref::Kind::nothing;
        const Compare compare = null ? Compare::equal : Compare::not_equal;
        add(group, CompareGoal{{{*field, {ValueClass::entity}}, compare}}, {term_slots.source});
    }
    return term_slots;
}

TermSlots Lowering::lower_match(const Pattern& pattern, const Shape& shape, TermSlots term_slots, Group& group) {
    MatchRule match = shape.match;
    if (shape.reflexive) {
        const bool source_known = pattern.source
                                      ? is_known(pattern.source)
                                      : plan_.slots[term_slots.source].fixed() || bindings_[this_variable].known;
        match.reflexive = source_known || is_known(pattern.second) ? Reflexivity::always : Reflexivity::if_related;
    }
    depend_on(shape.id);
    if (match.subtypes) plan_.replayable = false;
    if (pattern.cascade) plan_.cascade = {term_slots.source, shape.via, pattern.descending};
    if (shape.via != 0) {
        // A variable that no earlier term mentions does not narrow the search: it takes the holder's ids.
        UpGoal up{{.source = term_slots.source, .match = match}, shape.via, shape.self, shape.inherits};
        const auto input = [&](const Ref& ref, Slot slot) {
            return slot == term_slots.source || is_known(ref) ? slot : 0;
        };
        up.first = input(pattern.first, term_slots.first);
        up.second = input(pattern.second, term_slots.second);
        const bool settled = up.first == term_slots.first && up.second == term_slots.second && !match.subtypes;
        term_slots.source = climb(shape, up, group);
        if (settled) return term_slots;
    }
    add_own_id_goals(shape, match, term_slots, group);
    return term_slots;
}

// Adds the search, and a way to start from the entities that can pass it. Returns the holder's slot.
Slot Lowering::climb(const Shape& shape, UpGoal up, Group& group) {
    depend_on(up.via);
    if (up.inherits) depend_on(IsA.index);
    if (is(up.source, SlotKind::variable)) {
        CandidatesGoal offer{{}, up.source};
        if (up.self) {
            const auto fixed = [&](Slot slot) { return plan_.slots[slot].fixed() ? slot : 0; };
            TermSlots own{up.source, fixed(up.first), fixed(up.second), up.match.pair};
            MatchRule match = up.match;
            if (own.second == 0) {
                match.transitive = false;
                match.reflexive = Reflexivity::never;
            }
            if (own.first == 0) own.first = fresh(SlotKind::variable);
            add_own_id_goals(shape, match, own, offer.bodies.emplace_back());
        }
        offer.bodies.push_back({Goal{PairGoal{{up.source, constant(up.via)}}}});
        // An entity that is related to itself passes without any pair, so the offer would miss it.
        const bool self_related = up.self && (up.second == 0 ? up.match.reflexive == Reflexivity::always
                                                             : up.match.reflexive != Reflexivity::never &&
                                                                   !is(up.second, SlotKind::constant));
        if (!self_related) group.push_back({std::move(offer)});
    }
    up.holder = fresh(SlotKind::derived);
    add(group, up, {up.source, up.first, up.second});
    return up.holder;
}

// The goals for "the source itself has the id". A subtype gets a slot of its own, which replaces `term_slots.first`.
void Lowering::add_own_id_goals(const Shape& shape, MatchRule match, TermSlots& term_slots, Group& group) {
    const Slot source = term_slots.source;
    if (term_slots.first == 0) {
        const Slot begin = next_slot();
        TermSlots some{source, fresh(SlotKind::variable), term_slots.second, term_slots.pair};
        Group body;
        add_own_id_goals(shape, match, some, body);
        const Slot key = is(source, SlotKind::witness) ? 0 : source;
        add_nested(group, begin,
                   DistinctGoal{nest(begin, {std::move(body)}), {{key, key}, {some.second, some.second}}});
        return;
    }
    if (std::exchange(match.subtypes, false)) {
        const Slot base = std::exchange(term_slots.first, fresh(SlotKind::variable));
        constexpr MatchRule subtype{
            .pair = true, .subtypes = true, .transitive = true, .reflexive = Reflexivity::always};
        add(group, ReachGoal{{term_slots.first, constant(IsA.index), base, subtype}});
    }
    const bool by_table = is(term_slots.first, SlotKind::constant) && !is(source, SlotKind::witness);
    if (by_table && shape.in_tables) {
        TableFilter& filter = filter_of(group, source);
        require(filter, {shape.id});
        if ((shape.traits & bit(CanToggle)) != 0 && !match.even_if_off)
            filter.rows.push_back({RowTest::Kind::enabled, shape.id});
        return;
    }
    const IdMatch id{source, term_slots.first, term_slots.second, match};
    if (match.transitive || match.reflexive != Reflexivity::never) {
        add(group, ReachGoal{id}, {id.first});
        return;
    }
    if (!match.pair) {
        add(group, HasGoal{id});
        return;
    }
    PairGoal pair{id};
    const SlotInfo target = plan_.slots[pair.second];
    if (pair.second != 0 && target.fixed()) {
        pair.leads = target.value != 0 ? facts_.ordered(target.value) : facts_.any_ordered();
        const bool partitioned = by_table && target.value != 0 && (shape.traits & bit(Partition)) != 0;
        if (partitioned && !pair.leads) return require(filter_of(group, source), {shape.id, target.value});
    }
    add(group, pair);
}

void Lowering::add_row_test(const RowTest& test, Slot source, Group& group) {
    TableFilter& filter = filter_of(group, source);
    require(filter, {test.id});
    filter.rows.push_back(test);
}

// `source` is the one that the term names, and `term_slots.source` the holder of the id.
void Lowering::add_change_test(const Term& term, const Shape& shape, Slot source, const TermSlots& term_slots,
                               Group& group) {
    plan_.filters_changes = true;
    plan_.replayable = false;
    if (shape.via != 0) {
        const auto finds_holder = [&](const Goal& goal) { return goal.operands().out == term_slots.source; };
        const UpGoal search = std::ranges::find_if(group, finds_holder)->as<UpGoal>();
        add(group, NewHolderGoal{search, term_slots.second, term.prefix},
            {source, search.second, search.holder, term_slots.second});
        return;
    }
    if (shape.in_tables) {
        const auto kind = term.prefix == Prefix::added ? RowTest::Kind::added : RowTest::Kind::changed;
        return add_row_test({kind, shape.id}, term_slots.source, group);
    }
    add(group, StampGoal{{term_slots.source, term_slots.first, term_slots.second, shape.match}, term.prefix},
        {term_slots.source, term_slots.second});
}

// Makes a field of the row show what the term found, if the term has a field. Returns whether it has.
bool Lowering::show_in_field(const Term& term, TermSlots term_slots, Group& group) {
    if (around_.context.negated) return false;
    if (query_.writes(term) && (facts_.traits(term.left.first.entity.index) & bit(Shared)) != 0) {
        plan_.state.world().fail({ErrorCode::constraint, plan_.state.quoted(term.left.first.entity.index) +
                                                             " has become Shared, and a query would write it"});
    }
    // Where the term may not have matched, its source needs a slot that is then left unset.
    if (around_.conditional && !is_given_by(group, term_slots.source)) {
        const Slot source = std::exchange(term_slots.source, fresh(SlotKind::derived));
        add(group, CopyGoal{source, term_slots.source}, {source});
    }
    if (term.typed >= 0) plan_.typed[term.typed] = term_slots;
    const auto is_it = [&](const Term& alternative) { return &alternative == &term; };
    const bool alternative = around_.chain && std::ranges::any_of(around_.chain->children, is_it);
    const auto field = std::ranges::find(field_terms_, alternative ? around_.chain : &term);
    if (field == field_terms_.end()) return false;
    const auto place = static_cast<std::uint32_t>(field - field_terms_.begin());
    if (term.typed >= 0) plan_.typed[term.typed].shown_in = place;
    plan_.fields[place].push_back(std::move(term_slots));
    return true;
}

}  // namespace kith::detail::engine
