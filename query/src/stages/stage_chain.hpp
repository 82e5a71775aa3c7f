// Runs the rows of a plan through its stages.
#pragma once

#include <memory>
#include <vector>

#include "kith/query/detail/block.hpp"
#include "run/runner.hpp"
#include "stages/stage_node.hpp"

namespace kith::detail::engine {

/// Rows stream through it. Only a sort holds rows, and an aggregate, `distinct` and `limit by` an entry for each group.
/// It serves one run at a time, and keeps its buffers for the next.
class StageChain final : public Consumer {
public:
    explicit StageChain(const Plan& plan);

    /// Readies it for the rows of a runner. `out` takes the first `wanted` that leave the last stage, and perhaps more.
    void start(const Runner& runner, Meter& meter, Consumer& out, std::uint64_t wanted);
    /// Takes all the rows at once, from a gathered block.
    void take_listed(const Block& rows);
    /// Call it after the last row.
    void finish();

    bool take(const Batch& batch) override { return nodes_.front()->take(batch); }
    bool take_run(const Batch& outer, std::size_t row, const Table& table, std::uint32_t begin,
                  std::uint32_t end) override;
    /// A selection waits until it is full, which a run that may end early should not.
    [[nodiscard]] bool takes_selections() const override { return needed_ == all_rows; }
    bool take_selection(const Batch& outer, std::size_t row, const Table& table,
                        std::span<const std::uint32_t> rows) override;

    /// How many of the first stage's rows count in this run.
    [[nodiscard]] std::uint64_t wanted_of_first() const { return wanted_of_first_; }
    /// The rows that a stage gave in the latest run.
    [[nodiscard]] std::uint64_t rows_of(std::size_t stage) const { return nodes_[stage]->rows(); }

private:
    bool take_scanned(const Batch& outer, std::size_t row, std::span<const Index> entities);

    StageRun run_;
    std::vector<std::unique_ptr<StageNode>> nodes_;
    std::uint64_t needed_ = all_rows;  // by the first stage
    std::uint64_t wanted_of_first_ = all_rows;
    std::vector<const Index*> columns_;
    std::vector<std::vector<Index>> repeated_;  // for each slot of the run, copies of its value in an outer row
    std::vector<Index> selected_;
};

}  // namespace kith::detail::engine
