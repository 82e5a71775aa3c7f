// A plan, with what is kept between its runs.
#pragma once

#include <array>
#include <memory>
#include <vector>

#include "index/sort_bar.hpp"
#include "keep/kept_rows.hpp"
#include "run/row_list.hpp"
#include "stages/stage_chain.hpp"

namespace kith::detail::engine {

/// What a runner is for: counting wants no slots, stages want those that they read, and a run for the first row wants
/// short batches.
enum class RunnerKind : std::uint8_t { counting, listing, first_row, staging };

/// What takes a plan's rows. Only for the first must its steps find each row.
enum class Taker : std::uint8_t { list, stages, counter };

/// A run shares it, as a run inside that one may plan anew.
class PreparedPlan {
public:
    /// `bound` has the entity of each variable that is bound before a run, and null for the others.
    PreparedPlan(const State& state, const Resolved& query, std::span<const Entity> bound, Taker taker = Taker::list);

    /// Makes `kept` the plan that the world's present state calls for.
    static void update(std::shared_ptr<PreparedPlan>& kept, const State& state, const Resolved& query,
                       std::span<const Entity> bound, Taker taker = Taker::list);

    /// The rows, patched or built. Null if keeping them does not pay, or not yet. `must_list` says that the run cannot
    /// stream them anyway.
    std::shared_ptr<const KeptRows> kept_rows(const RunInput& input, Entity group, bool must_list);
    /// Whether nothing that the rows rest on has been edited since the last call. It may say no when unsure.
    bool is_unedited();
    /// For when the query has changed.
    void forget_rows();
    /// A list for at most `limit` rows: one of its own that nobody else holds, if there is one.
    std::shared_ptr<RowList> empty_list(std::uint64_t limit);
    /// Lets go of those that have more rows than are worth keeping.
    void drop_long_lists();

    Plan plan;
    KeyShortcut key_shortcut{plan};
    /// By `RunnerKind`. One is null until it is needed, and while it runs.
    std::array<std::unique_ptr<Runner>, 4> runners;
    /// Likewise.
    std::unique_ptr<StageChain> stages;
    std::shared_ptr<BarTrial> bar_trial;

    /// For a plan whose rows cannot be patched: those of the last run, good for as long as it `is_unedited`.
    std::shared_ptr<RowList> replay;
    /// How many rows the last whole run had.
    std::uint64_t rows = 0;
    LastOrders last_orders;
    /// The memory of the last collected run, once that has ended.
    QueryBlocks spare_blocks;

private:
    static void plan_again(std::shared_ptr<PreparedPlan>& kept, std::span<const Entity> bound, Taker taker);
    static void switch_to(std::shared_ptr<PreparedPlan>& kept, std::shared_ptr<PreparedPlan> next);
    /// Removes and returns the first earlier plan that has the present goals and `fits`, or null.
    std::shared_ptr<PreparedPlan> take_earlier_plan(Taker taker, FunctionRef<bool(PreparedPlan&)> fits);
    bool recall_facts();

    Taker taker_;
    // Plans of the same goals with other steps, the latest first. They keep no rows.
    std::array<std::shared_ptr<PreparedPlan>, 3> earlier_plans_;
    std::array<std::shared_ptr<RowList>, 2> lists_;  // a run with an ordering and stages needs both
    std::vector<Facts> earlier_facts_;               // which have led to the same steps
    std::uint64_t checked_at_;                       // the storage's edit count when the plan's facts last held
    // A hash of the edit counts of all that the rows rest on, or 0, and the storage's edit count when that was taken.
    std::uint64_t version_ = 0;
    std::uint64_t version_at_ = 0;

    std::shared_ptr<KeptRows> kept_;
    bool has_run_ = false;
    unsigned runs_until_retry_ = 0;
};

/// Borrows an idle runner for one run, or makes one if that is in use further up the stack.
class BorrowedRunner {
public:
    BorrowedRunner(PreparedPlan& prepared, RunnerKind kind)
        : home_{prepared.runners[static_cast<std::size_t>(kind)]},
          runner_{home_ ? std::move(home_) : make(prepared.plan, kind)} {}
    BorrowedRunner(const BorrowedRunner&) = delete;
    BorrowedRunner& operator=(const BorrowedRunner&) = delete;
    ~BorrowedRunner() { home_ = std::move(runner_); }

    Runner& operator*() const { return *runner_; }
    Runner* operator->() const { return runner_.get(); }

private:
    static std::unique_ptr<Runner> make(const Plan& plan, RunnerKind kind);

    std::unique_ptr<Runner>& home_;
    std::unique_ptr<Runner> runner_;
};

}  // namespace kith::detail::engine
