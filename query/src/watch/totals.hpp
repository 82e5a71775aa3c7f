// The groups of a stage of `count`, `sum` and `avg`, to which matches can be added and from which they can be taken.
#pragma once

#include <optional>
#include <vector>

#include "expression/bound.hpp"
#include "watch/answer.hpp"
#include "watch/exact_sum.hpp"

namespace kith::detail::engine::watching {

class Totals {
public:
    using Group = RowTable::Number;

    /// `columns` are the types of the stage's keys, and then of its aggregates.
    Totals(const State& state, const Stage& stage, std::vector<ValueType> columns);

    /// `values` has what each aggregate takes of the match; anything but null for a plain `count`.
    Group add(RowView keys, std::span<const Scalar> values);
    /// Takes out what was added to a group.
    void take(Group group, std::span<const Scalar> values);
    /// Replaces the row of each group that has been touched since the last call.
    void settle(Answer& answer);

private:
    struct Total {
        std::uint64_t count = 0;
        ExactSum sum;
    };
    struct Standing {
        std::uint64_t matches = 0;
        /// The row of the answer that it supports.
        std::optional<Answer::Number> row;
        bool is_touched = false;
    };

    Group touch(RowView keys);
    void touch(Group group);
    [[nodiscard]] Scalar result_of(Group group, std::size_t fold) const;

    const State& state_;
    std::vector<Aggregate> aggregates_;
    std::vector<ValueType> columns_;
    RowTable groups_;
    std::vector<Standing> standings_;
    std::vector<Total> totals_;  // by group, then by aggregate
    std::vector<Group> touched_;
    PackedRow row_;
};

}  // namespace kith::detail::engine::watching
