// Everything about a query that does not depend on its C++ field types.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "kith/core/callback.hpp"
#include "kith/core/entity.hpp"
#include "kith/core/result.hpp"
#include "kith/query/detail/access.hpp"
#include "kith/query/detail/block.hpp"
#include "kith/query/options.hpp"
#include "kith/query/row.hpp"

namespace kith {

class QueryBuilder;

namespace detail::syntax {
struct Tree;
}

/// A compiled query, which always answers for the world as it is now. It must not be run after its world has ended.
///
/// A run locks the world against structural edits, and may start inside another. Different queries may run on different
/// threads at once; one query, even a const one, runs on one thread at a time.
class QueryBase {
public:
    QueryBase(QueryBase&& other) noexcept : state_{std::exchange(other.state_, nullptr)} {}
    QueryBase& operator=(QueryBase&& other) noexcept {
        std::swap(state_, other.state_);
        return *this;
    }
    ~QueryBase();

    /// The number of rows.
    [[nodiscard]] std::size_t count() const;
    /// The number of rows, or an error if the budget runs out.
    [[nodiscard]] Result<std::size_t> try_count(const Budget& budget) const;
    /// Whether there is no row. It stops at the first.
    [[nodiscard]] bool empty() const;
    /// The `$this` of the first row, or null.
    [[nodiscard]] Entity first() const;
    /// Whether the terms hold with this entity as `$this`. Stages play no part.
    [[nodiscard]] bool matches(Entity entity) const;
    /// Calls back for each row, whatever the query's field types, until the budget runs out.
    Result<> try_each_row(const Budget& budget, FunctionRef<void(Row)> visit) const;

    /// Fixes a variable, named without its `$`, for later runs. A null or dead entity matches nothing.
    void bind(std::string_view variable, Entity entity);
    /// As `bind`, with an error for a name that the query does not have.
    Result<> try_bind(std::string_view variable, Entity entity);
    /// Makes later runs answer as if the variable were bound to each of these in turn, less repeats and dead entities.
    /// It copies them. One variable at a time can have such a list.
    void bind_each(std::string_view variable, std::span<const Entity> entities);
    Result<> try_bind_each(std::string_view variable, std::span<const Entity> entities);
    /// Frees a variable that `bind` or `bind_each` has fixed.
    void unbind(std::string_view variable);
    /// Gives a parameter, named without its `@`, a value for later runs: a number, a bool, a string, an enum, an entity
    /// or null. A string may name a constant of an enum, or be the path of an entity. Nothing is compiled again.
    void set_parameter(std::string_view name, const QueryCell& value);
    /// As `set_parameter`, with an error for a name that the query does not have, or a value that does not fit.
    Result<> try_set_parameter(std::string_view name, const QueryCell& value);
    /// An error if a parameter has no value yet. A run would give the same error.
    [[nodiscard]] Result<> check_parameters() const;
    /// Orders later runs, stably, by a strict weak order on rows. It applies before any stage.
    void order_by(Callback<bool(Row, Row)> less);
    /// Brings together the rows whose `$this` has the same first target of the relation; see `Row::group`.
    void group_by(Entity relation);
    /// Keeps only the first rows of later runs, as a last `|> limit` would.
    void limit(std::size_t rows);

    /// Runs the query, and gives its plan with estimated and actual rows.
    [[nodiscard]] Explanation explain() const;
    /// As `explain`, or an error if the budget runs out.
    [[nodiscard]] Result<Explanation> try_explain(const Budget& budget) const;
    /// The query as text, which parses to the same meaning.
    [[nodiscard]] std::string text() const;
    /// What is legal but probably a mistake: a variable used once, a cross product, or a field that no term finds.
    [[nodiscard]] std::vector<QueryWarning> warnings() const;
    /// The variables that rows show, without their `$`, and `this` first if there is one.
    [[nodiscard]] const std::vector<std::string>& variables() const;
    /// The text of each term that `Row::field` reports on.
    [[nodiscard]] std::vector<std::string> field_names() const;
    /// The names of its parameters, without their `@`.
    [[nodiscard]] std::vector<std::string> parameters() const;
    /// The names of the columns that `select`, `distinct` or an aggregate leave. Rows then have cells, and no fields.
    [[nodiscard]] const std::vector<std::string>& columns() const;
    /// Whether one of its columns is the `result` of an aggregate.
    [[nodiscard]] bool has_result() const;
    /// The world that it asks.
    [[nodiscard]] World& world() const;

    /// For schedulers: the values that it reads and writes.
    [[nodiscard]] detail::QueryAccess access() const;
    /// For schedulers: runs it and marks its writes. Parts have about `rows` rows, rounded up to a multiple of 64.
    [[nodiscard]] detail::QueryBlocks collect(std::size_t rows) const;

protected:
    using Fields = std::span<const detail::TypedField>;

    explicit QueryBase(detail::engine::QueryState* state) : state_{state} {}

    static QueryBase compile(World& world, Fields fields);
    static Result<QueryBase> compile(World& world, std::string_view text, Fields fields, const QueryLimits& limits);
    static Result<QueryBase> compile(World& world, detail::syntax::Tree tree, Fields fields, const QueryLimits& limits,
                                     std::string_view text = {});

    void run(detail::BlockSink sink, detail::RowLayout layout) const;
    Result<> try_run(const Budget& budget, detail::BlockSink sink) const;
    bool run_first(detail::BlockSink sink) const;
    void order_by_value(Entity component, Callback<bool(const void*, const void*)> less);

private:
    friend detail::engine::QueryState;
    friend QueryBuilder;

    detail::engine::QueryState* state_;
};

}  // namespace kith
