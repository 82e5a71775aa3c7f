// A stable sort that starts from its last result.
#pragma once

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <span>
#include <vector>

namespace kith::detail::engine {

/// As `std::stable_sort`, which would allocate. `room` is as long as `rows`.
template <class Less>
void merge_sort(std::span<std::uint32_t> rows, std::uint32_t* room, Less less) {
    constexpr std::size_t short_run = 8;
    const std::size_t count = rows.size();
    for (std::size_t next = 0; next < count; ++next) {
        const std::uint32_t row = rows[next];
        std::size_t place = next;
        for (; place % short_run != 0 && less(row, rows[place - 1]); --place) rows[place] = rows[place - 1];
        rows[place] = row;
    }
    std::uint32_t* from = rows.data();
    for (std::size_t run = short_run; run < count; run *= 2, std::swap(from, room)) {
        for (std::size_t first = 0; first < count; first += 2 * run) {
            const std::uint32_t* middle = from + std::min(first + run, count);
            const std::uint32_t* end = from + std::min(first + 2 * run, count);
            std::merge<const std::uint32_t*>(from + first, middle, middle, end, room + first, less);
        }
    }
    if (from != rows.data()) std::copy_n(from, count, rows.data());
}

/// Makes `order` the numbers below `count`, sorted stably by `less`. The result does not depend on what `order` held,
/// but the cost does: if it was right already, that is one comparison for each row, and k rows out of place add a sort
/// of 2k and a merge. It works in `displaced`.
///
///     keys in the last order    1 2 9 4 5 6        the third key has changed
///     still in order            1 2 5 6            9 4 descends, so both are taken out
///     sorted, to be merged      4 9
template <class Less>
void resort(std::vector<std::uint32_t>& order, std::size_t count, Less less, std::vector<std::uint32_t>& displaced) {
    const std::size_t before = order.size();
    if (count < before) std::erase_if(order, [&](std::uint32_t row) { return row >= count; });
    order.resize(count);
    if (count > before) std::iota(order.data() + before, order.data() + count, static_cast<std::uint32_t>(before));
    if (before == 0) {
        displaced.resize(count);
        return merge_sort(order, displaced.data(), less);
    }

    // Rows with equal keys go by their numbers.
    const auto precedes = [&](std::uint32_t a, std::uint32_t b) { return a < b ? !less(b, a) : less(a, b); };
    displaced.clear();
    std::size_t kept = 0;
    for (const std::uint32_t row : order) {
        if (kept == 0 || precedes(order[kept - 1], row)) {
            order[kept++] = row;
        } else {
            displaced.push_back(order[--kept]);
            displaced.push_back(row);
        }
    }
    merge_sort(displaced, order.data() + kept, precedes);
    // From the back, where there is room.
    for (std::size_t left = displaced.size(); left != 0;) {
        std::uint32_t& last = order[kept + left - 1];
        last = kept != 0 && precedes(displaced[left - 1], order[kept - 1]) ? order[--kept] : displaced[--left];
    }
}

}  // namespace kith::detail::engine
