// A query whose names have been looked up and whose terms have been checked.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "kith/query/detail/access.hpp"
#include "kith/query/detail/block.hpp"
#include "kith/query/detail/syntax.hpp"
#include "kith/relations/detail/state.hpp"

namespace kith::detail::engine {

using syntax::Expression;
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

struct Parameters;
struct RuleBook;

/// The entities that `bind_each` has given a variable. Each is there once.
struct ListedEntities {
    std::optional<Variable> variable;
    std::vector<Entity> entities;
};

/// In its tree, every path has become an entity, less the constants and keywords. It says nothing that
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

    /// Null if it has none. Their values are the one part of a resolved query that changes.
    std::shared_ptr<Parameters> parameters;
    ListedEntities listed;
    /// The names of the columns that its last stage leaves.
    std::vector<std::string> columns;
    /// The one of those that `result` names.
    std::optional<std::uint32_t> result_column;
    /// In a watch's copy of a query, the variables that come with the rows that `Runner::run_for` starts from.
    std::vector<Variable> given;
    bool is_result_a_number = false;
    /// The fields that `compared_fields` lists.
    std::vector<Pattern> compared;

    /// Whether its stages, if any, do no more than end the rows early.
    [[nodiscard]] bool only_limits() const;
    /// Whether rows show the variable, before any aggregate.
    [[nodiscard]] bool is_visible(Variable variable) const { return outer[variable] && variables[variable][0] != '_'; }
    /// The number of a variable, or the count of variables.
    [[nodiscard]] Variable find(std::string_view name) const;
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

void list_compared_fields(Resolved& query);
std::vector<QueryWarning> warnings_of(const State& state, const Resolved& query);
QueryAccess access_of(const State& state, const Resolved& query);

/// The error for a variable, a column or the like that is not among those that a query has.
Error no_such(std::string_view what, std::string_view name, std::span<const std::string> known);

/// The path of an entity for printing, even if it has died.
std::string printed_path(const State& state, Entity entity);

}  // namespace kith::detail::engine
