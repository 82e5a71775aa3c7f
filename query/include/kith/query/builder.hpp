// Queries put together in C++, from types and entities rather than text.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <string_view>
#include <type_traits>

#include "kith/query/detail/syntax.hpp"
#include "kith/query/query.hpp"

// Last, and undone at the end.
#include "kith/core/detail/hide_macros.hpp"

namespace kith {

/// A variable, named without its `$`. `Var{"this.hull"}` is a lookup.
struct Var {
    std::string_view name;
};

/// A reflected field of a component, by its path: `Member{transform, "at.x"}`.
struct Member {
    Entity component;
    std::string_view path;
};

/// One word of a term: an entity (`Any` is `*`), a variable, a field, `_`, or a value to compare with.
class Operand {
public:
    Operand() = default;
    Operand(Entity entity);
    template <class E>
        requires(std::is_convertible_v<const E&, Entity>)
    Operand(const E& entity) : Operand{static_cast<Entity>(entity)} {}
    Operand(Var variable);
    Operand(Member member);
    Operand(std::string_view string);
    Operand(const char* string) : Operand{std::string_view{string}} {}
    template <class N>
        requires(std::is_arithmetic_v<N> || std::is_enum_v<N>)
    Operand(N value) {
        if constexpr (std::is_enum_v<N>) {
            *this = Operand{static_cast<std::underlying_type_t<N>>(value)};
        } else if constexpr (std::is_same_v<N, bool>) {
            *this = path(value ? "true" : "false");
        } else if constexpr (std::is_floating_point_v<N>) {
            set_number(static_cast<double>(value));
        } else {
            set_number(static_cast<std::conditional_t<std::is_signed_v<N>, std::int64_t, std::uint64_t>>(value));
        }
    }

    /// `_`: any one match.
    static Operand any();
    /// A path, looked up when the query is built; also an enum's constant, or `result`.
    static Operand path(std::string_view path);

private:
    friend class QueryBuilder;

    void set_number(double value);
    void set_number(std::int64_t value);
    void set_number(std::uint64_t value);

    detail::syntax::Ref ref_;
};

/// Adds terms one by one; each modifier changes the latest. Mistakes are reported by `build`.
class QueryBuilder {
public:
    explicit QueryBuilder(World& world) : world_{&world} {}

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
    /// Adds a comparison of a variable or a field.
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
    QueryBuilder& hops(std::uint32_t least, std::uint32_t most = detail::syntax::Hops::unbounded);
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
    /// Adds an aggregate of a field; `count` takes none.
    QueryBuilder& aggregate(Aggregate aggregate, const Operand& key = {}, std::initializer_list<Var> by = {});

    /// The query of these terms and the field types, or what is wrong with it.
    template <class... T>
    [[nodiscard]] Result<Query<T...>> build(const QueryLimits& limits = {}) const {
        KITH_TRY(check());
        using Built = Query<T...>;
        return Built::typed(Built::compile(*world_, tree_, Built::fields(), limits));
    }

private:
    [[nodiscard]] Result<> check() const;
    QueryBuilder& add(detail::syntax::Term term);
    QueryBuilder& set_prefix(detail::syntax::Prefix prefix);
    detail::syntax::Term& latest();
    detail::syntax::Pattern& latest_pattern();

    World* world_;
    detail::syntax::Tree tree_;
    /// Takes the modifiers that come before any term.
    detail::syntax::Term stray_;
    const char* mistake_ = nullptr;
    bool joining_ = false;
};

}  // namespace kith

#include "kith/core/detail/show_macros.hpp"
