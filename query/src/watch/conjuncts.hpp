// The terms of one scope as a watch sees them: which must hold in every row, and how each finds its id.
#pragma once

#include <span>
#include <vector>

#include "resolve/terms.hpp"
#include "resolve/values.hpp"

namespace kith::detail::engine::watching {

enum class Sureness : std::uint8_t { unmentioned, certain, maybe_unset };

/// One term of a scope, with required braces taken apart.
struct Conjunct {
    /// Whether every row of the scope matches it, as it is.
    [[nodiscard]] bool is_firm() const { return always_holds() && term->kind != Term::Kind::either; }
    [[nodiscard]] bool always_holds() const { return op == Operator::required && unset_inputs.empty(); }

    const Term* term;
    Operator op;
    std::vector<Mention> mentions;
    /// Its variables that an earlier term may have left unset. It is skipped if one is.
    std::vector<Variable> unset_inputs;
    /// The variables that it alone can set, and that are unset where it does not match.
    std::vector<Variable> optional_outputs;
};

/// Reads terms from left to right, and updates `variables`. In doubt it takes a variable to be `maybe_unset`, which
/// costs a watch time and never a row.
std::vector<Conjunct> conjuncts_of(const State& state, std::span<const Term> terms, std::vector<Sureness>& variables);
/// The same for the inside of one term, without its own `!` or `?`.
std::vector<Conjunct> conjuncts_inside(const State& state, const Term& term, std::vector<Sureness>& variables);

/// Where a pattern may find its id.
struct Search {
    /// Whether it matches just what its source owns of this very id.
    [[nodiscard]] bool is_direct() const { return id != 0 && !climbs() && !transitive && !reflexive && !has_subtypes; }
    [[nodiscard]] bool climbs() const { return via != 0 || inherits; }

    /// 0 unless it names a live entity, and asks for it.
    Index id = 0;
    bool is_pair = false;
    /// The relation of `up`, or 0.
    Index via = 0;
    bool inherits = false;
    bool transitive = false;
    bool reflexive = false;
    bool has_subtypes = false;
};

Search search_of(const State& state, const Resolved& query, const Term& term, const Pattern& pattern);

/// Whether a pattern of this term reads a value: it is a field of a comparison, or stands as a relation.
inline bool reads_value(const Term& term, const Pattern& pattern) {
    return term.kind == Term::Kind::comparison || is_member(pattern.first);
}
/// Nothing if the component has died, or no longer has the field.
std::optional<Place> place_of(const State& state, const Pattern& field);

/// The variable that a word is, without a lookup.
std::optional<Variable> plain_variable(const Ref& ref);
/// The variable that is a pattern's source, written or not.
std::optional<Variable> source_variable(const State& state, const Term& term, const Pattern& pattern);

/// A term such as `Orders.target == $enemy`, in which the entity in a source's own field is a variable.
struct FieldLink {
    Index component;
    std::size_t offset;
    Variable holder;
    Variable referred;
};
std::optional<FieldLink> field_link_of(const State& state, const Resolved& query, const Term& term);

/// The variables by which a watch can cut its rows into slices: binding one to an entity gives exactly the rows that
/// have that entity there, at a cost that follows those rows.
std::vector<Variable> anchors_of(const State& state, const Resolved& query, std::span<const Conjunct> terms,
                                 std::span<const Sureness> variables);

}  // namespace kith::detail::engine::watching
