// Edits by query: `Ship, Health.value < 20 |> set Health.value = Health.max |> add Repaired`.
#pragma once

#include <cstddef>
#include <string_view>
#include <utility>

#include "kith/query/query_base.hpp"

namespace kith {

class RuleSet;

/// A query that ends in `set`, `add`, `remove` or `delete`. Until `apply` is called it is a query like any other, whose
/// rows are those that the edits would take. So it can be counted, explained, bound and given parameters.
class EditQuery : public QueryBase {
public:
    /// The edit of a text, or what is wrong with it.
    static Result<EditQuery> make(World& world, std::string_view text, const QueryLimits& limits = {});
    /// The same with a set of rules.
    static Result<EditQuery> make(const RuleSet& rules, std::string_view text, const QueryLimits& limits = {});

    /// Works out all rows and values, then applies each edit in turn to all the rows, and returns their number. It is
    /// one `Transaction`: after an error the world is as it was.
    Result<std::size_t> apply(const Budget& budget = {}) const;

private:
    friend class QueryBuilder;

    static Result<EditQuery> make(World& world, Result<detail::syntax::Tree> tree, std::string_view text,
                                  const QueryLimits& limits);
    explicit EditQuery(detail::engine::QueryState* state) : QueryBase{state} {}
};

/// Makes an edit and applies it once.
Result<std::size_t> edit(World& world, std::string_view text, const Budget& budget = {});

}  // namespace kith
