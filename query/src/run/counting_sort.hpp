// Orders rows by small numbers.
#pragma once

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <span>
#include <vector>

namespace kith::detail::engine {

/// Replaces each key by its place in ascending order, equal ones as they came. It takes time linear in their count and
/// range, and works in `starts`.
inline void keys_to_places(std::span<std::uint32_t> keys, std::vector<std::uint32_t>& starts) {
    std::uint32_t highest = 0;
    for (const std::uint32_t key : keys) highest = std::max(highest, key);
    // Each lane counts a part of the keys, so that a run of equal ones does not wait on a single counter.
    constexpr std::size_t lanes = 4;
    const std::size_t part = keys.size() / lanes;
    starts.clear();
    starts.resize((std::size_t{highest} + 1) * lanes);
    const auto each_key = [&](auto visit) {
        for (std::size_t i = 0; i < part; ++i) {
            for (std::size_t lane = 0; lane < lanes; ++lane) visit(keys[lane * part + i], lane);
        }
        for (std::uint32_t& key : keys.subspan(lanes * part)) visit(key, lanes - 1);
    };
    each_key([&](std::uint32_t key, std::size_t lane) { ++starts[key * lanes + lane]; });
    std::exclusive_scan(starts.begin(), starts.end(), starts.begin(), std::uint32_t{0});
    each_key([&](std::uint32_t& key, std::size_t lane) { key = starts[key * lanes + lane]++; });
}

}  // namespace kith::detail::engine
