#include "kith/core/detail/stamps.hpp"

#include <algorithm>

namespace kith::detail {

std::uint64_t Stamps::newer(std::uint32_t block, Tick Stamp::* which, Tick since) const {
    if (blocks_[block].*which <= since) return 0;
    if (!exact_) return ~std::uint64_t{0};
    const std::size_t first = std::size_t{block} * block_rows;
    const std::size_t count = std::min<std::size_t>(block_rows, rows_.size() - first);
    std::uint64_t bits = 0;
    for (std::size_t i = 0; i < count; ++i) bits |= std::uint64_t{rows_[first + i].*which > since} << i;
    return bits;
}

void Stamps::shrink(std::uint32_t rows) {
    blocks_.resize(rows / block_rows + 1);
    blocks_.shrink();
    if (!exact_) return;
    rows_.resize(rows);
    rows_.shrink();
}

void Stamps::put(std::uint32_t row, Stamp stamp) {
    if (row / block_rows >= blocks_.size()) blocks_.resize(row / block_rows + 1);
    Stamp& block = blocks_[row / block_rows];
    block = {std::max(block.added, stamp.added), std::max(block.changed, stamp.changed)};
    if (!exact_) return;
    if (row >= rows_.size()) rows_.resize(std::size_t{row} + 1);
    rows_[row] = stamp;
}

void Stamps::touch(std::uint32_t first, std::uint32_t count, Tick now) {
    if (count == 0) return;
    const auto mark = [now](Stamp& stamp) { stamp.changed = std::max(stamp.changed, now); };
    std::for_each(&blocks_[first / block_rows], &blocks_[(first + count - 1) / block_rows] + 1, mark);
    if (exact_) std::for_each_n(&rows_[first], count, mark);
}

}  // namespace kith::detail
