// A set of pairs that only grows: the answers of a rule, or the keys that it is solved for.
#pragma once

#include <array>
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

    // An insertion may move the lists that these give, and adds only to their ends. The first call for the column that
    // is not the key groups the rows by it too.

    /// The values in the other column of the rows that have `value` in this one.
    std::span<const Index> partners(std::size_t column, Index value);
    /// The different values of a column.
    std::span<const Index> values(std::size_t column);

private:
    /// A list of entities. Most are short, and lie in place.
    class Partners {
    public:
        [[nodiscard]] std::span<const Index> all() const {
            return many_ ? std::span<const Index>{many_->list} : std::span{few_.data(), few_count_};
        }
        /// For a list that only `insert` has added to.
        [[nodiscard]] bool contains(Index entity) const;
        /// Each of these takes an entity that the list lacks. `insert` also keeps `contains` quick.
        void append(Index entity);
        void insert(Index entity);

    private:
        struct Many {
            std::vector<Index> list;
            /// The same entities, once there are too many to search the list.
            IndexSet set;
        };

        std::unique_ptr<Many> many_;
        std::array<Index, 3> few_{};
        std::uint32_t few_count_ = 0;
    };

    struct Grouping {
        /// By a value plus 1, its place in the lists plus 1: neither may be 0.
        IndexMap<std::uint32_t> places;
        std::vector<Index> values;
        std::vector<Partners> groups;

        [[nodiscard]] const Partners* find(Index value) const;
        Partners& ensure(Index value);
    };

    Grouping& grouping(std::size_t column);

    std::size_t key_column_;
    std::array<std::vector<Index>, 2> columns_;
    Grouping by_key_;
    /// It has the first `regrouped_` rows.
    Grouping by_other_;
    std::size_t regrouped_ = 0;
};

}  // namespace kith::detail::engine
