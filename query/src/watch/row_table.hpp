// Rows of cells, packed into words and numbered.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "kith/core/detail/flat_map.hpp"
#include "kith/query/cell.hpp"

namespace kith::detail::engine::watching {

/// A row of variables has a word for each. A row of cells has three blocks, with a word for each cell in each:
///
///     values         a number's bits, a handle, or the length of a string; the strings follow each other in `text`
///     classes        what the value is. 3 and 3.0 are one value, as they are to `distinct`
///     appearances    the cell's kind and type, which play no part in telling rows apart
struct RowShape {
    [[nodiscard]] std::size_t words() const { return has_cells ? 3 * size : size; }
    [[nodiscard]] std::size_t telling_words() const { return has_cells ? 2 * size : size; }

    std::size_t size = 0;
    bool has_cells = false;
};

struct RowView {
    std::span<const std::uint64_t> words;
    std::string_view text;
};

/// A row that is being put together.
class PackedRow {
public:
    explicit PackedRow(RowShape shape) : shape_{shape}, words_(shape.words()) {}

    void set_variable(std::size_t index, Entity entity) { words_[index] = pack(entity.index, entity.generation); }
    /// Cells are set in order, from the first.
    void set_cell(std::size_t index, const QueryCell& cell);
    [[nodiscard]] RowView view() const { return {words_, text_}; }

private:
    RowShape shape_;
    std::vector<std::uint64_t> words_;
    std::string text_;
};

/// Its string is the row's.
[[nodiscard]] QueryCell unpack_cell(RowShape shape, RowView row, std::size_t index);

/// Each different row once. The number of one that was erased is used again.
class RowTable {
public:
    using Number = std::uint32_t;

    explicit RowTable(RowShape shape) : shape_{shape} {}

    [[nodiscard]] RowShape shape() const { return shape_; }
    [[nodiscard]] std::size_t size() const { return numbers_.size(); }
    /// Above every number.
    [[nodiscard]] std::size_t span() const { return span_; }
    /// Valid until the next insertion.
    [[nodiscard]] RowView operator[](Number number) const {
        return {{words_.data() + number * shape_.words(), shape_.words()},
                number < texts_.size() ? std::string_view{texts_[number]} : std::string_view{}};
    }
    /// An order that depends on the rows alone.
    [[nodiscard]] bool is_before(Number a, Number b) const;

    /// The row's number, whether or not it is new.
    Number insert(RowView row);
    void erase(Number number);

private:
    [[nodiscard]] std::uint64_t hash_of(RowView row) const;

    RowShape shape_;
    std::size_t span_ = 0;
    FlatArray<std::uint64_t> words_;
    std::vector<std::string> texts_;  // up to the last row that has had any
    FlatMap<std::uint64_t, Number> numbers_;
    FlatArray<Number> free_;  // has room for every number
};

}  // namespace kith::detail::engine::watching
