// A pipeline that is partly planned: the goals that are left, and what is known of the rows so far.
//
// Take `Road(Rome, $a), Road($a, $b), Road($b, $c), Road($c, $x) |> count by $x`. Once `$b` is bound no goal reads `$a`
// again, so two rows with the same `$b` have the same future. Before the next step multiplies them, they are merged
// into one row whose weight is the sum of theirs:
//
//     $a     $b                   $b      weight
//     Pisa   Genoa                Genoa   2
//     Pisa   Lucca       ──►      Lucca   1
//     Parma  Genoa
//
// Each hop then costs the pairs of `Road` at most, however many paths there are. Where only distinct rows matter there
// are no weights, and the repeats are simply dropped.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "plan/expand.hpp"

namespace kith::detail::engine {

/// The planner copies it to try a goal. The plan and the goals must outlive it.
class Progress {
public:
    /// For the plan's own steps, which start from the rows that a run is given.
    Progress(Plan& plan, std::span<const SizedGoal> goals, const Demand& demand);
    /// For a body, which starts from the rows of `outer`, and has their places in `origin`.
    Progress(const Progress& outer, Slot origin, std::span<const SizedGoal> goals, const Demand& demand);

    /// The start of a body that runs once for all rows, and so knows only the slots that do not vary. It has no goals
    /// yet.
    [[nodiscard]] Progress apart(const Demand& demand) const;

    [[nodiscard]] std::span<const SizedGoal* const> agenda() const { return agenda_; }
    [[nodiscard]] const Estimate& estimate() const { return estimate_; }
    /// How many goals have paired each row with all of something else.
    [[nodiscard]] unsigned cross_products() const { return cross_products_; }
    /// Whether the slot is bound, and may differ between rows.
    [[nodiscard]] bool varies(Slot slot) const { return slots_[slot].varies; }
    [[nodiscard]] bool is_linked(const SizedGoal& sized) const;
    /// Whether a goal may give several rows for each, and the same ones for all.
    [[nodiscard]] bool is_cross_product(const SizedGoal& sized) const;

    void add(const SizedGoal& sized);
    /// Takes a goal off the agenda, and adds its steps, less their bodies, if there is a pipeline.
    void advance(std::size_t index, Pipeline* pipeline);
    /// Takes an island's goals off the agenda, and the equalities that tie it to what is bound. `built` is where its
    /// own pipeline ends. It adds the step, less its body, if there is a pipeline.
    void join(std::span<const SizedGoal* const> island, const Progress& built, Pipeline* pipeline);

private:
    /// Rows come in runs: first by the slots of level 1, within those by the slots of level 2, and so on.
    struct BoundSlot {
        bool known = false;
        /// It may differ between rows.
        bool varies = false;
        /// It tells apart rows that the slots of lower levels do not.
        bool branches = false;
        /// 0 if it is the same for all rows that come from one row of the pipeline's input.
        std::uint32_t level = 0;
        /// How many values it has, at most.
        double values = 1;
    };

    void start(std::span<const SizedGoal> goals, const Demand& demand);
    void remove(const SizedGoal& sized);
    [[nodiscard]] bool is_read(Slot slot) const { return estimate_.readers[slot] != 0; }
    void note_new_slots(const SizedGoal& sized, bool multiplies);
    void merge_repeats(Pipeline* pipeline);
    void pass_weights(Step& step);

    Plan* plan_;
    std::vector<const SizedGoal*> agenda_;
    Estimate estimate_;
    std::vector<BoundSlot> slots_;
    Slot origin_ = 0;
    double input_rows_ = 1;
    std::uint32_t levels_ = 0;
    unsigned cross_products_ = 0;
    bool varies_ = false;
    bool has_weights_ = false;
};

}  // namespace kith::detail::engine
