// A stable sort that starts from its last result.
#pragma once

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <vector>

namespace kith::detail::engine {

/// Makes `order` the numbers below `count`, sorted stably by `less`. The result does not depend on what `order` held,
/// but the cost does: if it was right already, that is one comparison for each row, and k rows out of place add a sort
/// of 2k and a merge.
///
///     keys in the last order    1 2 9 4 5 6        the third key has changed
///     still in order            1 2 5 6            9 4 descends, so both are taken out
///     sorted, to be merged      4 9
template <class Less>
void resort(std::vector<std::uint32_t>& order, std::size_t count, Less less) {
    const std::size_t before = order.size();
    if (count < before) std::erase_if(order, [&](std::uint32_t row) { return row >= count; });
    order.resize(count);
    if (count > before) std::iota(order.data() + before, order.data() + count, static_cast<std::uint32_t>(before));
    if (before == 0) return std::stable_sort(order.begin(), order.end(), less);

    // Rows with equal keys go by their numbers.
    const auto precedes = [&](std::uint32_t a, std::uint32_t b) { return a < b ? !less(b, a) : less(a, b); };
    std::vector<std::uint32_t> displaced;
    std::size_t kept = 0;
    for (const std::uint32_t row : order) {
        if (kept == 0 || precedes(order[kept - 1], row)) {
            order[kept++] = row;
        } else {
            displaced.push_back(order[--kept]);
            displaced.push_back(row);
        }
    }
    if (displaced.empty()) return;
    std::stable_sort(displaced.begin(), displaced.end(), precedes);
    const auto middle = order.begin() + static_cast<std::ptrdiff_t>(kept);
    std::ranges::copy(displaced, middle);
    std::inplace_merge(order.begin(), middle, order.end(), precedes);
}

}  // namespace kith::detail::engine
