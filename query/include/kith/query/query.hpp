// Queries with C++ types for their fields.
#pragma once

#include <cstddef>
#include <string_view>
#include <utility>

#include "kith/query/detail/loops.hpp"
#include "kith/query/query_base.hpp"
#include "kith/relations/world.hpp"

namespace kith {

class RuleSet;

namespace detail {

/// Walks the rows of a finished run, which it owns.
template <class Loops>
class QueryIterator {
public:
    struct End {};

    explicit QueryIterator(QueryBlocks blocks) : blocks_{std::move(blocks)}, left_{blocks_.all()} { enter_block(); }

    KITH_INLINE auto operator*() const { return cursor_.row(row_); }
    KITH_INLINE QueryIterator& operator++() {
        if (KITH_UNLIKELY(++row_ == end_)) enter_block();
        return *this;
    }
    bool operator==(End /*end*/) const { return row_ == end_; }

private:
    KITH_INLINE void enter_block() {
        if (left_.first == left_.second) return;
        const Block& block = *left_.first++;
        cursor_ = typename Loops::Cursor{block};
        row_ = block.begin;
        end_ = block.end;
    }

    QueryBlocks blocks_;
    std::pair<const Block*, const Block*> left_;  // the blocks after the present one
    typename Loops::Cursor cursor_;
    std::size_t row_ = 0;
    std::size_t end_ = 0;
};

}  // namespace detail

/// A query whose rows give a value for each of `T...`: `T` is written, `const T` is read, `T*` is optional, and an
/// empty type is a tag. With text or a builder, each type takes the next free term that names it, or else adds its own.
/// `RawColumns` stands for all the terms with data that are left.
template <class... T>
class Query : public QueryBase {
    using WithTags = typename detail::ChooseLoops<true, 0, detail::Loops<>, T...>::Type;
    using WithoutTags = typename detail::ChooseLoops<false, 0, detail::Loops<>, T...>::Type;
    using Iterator = detail::QueryIterator<WithoutTags>;

public:
    /// The query of the field types alone, as `World::query` gives it.
    static Query make(World& world) { return Query{compile(world, fields())}; }
    /// The query of a text and the field types, or what is wrong with it.
    static Result<Query> make(World& world, std::string_view text, const QueryLimits& limits = {}) {
        return typed(compile(world, text, fields(), limits));
    }

    /// The same two for a const world, with fields that only read. A type that it has yet to use matches nothing.
    static Query make(const World& world) { return Query{compile(const_cast<World&>(world), fields_to_read())}; }
    static Result<Query> make(const World& world, std::string_view text, const QueryLimits& limits = {}) {
        return typed(compile(const_cast<World&>(world), text, fields_to_read(), limits));
    }

    /// Calls `function([Row or Entity,] T&...)` for each row. It may leave out all the required tags.
    template <class F>
    void each(F&& function) const {
        run([&](const detail::Block& block) { visit(block, function); }, detail::RowLayout::any);
    }
    /// As `each`, but stops with an error if the budget runs out. Some rows may have been visited by then.
    template <class F>
    Result<> try_each(const Budget& budget, F&& function) const {
        return try_run(budget, [&](const detail::Block& block) { visit(block, function); });
    }
    /// Calls `function(Chunk, std::span<T>...)` for each run of contiguous rows. The span of an absent field is empty,
    /// and that of a value which the rows share has one element.
    template <class F>
    void each_chunk(F&& function) const {
        run([&](const detail::Block& block) { visit_chunks(block, function); }, detail::RowLayout::runs);
    }
    /// As `each_chunk`, with a budget. A chunk then has at most 4,096 rows.
    template <class F>
    Result<> try_each_chunk(const Budget& budget, F&& function) const {
        return try_run(budget, [&](const detail::Block& block) { visit_chunks(block, function); });
    }
    /// As `each`, for the first row only. Returns whether there was one.
    template <class F>
    bool first(F&& function) const {
        return run_first([&](const detail::Block& block) { visit(block, function); });
    }
    using QueryBase::first;

    /// Orders later runs, stably, by `less(const C&, const C&)` on the `C` of `$this`. Rows without one come last.
    template <class C, class F>
    void order_by(F less) {
        order_by_value(world().template component<C>(), [less = std::move(less)](const void* a, const void* b) {
            return less(*static_cast<const C*>(a), *static_cast<const C*>(b));
        });
    }
    using QueryBase::order_by;
    /// As `group_by`, for a relation that is a C++ type.
    template <class Relation>
    void group_by() {
        group_by(world().template component<Relation>());
    }
    using QueryBase::group_by;

    /// Starts a run for `for (auto [row, values...] : query)`, without required tags; with no values it gives `Row`s.
    [[nodiscard]] Iterator begin() const { return Iterator{collect(0)}; }
    /// Where every run ends.
    [[nodiscard]] typename Iterator::End end() const { return {}; }

    /// For schedulers: as `each`, for one part of what `collect` gave. Parts may be visited at once.
    template <class F>
    static void each_in(const detail::QueryBlocks& blocks, std::size_t part, F&& function) {
        for (auto [block, last] = blocks.part(part); block != last; ++block) visit(*block, function);
    }
    /// For schedulers: as `each_chunk`, for one part of what `collect` gave.
    template <class F>
    static void each_chunk_in(const detail::QueryBlocks& blocks, std::size_t part, F&& function) {
        for (auto [block, last] = blocks.part(part); block != last; ++block) visit_chunks(*block, function);
    }

private:
    friend class QueryBuilder;
    friend class RuleSet;

    template <bool OnlyFinds>
    static constexpr detail::TypedField field_list[sizeof...(T) + 1] = {
        {&detail::native_type<typename detail::FieldTraits<T>::Component>,
         sizeof(typename detail::FieldTraits<T>::Component), detail::FieldTraits<T>::writes,
         detail::FieldTraits<T>::optional, detail::FieldTraits<T>::tag, Entity{}, OnlyFinds,
         std::is_same_v<T, RawColumns>}...,
        {}};
    static Fields fields() { return {field_list<false>, sizeof...(T)}; }
    static Fields fields_to_read() {
        static_assert(!(detail::FieldTraits<T>::writes || ...), "a query of a const world takes const fields");
        return {field_list<true>, sizeof...(T)};
    }

    explicit Query(QueryBase&& base) : QueryBase{std::move(base)} {}

    static Result<Query> typed(Result<QueryBase>&& base) {
        if (!base) return base.error();
        return Query{std::move(*base)};
    }

    template <class F>
    static void visit(const detail::Block& block, F& function) {
        if constexpr (WithoutTags::template takes_rows<F>) {
            WithoutTags::each(block, function);
        } else {
            static_assert(WithTags::template takes_rows<F>, "the callback must take ([Row or Entity,] T&...)");
            WithTags::each(block, function);
        }
    }

    template <class F>
    static void visit_chunks(const detail::Block& block, F& function) {
        if constexpr (WithoutTags::template takes_chunks<F>) {
            WithoutTags::each_chunk(block, function);
        } else {
            static_assert(WithTags::template takes_chunks<F>, "the callback must take (Chunk, std::span<T>...)");
            WithTags::each_chunk(block, function);
        }
    }
};

}  // namespace kith
