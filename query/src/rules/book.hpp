// The rules of a query, resolved and checked.
//
// A rule is answered in one of two ways. One with a single `let` and no recursion is lowered in the place of each use,
// so that the planner orders its terms among the query's own (`lower_rules.cpp`). Any other is solved: a `Program` says
// how its answers follow from each other, and the `RuleSolver` runs that for the arguments that a step has bound.
#pragma once

#include <array>
#include <deque>
#include <string>
#include <vector>

#include "resolve/terms.hpp"

namespace kith::detail::engine {

inline constexpr Variable no_variable = UINT32_MAX;

/// The variables in the two places of a rule. A rule of one variable has it in the second, and nothing in the first, so
/// that its answers are all pairs from nothing.
using Places = std::array<Variable, 2>;

/// In which rows the terms of a body bind a variable.
enum class Certainty : std::uint8_t {
    never,
    sometimes,
    by_choice,  ///< In all rows, by a `||`. That must be the one to bind it, so no value can be given to it first.
    plainly,
};

/// A term that names a rule.
struct RuleUse {
    const Term* term = nullptr;
    std::uint32_t rule = 0;
    Context context;
    /// How many scopes it lies in.
    std::size_t depth = 0;
    /// The `||` chains in which a later alternative is tried only if this term fails.
    std::vector<const Term*> chains_before_end;
};

/// One `let`.
struct Clause {
    Resolved body;
    Places head{no_variable, no_variable};
    /// By variable.
    std::vector<Certainty> certainty;
    std::vector<RuleUse> uses;
    /// Whether it comes from a set of rules, and not from the query's text.
    bool shared = false;
    std::size_t terms = 0;
    std::size_t deepest_scope = 0;

    /// The variable that a use's source stands for.
    [[nodiscard]] Variable source() const { return head[head[0] == no_variable ? 1 : 0]; }
    [[nodiscard]] bool binds_plainly(Variable variable) const { return certainty[variable] == Certainty::plainly; }
};

struct Rule {
    /// As a query spells it.
    std::string name;
    bool binary = false;
    std::deque<Clause> clauses;
    /// Rules that use each other are in one group. `member` is its place there.
    std::uint32_t group = 0;
    std::uint32_t member = 0;
    bool recursive = false;
    /// Whether a use without hops is lowered as the rule's terms.
    bool inlined = false;
    /// Whether the query's terms lead to it.
    bool used = false;
};

/// It points into itself, so it stays where it is made.
struct RuleBook {
    RuleBook() = default;
    RuleBook(const RuleBook&) = delete;
    RuleBook& operator=(const RuleBook&) = delete;
    ~RuleBook() = default;

    std::deque<Rule> rules;
    /// The numbers of each group's rules. A group uses none that comes after it.
    std::vector<std::vector<std::uint32_t>> groups;
    /// Which of `Prefab` and `Disabled` the query or a rule that it uses names, so that `$this` may have them.
    std::vector<Index> named_tags;
    /// Whether a rule in use has `changed|` or `added|`.
    bool filters_changes = false;
};

/// The arguments of a use that are variables without a lookup or `up`; `no_variable` for the others.
Places places_of(const Term& use);
/// How many times the body mentions a variable.
std::size_t mention_count(const State& state, const Clause& clause, Variable variable);

class Facts;
/// A guess at the number of a rule's answers, for the planner.
double estimated_answers(Facts& facts, const RuleBook& book, std::uint32_t wanted);

/// Calls `visit(clause)` for each `let` of the rules that the query uses.
template <class Visit>
void each_used_clause(const Resolved& query, Visit visit) {
    if (!query.rules) return;
    for (const Rule& rule : query.rules->rules) {
        if (!rule.used) continue;
        for (const Clause& clause : rule.clauses) visit(clause);
    }
}

/// An error at a word of a `let`. One from a set of rules has no place in the query's text, so it names the rule.
Error error_in(const Rule& rule, const Clause& clause, Error error);

/// Fills in `certainty`, and refuses a head that the body does not bind in every row.
Result<> check_bindings(const State& state, const syntax::Let& let, Clause& clause);
/// Fills in the groups, and refuses recursion in which one more answer could take another away.
Result<> check_recursion(const State& state, RuleBook& book, std::string_view text);

/// Checks the `let`s of a tree that has no terms.
Result<> check_rules(State& state, syntax::Tree tree, std::string_view text, const QueryLimits& limits);

}  // namespace kith::detail::engine
