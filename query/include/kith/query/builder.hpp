// Queries put together in C++, from types and entities rather than text.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <span>
#include <string_view>

#include "kith/query/edit.hpp"
#include "kith/query/operand.hpp"
#include "kith/query/query.hpp"

// Last, and undone at the end.
#include "kith/core/detail/hide_macros.hpp"

namespace kith {

namespace detail::syntax {
enum class Prefix : std::uint8_t;
struct Pattern;
struct Stage;
struct Term;
}  // namespace detail::syntax

/// Adds terms one by one; each modifier changes the latest. Mistakes are reported by `build`.
class QueryBuilder {
public:
    explicit QueryBuilder(World& world);
    QueryBuilder(const QueryBuilder& other);
    QueryBuilder& operator=(const QueryBuilder& other);
    ~QueryBuilder();

    /// Adds the term `id`, or `(id, target)`.
    QueryBuilder& with(const Operand& id, const Operand& target = {});
    /// Adds the term `T`, or `(T, target)`.
    template <class T>
    QueryBuilder& with(const Operand& target = {}) {
        return with(world_->component<T>(), target);
    }
    /// Adds the term `!id`, or `!(id, target)`.
    QueryBuilder& without(const Operand& id, const Operand& target = {});
    /// Adds the term `!T`, or `!(T, target)`.
    template <class T>
    QueryBuilder& without(const Operand& target = {}) {
        return without(world_->component<T>(), target);
    }
    /// Adds `!{ ... }` around the terms of another builder.
    QueryBuilder& without(const QueryBuilder& scope);
    /// Adds a comparison of variables, fields or other expressions.
    QueryBuilder& where(const Operand& left, Compare compare, const Operand& right);
    /// Adds a comparison of a field of `T`.
    template <class T>
    QueryBuilder& where(std::string_view field, Compare compare, const Operand& right) {
        return where(Member{world_->component<T>(), field}, compare, right);
    }
    /// Adds `and|list`: all the ids that `list` has.
    QueryBuilder& all_from(Entity list);
    /// Adds `or|list`: at least one of them.
    QueryBuilder& any_from(Entity list);
    /// Adds `not|list`: none of them.
    QueryBuilder& none_from(Entity list);
    /// Adds `let name(head) = body;`, with `$this` for an empty head. A term names the rule by `Operand::path(name)`.
    QueryBuilder& let(std::string_view name, std::initializer_list<Var> head, const QueryBuilder& body);
    /// Lets terms name these rules, as they are now.
    QueryBuilder& use(const RuleSet& rules);
    /// Joins the latest term and the next with `||`.
    QueryBuilder& or_else();

    /// Gives the term a source other than `$this`, and perhaps a target.
    QueryBuilder& on(const Operand& source, const Operand& target = {});
    /// `?`
    QueryBuilder& optional();
    /// `self` on the source: what it owns.
    QueryBuilder& self();
    /// `up`, over `ChildOf` unless a relation is given.
    QueryBuilder& up(Entity relation = {});
    /// `cascade`, or `cascade|desc`.
    QueryBuilder& cascade(Entity relation = {}, SortOrder order = SortOrder::ascending);
    /// `self` on the id: no subtypes.
    QueryBuilder& exact();
    /// `self` on the target: no transitive or reflexive matches.
    QueryBuilder& direct();
    /// `{least,most}` on the relation; without `most`, `{least,}`.
    QueryBuilder& hops(std::uint32_t least, std::uint32_t most = UINT32_MAX);
    /// `[in]`, `[out]` and the like.
    QueryBuilder& access(TermAccess access);
    /// `changed|`: only values written since the query last ran.
    QueryBuilder& changed();
    /// `added|`: only values added since the query last ran.
    QueryBuilder& added();
    /// `toggle|`: matches whether the id is switched on or off.
    QueryBuilder& toggle();

    /// Adds `|> sort key`, or a further key if the latest stage is a sort.
    QueryBuilder& sort(const Operand& key, SortOrder order = SortOrder::ascending);
    /// Adds `|> limit rows`.
    QueryBuilder& limit(std::uint64_t rows);
    /// Adds `|> limit rows by keys`.
    QueryBuilder& limit_by(std::uint64_t rows, std::initializer_list<Operand> keys);
    /// Adds `|> offset rows`.
    QueryBuilder& offset(std::uint64_t rows);
    /// Adds `|> select columns`.
    QueryBuilder& select(std::initializer_list<Operand> columns);
    /// Adds `|> distinct columns`.
    QueryBuilder& distinct(std::initializer_list<Operand> columns);
    /// Adds `|> where`, with the comparisons of another builder.
    QueryBuilder& filter(const QueryBuilder& condition);
    /// Adds one aggregate, by variables. A `count` needs no key.
    QueryBuilder& aggregate(Aggregate aggregate, const Operand& key = {}, std::initializer_list<Var> by = {});
    /// Adds a stage of several aggregates, by any keys.
    QueryBuilder& aggregates(std::initializer_list<AggregateColumn> each, std::initializer_list<Operand> by = {});

    /// Adds `|> set field = value`, or a further field if the latest stage is a `set`.
    QueryBuilder& then_set(const Operand& field, const Operand& value);
    /// Adds `|> add id`, or `|> add (id, target)`. `Operand::of` gives the id another source.
    QueryBuilder& then_add(const Operand& id, const Operand& target = {});
    /// Adds `|> remove`, likewise.
    QueryBuilder& then_remove(const Operand& id, const Operand& target = {});
    /// Adds `|> delete`, of `$this` unless a variable is given.
    QueryBuilder& then_delete(const Operand& variable = {});
    /// The edit of these terms and stages, or what is wrong with it.
    [[nodiscard]] Result<EditQuery> build_edit(const QueryLimits& limits = {}) const;

    /// The query of these terms and the field types, or what is wrong with it.
    template <class... T>
    [[nodiscard]] Result<Query<T...>> build(const QueryLimits& limits = {}) const {
        return Query<T...>::typed(compile(Query<T...>::fields(), limits));
    }

private:
    struct Draft;

    [[nodiscard]] Result<> check() const;
    [[nodiscard]] Result<QueryBase> compile(std::span<const detail::TypedField> fields,
                                            const QueryLimits& limits) const;
    QueryBuilder& add(detail::syntax::Term term);
    detail::syntax::Stage& add_stage(detail::syntax::Stage empty, std::initializer_list<Operand> keys = {});
    QueryBuilder& add_edit(detail::syntax::Stage empty, const Operand& id, const Operand& target);
    QueryBuilder& set_prefix(detail::syntax::Prefix prefix);
    detail::syntax::Term& latest();
    detail::syntax::Pattern& latest_pattern();

    World* world_;
    // Owned, and never null. It is a pointer so that programs need not compile the syntax tree.
    Draft* draft_;
};

}  // namespace kith

#include "kith/core/detail/show_macros.hpp"
