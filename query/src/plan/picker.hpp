// Picks the goal that a pipeline meets next.
//
// Take `Ship, (DockedTo, $p), Capital($p)` in a world of 200,000 docked ships and 2,000 planets, 2 of them capitals:
//
//     bound        goals that can run                            rows after it
//     nothing      table($this: Ship)                            200,000
//                  pair($this, DockedTo, $p)                     200,000
//                  table($p: Capital)                            2          <- scan $p
//     $p           table($this: Ship)                            a cross product, so no option
//                  pair($this, DockedTo, $p)                     200        <- find the sources of $p
//     $p, $this    table($this: Ship)                            200        <- test the table of $this
//
// So it takes the goal that leaves the fewest rows. If none that is linked to the bound slots can run it takes a hash
// join, and only failing that a cross product. If the plan would still be costly, or have a cross product, it first
// tries each goal as the next, finishes each such plan in the same greedy way, and takes the best.
#pragma once

#include <array>
#include <compare>
#include <memory>
#include <optional>
#include <vector>

#include "plan/joins.hpp"

namespace kith::detail::engine {

/// How good a whole pipeline is. Less is better.
struct Outlook {
    unsigned cross_products = 0;
    double cost = 0;

    friend auto operator<=>(const Outlook&, const Outlook&) = default;
};

class Picker {
public:
    /// A place on the agenda, with what it leads to.
    struct Pick {
        std::size_t index;
        /// The rest of the pipeline is so cheap that looking ahead would not pay.
        bool settled = false;
    };

    /// The goals that a hash join is built from, and where a greedy pipeline of them ends.
    struct Island {
        std::vector<const SizedGoal*> goals;
        Progress built;
    };

    explicit Picker(Plan& plan) : plan_{plan} {}

    /// If no goal can run, it lets a slot range over all entities, which may add a goal to the agenda.
    Pick next(Progress& progress, bool look_ahead);
    /// Nothing unless the goal is an equality that can be met by a hash join.
    std::optional<Island> island_for(const Progress& progress, const SizedGoal& sized);
    /// The cost of the best way that it finds to finish; infinite if a slot would have to range over all entities.
    double least_cost(const Progress& progress);
    /// Whether any pick had an alternative.
    [[nodiscard]] bool had_choice() const { return had_choice_; }

private:
    using Options = std::vector<std::size_t>;
    struct Finishing {
        std::optional<Progress> progress;
        Options options;
    };

    /// Returns whether the options are cross products, or there are none.
    bool list_runnable(const Progress& progress, Options& options);
    void list_options(const Progress& progress, Options& options);
    std::optional<Island> try_island(const Progress& progress, const SizedGoal& sized, IslandExtent extent);
    void try_option(Progress& progress, std::size_t index);
    std::size_t narrowest(const Progress& progress, const Options& options);
    Outlook finish(const Progress& progress, std::size_t first, Outlook enough, unsigned forks);
    std::size_t range_over_all(Progress& progress);
    [[nodiscard]] Slot slot_to_range(const Progress& progress) const;

    Plan& plan_;
    /// By slot: the goal that lets it range over all entities, once that has been needed.
    std::vector<std::unique_ptr<SizedGoal>> ranges_;
    /// How many goals it has looked at, which bounds the time that planning takes.
    std::size_t effort_ = 0;
    bool had_choice_ = false;
    // What trials work in, kept so that they allocate once.
    Options options_;
    Estimate trial_;
    std::array<Finishing, 3> finishing_;  // by the forks that are left
};

}  // namespace kith::detail::engine
