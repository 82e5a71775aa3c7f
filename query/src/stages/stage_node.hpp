// The running form of a stage. Each takes batches, and hands batches to the next.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "expression/evaluate.hpp"

namespace kith::detail::engine {

/// The most rows in a batch between stages. In such a batch, the column of a fixed slot may have one element only.
inline constexpr std::size_t stage_batch = 1024;
inline constexpr std::uint64_t all_rows = UINT64_MAX;

/// What the stages of a run share.
struct StageRun {
    const Plan& plan;
    /// The slots that batches carry.
    std::vector<Slot> slots;
    /// For each slot a column with its fixed value, or else of zeros.
    std::vector<const Index*> blank;
    Meter* meter = nullptr;
};

/// Copies of rows, with their slots and cells.
class RowBuffer {
public:
    explicit RowBuffer(const StageRun& run) : run_{&run} {}

    [[nodiscard]] std::size_t size() const { return size_; }
    void clear();
    void append(const Batch& in, std::span<const std::uint32_t> rows);
    /// All of them, however many. Valid until they change.
    Batch batch();

private:
    const StageRun* run_;
    std::size_t size_ = 0;
    std::vector<FlatArray<Index>> slots_;  // for each of the run's
    std::vector<Values> cells_;
    std::vector<const Index*> columns_;
    std::vector<const Values*> cell_columns_;
};

class StageNode : public Consumer {
public:
    StageNode(const StageRun& run, const BoundStage& stage) : run_{run}, stage_{stage}, chosen_{run} {}
    StageNode(const StageNode&) = delete;
    StageNode& operator=(const StageNode&) = delete;
    virtual ~StageNode() = default;

    /// Readies it for a run, in which only the first `wanted` of its rows count. Returns how many it may need for
    /// those.
    std::uint64_t start(Consumer& next, std::uint64_t wanted) {
        next_ = &next;
        rows_ = 0;
        return reset(wanted);
    }
    /// Says that no more rows will come. A sort or an aggregate gives its own now.
    virtual void finish() {}
    /// The rows that it has given in this run.
    [[nodiscard]] std::uint64_t rows() const { return rows_; }

protected:
    virtual std::uint64_t reset(std::uint64_t wanted) = 0;

    // Each returns false to end the run.
    bool give(const Batch& batch);
    /// Gives these rows of a batch, in this order.
    bool give(const Batch& batch, std::span<const std::uint32_t> rows);
    /// The same for ascending rows, which need no copy if they are all.
    bool give_subset(const Batch& batch, std::span<const std::uint32_t> rows) {
        return rows.size() == batch.size ? give(batch) : give(batch, rows);
    }

    [[nodiscard]] Evaluators evaluators_of_keys() const;

    const StageRun& run_;
    const BoundStage& stage_;

private:
    Consumer* next_ = nullptr;
    std::uint64_t rows_ = 0;
    RowBuffer chosen_;
};

/// Makes `rows` the numbers from `begin` to `end`.
std::span<const std::uint32_t> rows_between(std::size_t begin, std::size_t end, std::vector<std::uint32_t>& rows);

std::unique_ptr<StageNode> make_sort_node(const StageRun& run, const BoundStage& stage);
std::unique_ptr<StageNode> make_aggregate_node(const StageRun& run, const BoundStage& stage);
/// For any other stage: each decides on a row as it comes.
std::unique_ptr<StageNode> make_streaming_node(const StageRun& run, const BoundStage& stage);

}  // namespace kith::detail::engine
