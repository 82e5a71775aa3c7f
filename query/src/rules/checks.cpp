// Refuses the rules that would have no clear meaning.
#include <algorithm>
#include <numeric>

#include "rules/book.hpp"

namespace kith::detail::engine {
namespace {

/// Reads a body from left to right, as lowering does, to find the rows in which each variable is bound.
class CertaintyFinder {
public:
    using Certainties = std::vector<Certainty>;

    explicit CertaintyFinder(const State& state) : state_{state} {}

    void read(const Term& term, Certainties& known) const {
        if (term.kind == Term::Kind::scope && term.op == Operator::required) {
            for (const Term& child : term.children) read(child, known);
            return;
        }
        const std::vector<Mention> mentions = mentions_of(state_, term);
        // A term that mentions an unset variable is skipped, so what it binds is no surer than what it reads.
        Certainty inputs = Certainty::plainly;
        for (const Mention& mention : mentions) {
            if (known[mention.variable] != Certainty::never) inputs = std::min(inputs, known[mention.variable]);
        }
        Certainties found(known.size());
        if (term.kind == Term::Kind::either) found = in_every_alternative(term, known);
        for (const Mention& mention : mentions) {
            found[mention.variable] = std::max(found[mention.variable], certainty_of(term, mention));
        }
        for (Variable variable = 0; variable < known.size(); ++variable) {
            if (known[variable] == Certainty::never) known[variable] = std::min(found[variable], inputs);
        }
    }

private:
    [[nodiscard]] Certainties in_every_alternative(const Term& chain, const Certainties& before) const {
        Certainties found(before.size(), Certainty::by_choice);
        for (const Term& alternative : chain.children) {
            Certainties after = before;
            read(alternative, after);
            for (Variable variable = 0; variable < after.size(); ++variable)
                found[variable] = std::min(found[variable], after[variable]);
        }
        return found;
    }

    // The source of a `?` or a `||` is bound outside it.
    [[nodiscard]] Certainty certainty_of(const Term& term, const Mention& mention) const {
        if (mention.source && mention.variable == this_variable) return Certainty::plainly;
        if (mention.negated) return Certainty::never;
        if (term.kind == Term::Kind::scope) return Certainty::sometimes;
        if (term.kind != Term::Kind::either)
            return term.op == Operator::required || mention.source ? Certainty::plainly : Certainty::sometimes;
        const auto mentions_it = [&](const Term& alternative) {
            return std::ranges::count(mentions_of(state_, alternative), mention.variable, &Mention::variable) != 0;
        };
        return mention.source && std::ranges::all_of(term.children, mentions_it) ? Certainty::plainly
                                                                                 : Certainty::sometimes;
    }

    const State& state_;
};

// By rule, whether a chain of one use or more leads to it from `start`.
std::vector<bool> rules_used_by(const RuleBook& book, std::uint32_t start) {
    std::vector<bool> reached(book.rules.size());
    std::vector<std::uint32_t> open{start};
    while (!open.empty()) {
        const Rule& rule = book.rules[open.back()];
        open.pop_back();
        for (const Clause& clause : rule.clauses) {
            for (const RuleUse& use : clause.uses) {
                if (!reached[use.rule]) open.push_back(use.rule);
                reached[use.rule] = true;
            }
        }
    }
    return reached;
}

// A rule reaches more rules, counting itself, than any that it uses outside its group. So that count orders the groups.
void find_groups(RuleBook& book) {
    std::vector<std::vector<bool>> reaches;
    std::vector<std::ptrdiff_t> counts;
    for (std::uint32_t rule = 0; rule < book.rules.size(); ++rule) {
        std::vector<bool>& reached = reaches.emplace_back(rules_used_by(book, rule));
        book.rules[rule].recursive = reached[rule];
        reached[rule] = true;
        counts.push_back(std::count(reached.begin(), reached.end(), true));
    }
    std::vector<std::uint32_t> order(book.rules.size());
    std::iota(order.begin(), order.end(), 0U);
    std::ranges::stable_sort(order, {}, [&](std::uint32_t rule) { return counts[rule]; });
    for (const std::uint32_t rule : order) {
        auto group = std::ranges::find_if(book.groups, [&](const std::vector<std::uint32_t>& members) {
            return reaches[rule][members[0]] && reaches[members[0]][rule];
        });
        if (group == book.groups.end()) group = book.groups.emplace(group);
        book.rules[rule].group = static_cast<std::uint32_t>(group - book.groups.begin());
        book.rules[rule].member = static_cast<std::uint32_t>(group->size());
        group->push_back(rule);
    }
}

// Whether it matters to the rest of the rule which alternative a chain takes.
bool gives_a_variable(const State& state, const Clause& clause, const Term& chain) {
    const std::vector<Mention> inside = mentions_of(state, chain);
    return std::ranges::any_of(inside, [&](const Mention& mention) {
        const Variable variable = mention.variable;
        if (clause.binds_plainly(variable)) return false;
        const auto here = static_cast<std::size_t>(std::ranges::count(inside, variable, &Mention::variable));
        return std::ranges::count(clause.head, variable) != 0 || mention_count(state, clause, variable) > here;
    });
}

// Null if more answers of the rule that is used can only add rows.
const char* obstacle_to_recursion(const State& state, const Clause& clause, const RuleUse& use) {
    if (use.context.negated) return "'!'";
    if (use.context.optional) return "'?'";
    if (use.term->left.hops) return "hops";
    for (const Term* chain : use.chains_before_end) {
        if (gives_a_variable(state, clause, *chain))
            return "a '||' that binds variables; for a union, write a 'let' for each alternative";
    }
    return nullptr;
}

}  // namespace

Places places_of(const Term& use) {
    const auto variable = [](const Ref& ref) {
        return is_variable(ref) && !is_lookup(ref) ? ref.variable : no_variable;
    };
    if (use.left.up) return {no_variable, no_variable};
    const Variable source = use.left.source ? variable(use.left.source) : this_variable;
    return use.left.second ? Places{source, variable(use.left.second)} : Places{no_variable, source};
}

std::size_t mention_count(const State& state, const Clause& clause, Variable variable) {
    std::ptrdiff_t count = 0;
    for (const Term& term : clause.body.tree.terms)
        count += std::ranges::count(mentions_of(state, term), variable, &Mention::variable);
    return static_cast<std::size_t>(count);
}

Error error_in(const Rule& rule, const Clause& clause, Error error) {
    if (!clause.shared) return error;
    return {error.code, "in the rule " + rule.name + ": " + error.message};
}

Result<> check_bindings(const State& state, const syntax::Let& let, Clause& clause) {
    const Resolved& body = clause.body;
    clause.certainty.resize(body.variables.size());
    for (const Term& term : body.tree.terms) CertaintyFinder{state}.read(term, clause.certainty);

    const Ref subject{.kind = Ref::Kind::variable, .offset = let.name.offset, .text = "this"};
    const std::span<const Ref> head = let.head.empty() ? std::span{&subject, 1} : std::span{let.head};
    for (std::size_t i = 0; i < head.size(); ++i) {
        const Variable variable = body.find(head[i].text);
        const Certainty certainty = variable < body.variables.size() ? clause.certainty[variable] : Certainty::never;
        if (certainty < Certainty::by_choice) {
            const char* cause = certainty == Certainty::never ? " of the head is bound by no term outside a '!'"
                                                              : " of the head may be left unset by a '?' or a '||'";
            return syntax::error_at(body.text, head[i].offset, ErrorCode::invalid, '$' + head[i].text + cause);
        }
        clause.head[head.size() == 1 ? 1 : i] = variable;
    }
    return {};
}

Result<> check_recursion(const State& state, RuleBook& book, std::string_view text) {
    find_groups(book);
    for (const Rule& rule : book.rules) {
        for (const Clause& clause : rule.clauses) {
            for (const RuleUse& use : clause.uses) {
                const bool recurs = book.rules[use.rule].group == rule.group;
                const char* obstacle = recurs ? obstacle_to_recursion(state, clause, use) : nullptr;
                if (!obstacle) continue;
                return error_in(rule, clause,
                                syntax::error_at(text, use.term->offset, ErrorCode::invalid,
                                                 "the rule " + rule.name + " cannot use itself through " + obstacle));
            }
        }
    }
    return {};
}

}  // namespace kith::detail::engine
