// Numbers the distinct tuples of entities that it is shown.
#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "kith/core/detail/flat_map.hpp"
#include "kith/core/entity.hpp"

namespace kith::detail::engine {

/// All tuples have the same length.
class RowSet {
public:
    [[nodiscard]] std::size_t size() const { return numbers_.size(); }

    /// The tuple's number, which is `size() - 1` if it was new.
    std::size_t insert(std::span<const Index> tuple) {
        std::uint64_t hash = 1;
        for (const Index entity : tuple) hash = hash_combine(hash, std::uint64_t{entity} << 1U);
        const auto same = [&](std::size_t number) {
            return std::equal(tuple.begin(), tuple.end(), tuples_.data() + number * tuple.size());
        };
        if (const std::size_t* known = numbers_.find_if(hash, same)) return *known;
        tuples_.insert(tuples_.end(), tuple.begin(), tuple.end());
        return numbers_.insert(hash, size());
    }

private:
    FlatMap<std::uint64_t, std::size_t> numbers_;
    std::vector<Index> tuples_;
};

}  // namespace kith::detail::engine
