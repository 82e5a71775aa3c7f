// A naive query evaluator over the model: it reads terms left to right, and tries every entity for each variable.
#pragma once

#include "kith/query/query_base.hpp"
#include "reference/model.hpp"

namespace reference {

/// One place in a term: an entity (`Any` is `*`), or a variable (`_` is the word `_`), or nothing.
struct Word {
    Word() = default;
    Word(Entity fixed) : entity{fixed} {}
    Word(const char* name) : variable{name} {}

    Entity entity;
    std::string variable;
};

/// An id to find on a source.
struct Pattern {
    Word first;
    Word second;
    Word source = "this";
    /// `self` on the source.
    bool self = false;
    /// The relation of `up`, or null.
    Entity up;
};

struct Term {
    /// `either` joins its patterns with `||`. `none_of` is `!`, around a scope if there are several.
    /// `same` and `different` compare a pattern's source with its `second`; `below` its value's number with `number`.
    enum Kind { plain, optional, either, none_of, same, different, below };

    Kind kind = plain;
    std::vector<Pattern> patterns;
    int number = 0;
};

/// One row: its variables, and the id and source of each field in no particular order.
struct Answer {
    std::map<std::string, Entity> variables;
    std::multiset<std::pair<Id, Entity>> fields;

    friend bool operator<(const Answer& a, const Answer& b) {
        return std::tie(a.variables, a.fields) < std::tie(b.variables, b.fields);
    }
    friend bool operator==(const Answer&, const Answer&) = default;
};

/// The rows, or nothing where the rules allow several answers: when `up` finds holders on different branches, say.
std::optional<std::set<Answer>> evaluate(const Model& model, const std::vector<Term>& terms);

/// A row of a real query.
Answer answer_of(const kith::QueryBase& query, kith::Row row);

/// The terms in the query language.
std::string text(const kith::World& world, const std::vector<Term>& terms);
std::string text(const Answer& answer);

}  // namespace reference
