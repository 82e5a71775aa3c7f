// One row of a query's answer, and a run of rows whose values are contiguous.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "kith/core/entity.hpp"
#include "kith/core/result.hpp"
#include "kith/query/cell.hpp"
#include "kith/query/detail/block.hpp"

namespace kith {

class Row;
class Type;

namespace detail {
/// See detail/shown_values.hpp.
[[nodiscard]] QueryCell compared_value(Row row, std::size_t index);
}  // namespace detail

/// What one term found. It is false if the term found nothing, as an optional one may.
struct QueryField {
    /// The id found. A half that the term wrote as `_` is `Any`.
    Id id;
    /// The entity that it was found on.
    Entity source;
    /// Its value and the value's type, or null if it has no data.
    const void* data = nullptr;
    const Type* type = nullptr;

    explicit operator bool() const { return static_cast<bool>(source); }
};

/// The result of an aggregate. Integers stay exact; the `min`, `max` or `avg` of nothing is null.
struct QueryNumber {
    enum class Kind : std::uint8_t { null, signed_integer, unsigned_integer, real };

    Kind kind = Kind::null;
    /// Set when `kind` names it.
    std::int64_t signed_integer = 0;
    std::uint64_t unsigned_integer = 0;
    /// The nearest double, for every kind but null.
    double real = 0;
};

/// A view of one row, valid until the callback returns or the loop ends.
class Row {
public:
    Row(const detail::Block& block, std::size_t index) : block_{&block}, index_{index} {}

    /// `$this`, or null if the query has none.
    [[nodiscard]] Entity entity() const {
        return block_->index->handle(block_->subjects[block_->table_row(index_) * block_->subject_step]);
    }
    /// One of the query's `variables()`, or null if it is unset. Any other name goes to the error handler.
    [[nodiscard]] Entity var(std::string_view name) const;
    /// A variable by its place in the query's `variables()`.
    [[nodiscard]] Entity var(std::size_t index) const;
    /// The number of terms that can find an id. A `||` chain counts once; negations and comparisons do not count.
    [[nodiscard]] std::size_t field_count() const;
    /// What the term found, for an index below `field_count()`.
    [[nodiscard]] QueryField field(std::size_t index) const;
    /// The value of one of the query's `columns()`. Any other name goes to the error handler.
    [[nodiscard]] QueryCell cell(std::string_view column) const;
    /// The same by its place in `columns()`.
    [[nodiscard]] QueryCell cell(std::size_t index) const;
    /// The query's first aggregate; null without one, or if it is no number.
    [[nodiscard]] QueryNumber result() const;
    /// The target that `group_by` filed this row under, or null.
    [[nodiscard]] Entity group() const;

private:
    friend QueryCell detail::compared_value(Row row, std::size_t index);

    const detail::Block* block_;
    std::size_t index_;
};

/// Among the field types of a query, it gives a column to each term that has data and no C++ field, less those marked
/// `[none]` or `[filter]`. A term marked `[out]` or `[inout]` then acts as a field `T` does, and any other as `const
/// T`.
struct RawColumns {};

namespace detail {

template <class Void>
struct BasicRawColumn {
    const Type* type = nullptr;
    /// The value of the first row.
    Void* data = nullptr;
    /// The bytes from one row's value to the next: the size of the type, or 0 if the rows share one value.
    std::size_t stride = 0;

    explicit operator bool() const { return data != nullptr; }
    /// The value of a row of the chunk.
    [[nodiscard]] Void* operator[](std::size_t row) const {
        return const_cast<std::byte*>(static_cast<const std::byte*>(data)) + row * stride;
    }
};

}  // namespace detail

/// The values of one term in the rows of a chunk. It is false if the rows have none.
using RawColumn = detail::BasicRawColumn<const void>;
using MutableRawColumn = detail::BasicRawColumn<void>;

/// Consecutive rows whose values are contiguous, valid until the callback returns.
class Chunk {
public:
    Chunk(const detail::Block& block, std::size_t begin, std::size_t end) : block_{&block}, begin_{begin}, end_{end} {}

    /// The number of rows, which is never 0.
    [[nodiscard]] std::size_t size() const { return end_ - begin_; }
    /// The row at an index below `size()`.
    [[nodiscard]] Row operator[](std::size_t index) const { return {*block_, begin_ + index}; }

    /// The values of a term, numbered as for `Row::field`. It has a column if a C++ field or `RawColumns` takes it.
    [[nodiscard]] RawColumn column(std::size_t field) const;
    /// Those of the first such term with this id, in which `Any` is any target. Without one, it calls the error
    /// handler.
    [[nodiscard]] RawColumn column(Id id) const;
    /// As `column`, for a term that the query writes. Any other goes to the error handler.
    [[nodiscard]] MutableRawColumn column_mut(std::size_t field) const;
    [[nodiscard]] MutableRawColumn column_mut(Id id) const;
    [[nodiscard]] Result<MutableRawColumn> try_column_mut(std::size_t field) const;
    [[nodiscard]] Result<MutableRawColumn> try_column_mut(Id id) const;

private:
    const detail::Block* block_;
    std::size_t begin_;
    std::size_t end_;
};

}  // namespace kith
