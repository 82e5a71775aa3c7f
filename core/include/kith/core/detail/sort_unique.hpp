// Makes a list a sorted set.
#pragma once

#include <algorithm>
#include <vector>

namespace kith::detail {

/// Sorts the items, and keeps one of each.
template <class T>
void sort_unique(std::vector<T>& items) {
    std::ranges::sort(items);
    items.erase(std::unique(items.begin(), items.end()), items.end());
}

}  // namespace kith::detail
