// The inside of a query: its terms, its plans, and the choice of how each run delivers its rows.
#pragma once

#include <memory>
#include <vector>

#include "keep/table_blocks.hpp"
#include "kith/query/query_base.hpp"
#include "prepared_plan.hpp"
#include "spare_queries.hpp"

namespace kith::detail::engine {

/// A run takes the first of these that fits. All give the same rows in the same order.
///
///     TableBlocks   a plain scan of short tables               blocks that are made again for edited tables
///     KeptRows      a loop through the pairs of `$this`        rows that are patched from the change log
///     RowList       an ordering; or an unedited join           rows that are listed whole, and perhaps replayed
///     Streamer      all else                                   blocks that are handed on as they are found
///
/// Stages lie between the plan and the last two.
class QueryState {
public:
    static constexpr std::uint64_t unlimited = UINT64_MAX;

    QueryState(State& state, Resolved query) : state_{state}, query_{std::move(query)}, is_incomplete_{lacks_parts()} {}
    static QueryState& of(const QueryBase& query) { return *query.state_; }

    [[nodiscard]] State& state() const { return state_; }
    [[nodiscard]] const Resolved& query() const { return query_; }

    void bind(Variable variable, Entity entity);
    Result<> bind_each(Variable variable, std::span<const Entity> entities);
    Result<> set_parameter(std::uint32_t number, const QueryCell& value);
    [[nodiscard]] Result<> check_parameters() const;
    /// By variable, its entity or null; or empty.
    [[nodiscard]] std::span<const Entity> bound() const { return bound_; }
    [[nodiscard]] std::uint64_t limit() const { return limit_; }
    [[nodiscard]] const Ordering& ordering() const { return ordering_; }
    /// For changing it.
    Ordering& ordering() {
        forget_rows();
        if (main_ && main_->plan.demand.kind != Demand::Kind::rows) main_ = nullptr;
        return ordering_;
    }
    void set_limit(std::uint64_t rows) {
        forget_rows();
        limit_ = rows;
    }
    /// Whether nothing has been bound, ordered or limited.
    [[nodiscard]] bool is_as_compiled() const { return bound_.empty() && !ordering_.any() && limit_ == unlimited; }

    std::uint64_t count(Meter& meter, std::uint64_t limit = unlimited);
    bool matches(Entity entity);
    /// The `$this` of the first row, or null.
    Entity first();
    /// Gives every row, and marks writes. Change filters then start from this run.
    void run(Meter& meter, RowLayout layout, BlockSink sink);
    /// The same without a budget.
    void run(BlockSink sink, RowLayout layout);
    /// Gives the first rows. It marks nothing, and leaves change filters where they were.
    void peek(Meter& meter, BlockSink sink, std::uint64_t limit);
    void peek(BlockSink sink, std::uint64_t limit) {
        Meter unmetered;
        peek(unmetered, sink, limit);
    }
    QueryBlocks collect(Meter& meter, std::size_t rows);
    Explanation explain(Meter& meter);

    SpareQueries::Home home;

private:
    enum class Purpose { reading, writing };

    /// Every run asks this first. An open transaction then copies the values that it may write.
    [[nodiscard]] bool may_run(Purpose purpose) {
        return KITH_LIKELY(!state_.guards_runs() && !is_incomplete_) || ask_to_run(purpose);
    }
    [[nodiscard]] bool ask_to_run(Purpose purpose);
    /// Whether a parameter has no value, or the world has yet to use the type of a field.
    [[nodiscard]] bool lacks_parts() const;
    void find_late_types();
    std::shared_ptr<PreparedPlan> prepare(std::shared_ptr<PreparedPlan>& kept, std::span<const Entity> bound);
    static std::uint64_t count_terms(PreparedPlan& prepared, const RunInput& input, std::uint64_t limit);
    /// Whether `table_blocks_` can serve the run, once it has been brought up to date.
    bool update_table_blocks();
    /// Null if they cannot be patched, or are not worth keeping.
    std::shared_ptr<const KeptRows> kept_rows(PreparedPlan& prepared, Meter& meter, bool must_list);
    /// Runs the plan and the ordering. It stops at `limit` rows if nothing orders them.
    std::shared_ptr<RowList> ordered_rows(PreparedPlan& prepared, Meter& meter, std::uint64_t limit);
    /// Runs the plan, the ordering and the stages, for at least the first `limit` rows of the answer.
    void run_stages(PreparedPlan& prepared, Runner& runner, Meter& meter, Consumer& out, std::uint64_t limit);
    /// The first rows of the answer.
    std::shared_ptr<RowList> find_rows(PreparedPlan& prepared, Meter& meter, std::uint64_t limit);
    /// All rows, replayed if possible. Null if streaming them is better, unless the run `must_list` them.
    std::shared_ptr<const RowList> listed_rows(PreparedPlan& prepared, Meter& meter, bool must_list);
    void stream(PreparedPlan& prepared, Meter& meter, BlockSink sink, std::uint64_t limit,
                RowLayout layout = RowLayout::runs);

    /// Whether rows must all be found before the first is known, stages aside.
    [[nodiscard]] bool reorders(const Plan& plan) const { return plan.cascade || ordering_.any(); }
    /// Whether the stages do more than end the rows early.
    [[nodiscard]] bool has_stages(const Plan& plan) const { return !plan.stages.empty() && !query_.only_limits(); }
    [[nodiscard]] bool bound_are_alive() const;
    /// For a query whose stages only limit: the most rows that it gives, `last` at most.
    [[nodiscard]] std::uint64_t least_limit(std::uint64_t last) const;
    void forget_rows();

    State& state_;
    Resolved query_;
    bool is_incomplete_;  // what `lacks_parts` said last
    TableBlocks table_blocks_;
    std::vector<Entity> bound_;  // by variable, or empty
    Ordering ordering_;
    std::uint64_t limit_ = unlimited;
    Tick since_ = 0;

    std::shared_ptr<PreparedPlan> main_;
    std::shared_ptr<PreparedPlan> for_subject_;  // with `$this` bound too
    std::shared_ptr<PreparedPlan> for_count_;    // whose rows need only be counted
    std::vector<Entity> subject_bound_;
};

}  // namespace kith::detail::engine
