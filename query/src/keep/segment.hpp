// A few hundred kept rows, in columns.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "kith/core/detail/flat_array.hpp"

namespace kith::detail::engine {

/// How many columns of each width kept rows have. Column 0 of the words is each row's position.
struct ColumnCounts {
    std::size_t words = 1;
    std::size_t pointers = 0;
};

/// Rows that are about to be kept.
struct FoundRows {
    std::vector<FlatArray<std::uint32_t>> words;
    std::vector<FlatArray<void*>> pointers;
};

/// Rows in the order of their positions. Several may have the same.
class Segment {
public:
    /// A stretch of rows that an edit leaves, and where it goes.
    struct Shift {
        std::uint32_t from;
        std::uint32_t to;
        std::uint32_t count;
    };
    /// What `replace` works in, kept so that it allocates once.
    struct Scratch {
        std::vector<Shift> shifts;
        std::vector<std::uint32_t> places;
    };

    [[nodiscard]] std::uint32_t size() const { return size_; }
    /// Whether each position is one more than the last; and whether, besides, each column of pointers has just one
    /// value. Both hold in a table of a `Partition` relation, and the loop is then as fast as one over columns alone.
    [[nodiscard]] bool is_a_run() const { return is_a_run_; }
    [[nodiscard]] bool is_uniform() const { return is_uniform_; }
    [[nodiscard]] void** pointers(std::size_t column) const {
        return reinterpret_cast<void**>(memory_.data()) + column * capacity_;
    }
    [[nodiscard]] std::uint32_t* words(ColumnCounts counts, std::size_t column) const {
        return reinterpret_cast<std::uint32_t*>(pointers(counts.pointers)) + column * capacity_;
    }

    /// Drops the rows at the positions `removed`, and takes in the rows `added` of `found`. Both ascend by position,
    /// and no row that stays has the position of an added one.
    void replace(ColumnCounts counts, std::span<const std::uint32_t> removed, const FoundRows& found,
                 std::span<const std::uint32_t> added, Scratch& scratch);

private:
    std::uint32_t lay_out(const std::uint32_t* positions, std::span<const std::uint32_t> removed,
                          const std::uint32_t* found_positions, std::span<const std::uint32_t> added,
                          Scratch& scratch) const;

    void classify(ColumnCounts counts);

    Memory memory_;  // the columns of pointers, then those of words
    std::uint32_t size_ = 0;
    std::uint32_t capacity_ = 0;
    bool is_a_run_ = false;
    bool is_uniform_ = false;
};

}  // namespace kith::detail::engine
