// Copies rows, and hands them on.
#include "stages/stage_node.hpp"

#include <numeric>

namespace kith::detail::engine {

void RowBuffer::clear() {
    size_ = 0;
    for (FlatArray<Index>& column : slots_) column.clear();
    for (Values& column : cells_) column.clear();
}

void RowBuffer::append(const Batch& in, std::span<const std::uint32_t> rows) {
    slots_.resize(run_->slots.size());
    for (std::size_t i = 0; i < slots_.size(); ++i) {
        const Index* from = in[run_->slots[i]];
        std::ranges::transform(rows, slots_[i].extend(rows.size()), [from](std::uint32_t row) { return from[row]; });
    }
    cells_.resize(in.cells.size());
    for (std::size_t i = 0; i < cells_.size(); ++i) cells_[i].append(*in.cells[i], rows);
    size_ += rows.size();
}

Batch RowBuffer::batch() {
    columns_ = run_->blank;
    for (std::size_t i = 0; i < std::min(slots_.size(), run_->slots.size()); ++i)
        columns_[run_->slots[i]] = slots_[i].data();
    cell_columns_.clear();
    for (const Values& column : cells_) cell_columns_.push_back(&column);
    return {.columns = columns_.data(), .size = size_, .cells = cell_columns_};
}

bool StageNode::give(const Batch& batch) {
    rows_ += batch.size;
    return run_.meter->spend(batch.size) && (batch.size == 0 || next_->take(batch));
}

bool StageNode::give(const Batch& batch, std::span<const std::uint32_t> rows) {
    while (!rows.empty()) {
        const std::size_t count = std::min(rows.size(), stage_batch);
        chosen_.clear();
        chosen_.append(batch, rows.first(count));
        if (!give(chosen_.batch())) return false;
        rows = rows.subspan(count);
    }
    return true;
}

Evaluators StageNode::evaluators_of_keys() const {
    Evaluators evaluators;
    for (const BoundKey& key : stage_.keys) evaluators.add(run_.plan, key.value);
    return evaluators;
}

std::span<const std::uint32_t> rows_between(std::size_t begin, std::size_t end, std::vector<std::uint32_t>& rows) {
    rows.resize(end - begin);
    std::iota(rows.begin(), rows.end(), static_cast<std::uint32_t>(begin));
    return rows;
}

}  // namespace kith::detail::engine
