// A set of pairs that only grows: the answers of a rule, or the keys that it is solved for.
#pragma once

#include <array>
#include <deque>
#include <memory>
#include <span>
#include <vector>

#include "kith/core/detail/index_map.hpp"

namespace kith::detail::engine {

/// The rows are listed in the order of insertion, and also grouped by one column. Repeats are sought within a group, so
/// work on one key touches little memory. The first column may hold 0; the second may not.
class PairTable {
public:
    using Pair = std::array<Index, 2>;

    explicit PairTable(std::size_t key_column) : key_column_{key_column} {}

    [[nodiscard]] std::size_t size() const { return columns_[0].size(); }
    [[nodiscard]] std::span<const Index> column(std::size_t number) const { return columns_[number]; }
    [[nodiscard]] bool contains(Pair pair) const;
    /// Adds `count` rows, less those that it has.
    void insert(const Index* first, const Index* second, std::size_t count);

    // The lists that these give stay where they are, and later rows are added to their ends. The first call for the
    // column that is not the key groups the rows by it too.

    /// The values in the other column of the rows that have `value` in this one.
    const std::vector<Index>& partners(std::size_t column, Index value);
    /// The different values of a column.
    const std::vector<Index>& values(std::size_t column);

private:
    struct Partners {
        std::vector<Index> list;
        /// The same entities, once there are too many to search the list. Only the key column has these.
        std::unique_ptr<IndexSet> set;

        [[nodiscard]] bool contains(Index entity) const;
        /// Whether it was new.
        bool insert(Index entity);
    };

    struct Grouping {
        /// By value plus 1, as a key cannot be 0.
        FlatMap<Index, Partners*> by_value;
        std::deque<Partners> groups;
        std::vector<Index> values;

        [[nodiscard]] Partners* find(Index value) const;
        Partners& ensure(Index value);
    };

    Grouping& grouping(std::size_t column);

    std::size_t key_column_;
    std::array<std::vector<Index>, 2> columns_;
    Grouping by_key_;
    /// It has the first `regrouped_` rows.
    std::unique_ptr<Grouping> by_other_;
    std::size_t regrouped_ = 0;
};

}  // namespace kith::detail::engine
