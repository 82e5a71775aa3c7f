// Estimates the share of rows that each test of values keeps, by trying it on some of the world's values.
#pragma once

#include <cstdint>
#include <vector>

#include "expression/evaluate.hpp"
#include "plan/plan.hpp"
#include "run/range_test.hpp"

namespace kith::detail::engine {

/// Which values it tries follows from the world's state alone. They are written through pointers, so a plan that rests
/// on their shares has to take them again before each run.
class Sampler {
public:
    /// The plan must be lowered, and outlive it.
    explicit Sampler(const Plan& plan);

    /// The goals that it can try: comparisons of fields, and tables with ranges.
    [[nodiscard]] const std::vector<const Goal*>& goals() const { return goals_; }
    /// The share of each, rounded to a power of two. Valid until the next call.
    const std::vector<double>& take();

private:
    /// The holders of a component, or the pairs of a relation, in a random order.
    struct Sample {
        Index id;
        bool of_pairs;
        std::vector<Index> sources;
        std::vector<Index> targets;
        std::size_t population = 0;
        bool is_drawn = false;
    };
    struct Trial {
        Comparer comparer;
        std::vector<const FieldRef*> fields;
        std::vector<Slot> slots;
    };

    void add_goals(const Group& group);
    const Sample& sample_of(Index id, bool of_pairs);
    [[nodiscard]] double share_of(const TableGoal& table);
    [[nodiscard]] double share_of(Trial& trial);

    const Plan& plan_;
    std::vector<const Goal*> goals_;
    std::vector<Trial> trials_;  // for those of the goals that are comparisons
    std::vector<Sample> samples_;
    /// The storage's edit count when the samples were drawn.
    std::uint64_t drawn_at_ = 0;

    // Each run of the query takes the shares again, and works in these.
    std::vector<double> shares_;
    std::vector<RangeTest> ranges_;
    std::vector<std::vector<Index>> columns_;  // by slot
    std::vector<const Index*> batch_;
    ScratchShelf scratch_;
};

/// The plan's own, which is made at the first call.
Sampler& sampler_of(Plan& plan);

}  // namespace kith::detail::engine
