// Numbers the rows of all tables in one range, so that 32 bits tell an entity's table and its row.
#pragma once

#include <cstdint>

#include "kith/core/detail/flat_array.hpp"

namespace kith::detail {

class Table;

using TableId = std::uint32_t;  // 0 is no table
/// A page, and in the low bits a row of it. Page 0 is in no table.
using RowId = std::uint32_t;

inline constexpr std::uint32_t page_rows = 1024;

/// A table takes a page for each `page_rows` rows that it has room for. Which it gets has no bearing on any order.
class RowPages {
public:
    struct Page {
        Table* table;
        TableId table_id;
        std::uint32_t first_row;
    };

    /// The page of the entities whose objects are being moved. It is in the table without columns, so that a
    /// destructor that reads one of them gets null.
    static constexpr std::uint32_t limbo = 1;

    explicit RowPages(Allocator* allocator) : pages_{allocator}, free_{allocator} { pages_.resize(2); }
    RowPages(const RowPages&) = delete;
    RowPages& operator=(const RowPages& other);

    [[nodiscard]] MemoryUse memory_use() const { return pages_.memory_use() + free_.memory_use(); }
    [[nodiscard]] Page& operator[](std::uint32_t page) { return pages_[page]; }
    [[nodiscard]] const Page& of(RowId row) const { return pages_[row / page_rows]; }

    /// A page for the caller to fill in. Running out of them counts as running out of memory.
    std::uint32_t take();
    /// It cannot fail.
    void release(std::uint32_t page) { free_.push_back(page); }

private:
    FlatArray<Page> pages_;
    FlatArray<std::uint32_t> free_;
};

}  // namespace kith::detail
