// The rows of a loop that passes through pairs or sparse ids, kept from run to run and patched from the change log.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <vector>

#include "keep/edit_tracker.hpp"
#include "keep/followed_tables.hpp"
#include "keep/row_finder.hpp"
#include "run/depths.hpp"

namespace kith::detail::engine {

/// The plan's driver finds each `$this` at a *position* of a *lane*: a row of a table, a place among the sources of a
/// target, or just its own index. Rows are kept in that order, in segments, each for one page of one lane. With
/// `cascade` or a grouping, each *level* (a depth, or a group) has segments of its own.
///
///     table      row        0     1     2     3          level 0:   rows  0     3
///                entity     Sun   Moon  Earth Vega       level 1:   rows  2                 parent's value at  &Sun
///                depth      0     2     1     0          level 2:   rows  1                 parent's value at  &Earth
///
/// If Moon is destroyed, Vega fills its row. The log names rows 1 and 3, so their rows are dropped from the segments
/// that have them, the plan's other steps run again for Vega alone, and level 0 becomes rows 0 and 1. The order is thus
/// always that of a fresh run, at a cost that follows the edits.
class KeptRows {
public:
    /// Whether such rows can be kept. `group` is the relation of `group_by`, or null.
    static bool suits(const Plan& plan, Entity group);
    /// About how many entities the driver of a plan that suits would find now.
    static std::size_t count_positions(const Plan& plan);

    /// `build` must follow.
    KeptRows(const Plan& plan, const Patching& patching, Entity group);

    /// Finds all rows. False if they are too many, or so scattered that keeping them does not pay.
    bool build(const RunInput& input);
    /// Catches up with the world. False if building anew is needed or costs less; the rows are then of no more use.
    bool patch(const RunInput& input);
    [[nodiscard]] bool is_current() const { return current_at_ == storage_.edits(); }

    /// Gives a block for each segment. It is valid during the call, and its rows for as long as the world is locked.
    void deliver(const BlockSink& sink) const;
    /// Fills an empty list with the number of rows of each level, in order.
    void list_level_sizes(std::vector<std::uint32_t>& sizes) const;

private:
    struct Lane {
        /// Null unless the driver is a scan.
        const Table* table = nullptr;
        /// Its place in the order of the scan.
        std::uint32_t rank = 0;
        /// For each position that has rows, their level. Both are one higher here, as 0 means absent.
        IndexMap<std::uint32_t> levels;
    };
    struct Key {
        std::uint32_t level;
        std::uint32_t page;
        const Lane* lane;

        bool operator<(const Key& other) const {
            if (level != other.level) return level < other.level;
            return lane != other.lane ? lane->rank < other.lane->rank : page < other.page;
        }
    };
    /// What one level of a page loses and gains: positions, and rows of those just found.
    struct LevelEdit {
        std::uint32_t level = 0;
        std::vector<std::uint32_t> removed;
        std::vector<std::uint32_t> added;
    };

    [[nodiscard]] bool has_levels() const { return depths_ || group_ != 0; }
    [[nodiscard]] Index driver_id() const { return plan_.slots[driver_.first].value; }
    [[nodiscard]] std::span<const Link> driver_sources() const;
    [[nodiscard]] Index entity_at(const Lane& lane, std::uint32_t position) const;
    [[nodiscard]] std::vector<Index> pointed_components() const;
    void choose_page_size(std::span<const Index> indexes);

    // ---- Which positions are outdated (kept_rows_edits.cpp) ----
    bool list_outdated(std::vector<std::uint64_t>& outdated);
    bool trace_edits();
    void compare_sources(std::vector<std::uint64_t>& outdated);
    void update_lanes();

    // ---- Finding their rows (kept_rows.cpp) ----
    bool refill(const RunInput& input, Lane& lane, std::span<const std::uint32_t> positions);
    bool find_rows(const RunInput& input, const Lane& lane, std::span<const std::uint32_t> positions);
    void find_levels();
    void edit_page(Lane& lane, std::span<const std::uint32_t> positions, std::uint32_t first_row,
                   std::uint32_t end_row);
    LevelEdit& edit_of(std::uint32_t level);
    void apply(const Key& key, std::span<const std::uint32_t> removed, std::span<const std::uint32_t> added);

    const Plan& plan_;
    const Storage& storage_;
    const Step& driver_;
    Index group_;
    KeptColumns columns_;
    ColumnCounts counts_;
    RowFinder finder_;
    EditTracker tracker_;
    FollowedTables tables_;
    std::optional<Depths> depths_;

    std::vector<Index> values_;      // of the fixed slots
    std::map<TableId, Lane> lanes_;  // the one lane of another driver is under 0
    std::vector<Index> sources_;     // by position, as the rows know them, if the driver takes a target's sources
    std::map<Key, Segment> segments_;
    unsigned page_shift_ = 0;
    std::size_t rows_ = 0;
    std::size_t most_rows_ = 0;
    std::size_t positions_ = 0;  // that `build` visited
    std::uint64_t schema_;
    std::uint64_t current_at_ = 0;  // the storage's edit count

    // What a refill works in.
    std::vector<Index> entities_;
    std::vector<std::uint32_t> entity_positions_;
    std::vector<std::uint32_t> row_levels_;
    std::vector<LevelEdit> level_edits_;
    std::size_t level_edit_count_ = 0;
    IndexMap<std::uint32_t> level_edit_numbers_;  // by level; both are one higher
    Segment::Scratch scratch_;
    ScratchShelf lists_;
};

}  // namespace kith::detail::engine
