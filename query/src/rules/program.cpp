// Chooses the program for a rule by the shape of its recursion.
#include "rules/program.hpp"

#include <algorithm>
#include <optional>

namespace kith::detail::engine {
namespace {

/// A variable in each place: `at_place` in that one, and `other` in the other.
Places with_place(std::size_t place, Variable at_place, Variable other) {
    return place == 0 ? Places{at_place, other} : Places{other, at_place};
}

class ProgramWriter {
public:
    ProgramWriter(const State& state, const RuleBook& book, std::uint32_t root)
        : state_{state},
          book_{book},
          root_{root},
          group_{book.groups[book.rules[root].group]},
          last_table_{static_cast<std::uint32_t>(group_.size())} {}

    Program write(Given offered) && {
        program_.key_columns.resize(group_.size() + 1);
        const bool first = (offered == Given::first || offered == Given::both) && book_.rules[root_].binary;
        const bool second = offered == Given::second || offered == Given::both;
        if (first && second && !book_.rules[root_].recursive && can_take(root_, 0) && can_take(root_, 1)) {
            program_.given = Given::both;
            write_in_full([](const Rule& /*rule*/, const Clause& clause) { return clause.head; });
        } else if (!(first && try_key(0)) && !(second && try_key(1))) {
            write_without_key();
        }
        return std::move(program_);
    }

private:
    /// By member of the group, the place of the key, once it is known.
    using KeyPlaces = std::vector<std::optional<std::size_t>>;

    // ---- Shapes ----

    [[nodiscard]] std::vector<const RuleUse*> recursive_uses(const Clause& clause) const {
        std::vector<const RuleUse*> uses;
        for (const RuleUse& use : clause.uses) {
            if (book_.rules[use.rule].group == book_.rules[root_].group) uses.push_back(&use);
        }
        return uses;
    }

    // Whether each row of the body has an answer of this use, whose arguments are different variables.
    [[nodiscard]] bool is_plain(const Clause& clause, const RuleUse& use) const {
        const auto [first, second] = places_of(*use.term);
        const auto is_sure = [&](Variable variable) {
            return variable != no_variable && clause.binds_plainly(variable);
        };
        return !use.context.alternative && first != second && is_sure(second) &&
               (is_sure(first) || !book_.rules[use.rule].binary);
    }

    // Whether each body of the rule can start from a value in that place.
    [[nodiscard]] bool can_take(std::uint32_t rule, std::size_t place) const {
        return std::ranges::all_of(book_.rules[rule].clauses, [&](const Clause& clause) {
            return clause.head[place] != no_variable && clause.binds_plainly(clause.head[place]);
        });
    }

    // Follows the key from the root through each recursive use. `place_in` says where a use has it, given the head's.
    template <class PlaceIn>
    [[nodiscard]] std::optional<KeyPlaces> follow_key(std::size_t root_place, PlaceIn place_in) const {
        KeyPlaces places(group_.size());
        places[book_.rules[root_].member] = root_place;
        for (std::vector<std::uint32_t> open{root_}; !open.empty();) {
            const std::uint32_t rule = open.back();
            open.pop_back();
            const std::size_t place = *places[book_.rules[rule].member];
            if (!can_take(rule, place)) return {};
            for (const Clause& clause : book_.rules[rule].clauses) {
                for (const RuleUse* use : recursive_uses(clause)) {
                    const std::optional<std::size_t> next = place_in(clause, *use, place);
                    std::optional<std::size_t>& known = places[book_.rules[use->rule].member];
                    if (!next || (known && known != next)) return {};
                    if (!std::exchange(known, next)) open.push_back(use->rule);
                }
            }
        }
        return places;
    }

    static std::optional<std::size_t> place_of(Variable variable, const RuleUse& use) {
        const Places arguments = places_of(*use.term);
        if (arguments[0] == variable) return 0;
        if (arguments[1] == variable) return 1;
        return {};
    }

    [[nodiscard]] std::optional<KeyPlaces> as_carried(std::size_t root_place) const {
        return follow_key(root_place, [](const Clause& clause, const RuleUse& use, std::size_t place) {
            return place_of(clause.head[place], use);
        });
    }

    // Each body has one recursive use at most, which is all that mentions the head's other variable. The rest of the
    // body binds that use's other argument.
    [[nodiscard]] std::optional<KeyPlaces> as_walk(std::size_t root_place) const {
        const auto place_in = [&](const Clause& clause, const RuleUse& use,
                                  std::size_t place) -> std::optional<std::size_t> {
            const Variable sought = clause.head[1 - place];
            if (sought == no_variable || sought == clause.head[place] || !book_.rules[use.rule].binary) return {};
            if (sought == this_variable) return {};  // it is also tested for `Prefab`
            const std::optional<std::size_t> found = place_of(sought, use);
            if (!found || recursive_uses(clause).size() != 1 || !is_plain(clause, use)) return {};
            const Variable next = places_of(*use.term)[1 - *found];
            const bool is_bound = next == clause.head[place] || is_bound_by_other_term(clause, next, use);
            if (!is_bound || mention_count(state_, clause, sought) != 1) return {};
            return 1 - *found;
        };
        return follow_key(root_place, place_in);
    }

    [[nodiscard]] bool is_bound_by_other_term(const Clause& clause, Variable variable, const RuleUse& use) const {
        return std::ranges::any_of(clause.body.tree.terms, [&](const Term& term) {
            if (&term == use.term || term.op != Operator::required || !term.children.empty()) return false;
            const std::vector<Mention> mentions = mentions_of(state_, term);
            const auto is_sure = [&](const Mention& mention) { return clause.binds_plainly(mention.variable); };
            return std::ranges::count(mentions, variable, &Mention::variable) != 0 &&
                   std::ranges::all_of(mentions, is_sure);
        });
    }

    // Whether the only recursion is `let R($a, $c) = R($a, $b), R($b, $c);`.
    [[nodiscard]] bool is_closure() const {
        const Rule& rule = book_.rules[root_];
        const auto fits = [&](const Clause& clause) {
            const std::vector<const RuleUse*> uses = recursive_uses(clause);
            if (uses.empty()) return true;
            if (clause.terms != 2 || uses.size() != 2 || !is_plain(clause, *uses[0]) || !is_plain(clause, *uses[1]))
                return false;
            Places left = places_of(*uses[0]->term);
            Places right = places_of(*uses[1]->term);
            if (left[0] != clause.head[0]) std::swap(left, right);
            const bool has_subject = std::ranges::count(left, this_variable) != 0 || right[1] == this_variable;
            return !has_subject && left[1] == right[0] && left[0] != right[1] &&
                   Places{left[0], right[1]} == clause.head;
        };
        return rule.recursive && rule.binary && group_.size() == 1 && std::ranges::all_of(rule.clauses, fits);
    }

    // ---- Programs ----

    bool try_key(std::size_t place) {
        if (const std::optional<KeyPlaces> carried = as_carried(place)) {
            group_by(*carried);
            write_in_full([&](const Rule& rule, const Clause& clause) {
                return Places{no_variable, clause.head[*(*carried)[rule.member]]};
            });
        } else if (const std::optional<KeyPlaces> walk = as_walk(place)) {
            write_walk(*walk);
        } else if (is_closure() && can_take(root_, place)) {
            write_closure(place, true);
        } else {
            return false;
        }
        program_.given = place == 0 ? Given::first : Given::second;
        return true;
    }

    void write_without_key() {
        if (is_closure() && can_take(root_, 0)) return write_closure(0, false);
        // New rows come grouped by an argument that is carried, so the search for repeats then stays in the cache.
        if (const std::optional<KeyPlaces> carried = as_carried(0) ? std::nullopt : as_carried(1)) group_by(*carried);
        write_in_full([](const Rule& /*rule*/, const Clause& /*clause*/) { return Places{no_variable, no_variable}; });
    }

    // The one variable of a rule that has no other is not worth a group for each value.
    void group_by(const KeyPlaces& places) {
        for (const std::uint32_t number : group_) {
            const Rule& rule = book_.rules[number];
            program_.key_columns[rule.member] = rule.binary ? places[rule.member].value_or(0) : 0;
        }
    }

    // Each body runs on the new answers of each of its recursive uses. One that may hold without any runs on the keys.
    template <class KeySeeds>
    void write_in_full(KeySeeds key_seeds) {
        for (const std::uint32_t number : group_) {
            const Rule& rule = book_.rules[number];
            for (const Clause& clause : rule.clauses) {
                bool waits = false;
                for (const RuleUse* use : recursive_uses(clause)) {
                    const bool plain = is_plain(clause, *use);
                    waits |= plain;
                    add({number, &clause, book_.rules[use->rule].member, seeds_of(clause, *use),
                         plain ? use->term : nullptr, rule.member, clause.head});
                }
                if (!waits)
                    add({number, &clause, last_table_, key_seeds(rule, clause), nullptr, rule.member, clause.head});
            }
        }
    }

    // A variable that may be unset cannot be compared with a new answer's column.
    static Places seeds_of(const Clause& clause, const RuleUse& use) {
        Places seeds = places_of(*use.term);
        for (Variable& seed : seeds) {
            if (seed != no_variable && clause.certainty[seed] < Certainty::by_choice) seed = no_variable;
        }
        return seeds;
    }

    void write_walk(const KeyPlaces& places) {
        program_.walks = true;
        const std::size_t root_place = *places[book_.rules[root_].member];
        program_.key_columns[last_table_] = root_place;
        for (const std::uint32_t number : group_) {
            const Rule& rule = book_.rules[number];
            const std::size_t place = *places[rule.member];
            for (const Clause& clause : rule.clauses) {
                Derivation step{number, &clause, rule.member, {passed_key, clause.head[place]}};
                const std::vector<const RuleUse*> uses = recursive_uses(clause);
                if (uses.empty()) {
                    step.into = last_table_;
                    step.outputs = with_place(root_place, passed_key, clause.head[1 - place]);
                } else {
                    step.met = uses[0]->term;
                    step.into = book_.rules[uses[0]->rule].member;
                    step.outputs = {passed_key, places_of(*step.met)[*places[step.into]]};
                }
                add(step);
            }
        }
    }

    // Each answer is lengthened, at the end away from `place`, by one of the `let`s that do not recur.
    void write_closure(std::size_t place, bool has_key) {
        program_.key_columns[0] = place;
        for (const Clause& clause : book_.rules[root_].clauses) {
            if (!recursive_uses(clause).empty()) continue;
            const Places key{no_variable, has_key ? clause.head[place] : no_variable};
            add({root_, &clause, last_table_, key, nullptr, 0, clause.head});
            add({root_, &clause, 0, with_place(place, passed_key, clause.head[place]), nullptr, 0,
                 with_place(place, passed_key, clause.head[1 - place])});
        }
    }

    void add(const Derivation& derivation) { program_.derivations.push_back(derivation); }

    const State& state_;
    const RuleBook& book_;
    std::uint32_t root_;
    const std::vector<std::uint32_t>& group_;
    std::uint32_t last_table_;
    Program program_;
};

}  // namespace

Program program_for(const State& state, const RuleBook& book, std::uint32_t rule, Given offered) {
    return ProgramWriter{state, book, rule}.write(offered);
}

}  // namespace kith::detail::engine
