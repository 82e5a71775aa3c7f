// Finds the rows of given entities, in the columns in which they are kept.
#pragma once

#include <span>
#include <vector>

#include "keep/segment.hpp"
#include "run/runner.hpp"

namespace kith::detail::engine {

/// What a kept row holds. The rest comes from its table, or is the same for all rows.
struct KeptColumns {
    KeptColumns(const Plan& plan, const Patching& patching);

    [[nodiscard]] ColumnCounts counts() const { return {1 + slots.size(), fields.size()}; }

    /// The slots in the words after the position.
    std::vector<Slot> slots;
    /// The typed fields that have a column of pointers.
    std::vector<std::size_t> fields;
};

class RowFinder final : private Consumer {
public:
    /// It leaves to the caller the positions, and any slot after those of `columns`.
    RowFinder(const Plan& plan, const Patching& patching, KeptColumns columns);

    /// Finds the rows of live entities, in their order. False if there are more than `most`.
    bool find(const RunInput& input, std::span<const Index> entities, std::size_t most);

    /// The `$this` of each row that was found.
    [[nodiscard]] std::span<const Index> subjects() const { return {subjects_.data(), subjects_.size()}; }
    [[nodiscard]] FoundRows& rows() { return rows_; }

private:
    bool take(const Batch& batch) override;

    const Plan& plan_;
    KeptColumns columns_;
    Runner runner_;
    std::size_t most_ = 0;
    FlatArray<Index> subjects_;
    FoundRows rows_;
};

}  // namespace kith::detail::engine
