// The blocks of a query that only scans tables, ready to be handed out.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "prepared_plan.hpp"
#include "run/table_cache.hpp"

namespace kith::detail::engine {

/// Over few rows or many short tables, working out each table's block costs more than visiting it. So the blocks are
/// kept, and after an edit those of the edited tables are made again.
class TableBlocks {
public:
    /// Whether `deliver` may be called without an `update`.
    [[nodiscard]] bool is_current(const Storage& storage) const { return current_at_ == storage.edits(); }
    /// Brings the blocks up to date, for a plan that `is_plain_scan`. They are then current, unless the tables are so
    /// long that a scan which loads ahead is faster, or a run further up the stack is reading them.
    void update(const std::shared_ptr<PreparedPlan>& prepared);
    void outdate() { current_at_ = never; }

    /// Some may be empty.
    [[nodiscard]] const std::vector<Block>& blocks() const { return blocks_; }
    /// What they point to.
    [[nodiscard]] const std::vector<FieldData>& fields() const { return fields_; }
    [[nodiscard]] const std::vector<Index>& values() const { return values_; }
    [[nodiscard]] std::size_t rows() const { return rows_; }

    /// Marks the writes of each block, and gives it to the sink.
    void deliver(const BlockSink& sink) {
        const Reading reading{readers_};
        for (const Block& block : blocks_) {
            if (block.end == 0) continue;
            if (KITH_UNLIKELY(marks_writes_)) mark(block);
            sink(block);
        }
    }

private:
    static constexpr std::uint64_t never = ~std::uint64_t{0};

    class Reading {
    public:
        explicit Reading(unsigned& readers) : readers_{readers} { ++readers_; }
        Reading(const Reading&) = delete;
        Reading& operator=(const Reading&) = delete;
        ~Reading() { --readers_; }

    private:
        unsigned& readers_;
    };

    /// A table, and the edit count of the last edit that its block knows of.
    struct Source {
        const Table* table;
        std::uint64_t edited;
    };

    void list_tables();
    [[nodiscard]] std::optional<std::uint64_t> named_tables_edited() const;
    void mark(const Block& block) const;

    std::uint64_t current_at_ = never;  // the storage's edit count
    bool marks_writes_ = false;
    unsigned readers_ = 0;
    std::vector<Block> blocks_;
    std::size_t rows_ = 0;

    std::vector<Source> sources_;    // for each block
    std::vector<FieldData> fields_;  // of all blocks
    std::vector<Index> values_;      // by slot
    std::shared_ptr<const PreparedPlan> prepared_;
    std::optional<TableCache> cache_;
    std::uint64_t listed_at_ = never;  // the sum of the storage's table events and schema version
};

}  // namespace kith::detail::engine
