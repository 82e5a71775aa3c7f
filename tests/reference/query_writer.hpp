// Random queries about a scenario's world.
#pragma once

#include "reference/answers.hpp"
#include "reference/scenario.hpp"

namespace reference {

/// Writes queries whose meaning does not depend on the order of their plain terms.
class QueryWriter {
public:
    explicit QueryWriter(Scenario& scenario) : model_{scenario.model}, editor_{scenario.editor} {}

    /// One to three plain terms, and up to two of other kinds.
    std::vector<Term> write();
    /// A term that is not plain, about the variables of those written so far, or `$this`.
    Term condition();

private:
    Word bound() { return editor_.pick(bound_); }
    Word source() { return editor_.one_in(10) ? Word{editor_.entity()} : bound(); }
    Id common_id();
    Pattern pattern(const Word& source, bool binds);

    const Model& model_;
    Editor& editor_;
    std::vector<const char*> bound_{"this"};
};

/// Whether a term names an entity that has been destroyed.
bool mentions_the_dead(const Model& model, const std::vector<Term>& terms);

}  // namespace reference
