// How the answers of a group of rules follow from each other, for the arguments that are given.
//
// A program has tables of pairs, and derivations. Each derivation runs the body of a `let` on the rows of one table
// that it has not yet seen, and adds what it finds to another. That is semi-naive evaluation: it ends when no table
// grows.
//
//     let Sails($a, $b) = Open($a, $b);
//     let Sails($a, $c) = Sails($a, $b), Open($b, $c);
//
// The first argument is *carried*: the recursive use has the head's. So with it given, only its own answers are found:
//
//     Keys(a)        Open(a, b)   ->  Sails(a, b)
//     Sails(a, b)    Open(b, c)   ->  Sails(a, c)
//
// The second is not. But each step leaves `$a` alone, so the program can *walk*: it gathers each `b` whose answers are
// also the key's, starting from the key itself, and only then looks for `$a`:
//
//     Walk(key, c)   Open(b, c)   ->  Walk(key, b)
//     Walk(key, b)   Open(a, b)   ->  Sails(a, key)
//
// A rule that joins two of its own answers end to end is the closure of its other `let`s, and is run as that. With any
// other shape of recursion nothing is given, and all answers are found.
#pragma once

#include <vector>

#include "rules/book.hpp"

namespace kith::detail::engine {

/// The arguments of a rule whose values are known before it is solved.
enum class Given : std::uint8_t { none, first, second, both };

/// In `Places`, a column that goes from the new row to the derived one without passing through the body.
inline constexpr Variable passed_key = no_variable - 1;

struct Derivation {
    std::uint32_t rule = 0;
    const Clause* clause = nullptr;
    /// The table whose new rows it takes, and the variables that their columns bind.
    std::uint32_t from = 0;
    Places seeds{no_variable, no_variable};
    /// The use of a rule that those rows meet, so that the body need not. It may be null.
    const Term* met = nullptr;
    /// The table that it adds to, and the variables for its columns.
    std::uint32_t into = 0;
    Places outputs{no_variable, no_variable};
};

/// It has a table for each rule of the group, by `Rule::member`, and one more.
struct Program {
    /// It may be less than what was offered.
    Given given = Given::none;
    /// If so, the rules' tables hold the walks, and the last one holds the answers. If not, the last holds the keys.
    bool walks = false;
    /// By table, the column whose values have their rows together.
    std::vector<std::size_t> key_columns;
    std::vector<Derivation> derivations;
};

/// The program that finds the answers of a rule. If it is given nothing, it finds those of the whole group.
Program program_for(const State& state, const RuleBook& book, std::uint32_t rule, Given offered);

}  // namespace kith::detail::engine
