// Which rows of a column are switched on.
#pragma once

#include <cstdint>

#include "kith/core/detail/flat_array.hpp"

namespace kith::detail {

/// Toggle bits, change stamps and parallel work all divide a table into blocks of this many rows.
inline constexpr std::uint32_t block_rows = 64;

/// A bit for each row, and a summary bit for each block that has a row on. Rows past the table's end are off.
class ToggleBits {
public:
    explicit ToggleBits(Allocator* allocator) : words_{allocator}, summary_{allocator} {}

    [[nodiscard]] MemoryUse memory_use() const { return words_.memory_use() + summary_.memory_use(); }
    [[nodiscard]] bool test(std::uint32_t row) const {
        return (word(row / block_rows) >> (row % block_rows) & 1U) != 0;
    }
    /// The bits of one block's rows.
    [[nodiscard]] std::uint64_t word(std::uint32_t block) const { return block < words_.size() ? words_[block] : 0; }
    /// The first block from `block` on that has a row on, or `no_block`. It skips 4,096 rows a step.
    [[nodiscard]] std::uint32_t next_block(std::uint32_t block) const;

    void set(std::uint32_t row, bool on);
    /// After this, `set` of any of these rows cannot fail.
    void reserve(std::uint32_t rows) {
        words_.reserve(rows / block_rows + 1);
        summary_.reserve(rows / block_rows / 64 + 1);
    }

    static constexpr std::uint32_t no_block = ~0U;

private:
    FlatArray<std::uint64_t> words_;
    FlatArray<std::uint64_t> summary_;
};

}  // namespace kith::detail
