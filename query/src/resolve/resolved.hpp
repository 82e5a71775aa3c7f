// A query whose names have been looked up and whose terms have been checked.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "kith/query/detail/access.hpp"
#include "kith/query/detail/block.hpp"
#include "kith/query/detail/syntax.hpp"
#include "kith/relations/detail/state.hpp"

namespace kith::detail::engine {

using syntax::Hops;
using syntax::Operator;
using syntax::Pattern;
using syntax::Prefix;
using syntax::Ref;
using syntax::Stage;
using syntax::Term;

/// The number of a variable.
using Variable = std::uint32_t;
inline constexpr Variable this_variable = 0;

struct RuleBook;

/// In its tree, every path has become an entity, less those that name a constant or `result`. It says nothing that
/// depends on traits, subtypes or counts, which may change: those are for the plan.
struct Resolved {
    syntax::Tree tree;
    /// What the offsets in the tree refer to.
    std::string text;
    std::vector<TypedField> typed;
    /// By number.
    std::vector<std::string> variables;
    /// Those that rows show.
    std::vector<Variable> shown;
    std::vector<std::string> shown_names;
    /// By variable, whether a term outside any `!` binds it.
    std::vector<bool> outer;
    /// Null if it has no `let`. The body of each rule is a `Resolved` too, in which this is null.
    std::shared_ptr<const RuleBook> rules;

    [[nodiscard]] bool aggregates() const;
    /// Whether rows show the variable, before any aggregate.
    [[nodiscard]] bool is_visible(Variable variable) const { return outer[variable] && variables[variable][0] != '_'; }
    /// The number of a variable, or the count of variables.
    [[nodiscard]] Variable find(std::string_view name) const;
    /// The error for a name that is not among the `shown_names`.
    [[nodiscard]] Error no_such_variable(std::string_view name) const;
    /// Whether the term gives its value to a typed field that has data.
    [[nodiscard]] bool feeds_data(const Term& term) const { return term.typed >= 0 && !typed[term.typed].tag; }
    [[nodiscard]] bool writes(const Term& term) const { return term.typed >= 0 && typed[term.typed].writes; }
};

Result<Resolved> resolve(State& state, syntax::Tree tree, std::string_view text, std::span<const TypedField> typed,
                         const QueryLimits& limits);

/// Resolves the terms and stages of a query, or the body of a rule, once its uses of rules are marked.
Result<> resolve_body(State& state, Resolved& query, const QueryLimits& limits);
/// Resolves the query's rules and then its body.
Result<> resolve_with_rules(State& state, Resolved& query, const QueryLimits& limits);

std::vector<QueryWarning> warnings_of(const State& state, const Resolved& query);
QueryAccess access_of(const State& state, const Resolved& query);

/// The path of an entity for printing, even if it has died.
std::string printed_path(const State& state, Entity entity);

}  // namespace kith::detail::engine
