// Random rules over relations that are plain sets, and a naive evaluator: it tries each rule until none adds an answer.
#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "reference/editor.hpp"

namespace reference {

using Tuple = std::vector<kith::Entity>;
using Tuples = std::set<Tuple>;
/// By the one-letter name of a relation or a rule.
using Database = std::map<char, Tuples>;

/// `A(a, c) = B(a, b), !P(b, c)` is `{"Aac", "Bab", "!Pbc"}`: a head and its terms, with a letter for each variable.
using Formula = std::vector<std::string>;

/// `A` and `B` of two variables and `U` of one, which use each other and the relations `P` and `Q`.
std::vector<Formula> random_rules(Editor& dice);
/// A head whose terms use those rules, with their arguments bound in some way.
Formula random_question(Editor& dice);

/// The values of the head's variables.
Tuples answers_of(const Database& database, const Formula& formula);
/// Adds the answers of the rules. Only `P` and `Q` may be negated.
void saturate(Database& database, const std::vector<Formula>& rules);

/// The terms in the query language. The variables that are not in the head are hidden.
std::string terms_text(const Formula& formula);
/// The `let`s.
std::string rules_text(const std::vector<Formula>& rules);

/// The pairs whose shortest chain, of one pair or more, has from `least` to `most` of them.
Tuples within_hops(const Tuples& pairs, std::size_t least, std::size_t most);

}  // namespace reference
