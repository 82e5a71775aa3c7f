// When the rows of a column were added and last changed.
#pragma once

#include <cstdint>

#include "kith/core/detail/flat_array.hpp"
#include "kith/core/detail/toggle_bits.hpp"

namespace kith::detail {

using Tick = std::uint64_t;

/// Adding counts as a change, so `added <= changed`.
struct Stamp {
    Tick added;
    Tick changed;
};

/// A stamp for each block, which is at least that of each of its rows, and if `exact` one for each row too.
class Stamps {
public:
    Stamps(bool exact, Allocator* allocator) : blocks_{allocator}, rows_{allocator}, exact_{exact} {}

    [[nodiscard]] MemoryUse memory_use() const { return blocks_.memory_use() + rows_.memory_use(); }
    /// The row's own stamp, or else its block's.
    [[nodiscard]] Stamp get(std::uint32_t row) const { return exact_ ? rows_[row] : blocks_[row / block_rows]; }
    /// A bit for each row of the block whose `which` is after `since`. Bits past the table's end mean nothing.
    [[nodiscard]] std::uint64_t newer(std::uint32_t block, Tick Stamp::* which, Tick since) const;

    /// After this, `put` of any of these rows cannot fail.
    void reserve(std::uint32_t rows) {
        blocks_.reserve(rows / block_rows + 1);
        if (exact_) rows_.reserve(rows);
    }
    /// Gives back the memory of the rows past these.
    void shrink(std::uint32_t rows);
    /// Stamps a row that is new or has been moved here.
    void put(std::uint32_t row, Stamp stamp);
    /// Marks rows as changed. Threads may mark different blocks at once.
    void touch(std::uint32_t first, std::uint32_t count, Tick now);

private:
    FlatArray<Stamp> blocks_;
    FlatArray<Stamp> rows_;
    bool exact_;
};

}  // namespace kith::detail
