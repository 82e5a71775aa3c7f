// The inside of a query: its terms, its plans, and the choice of how each run delivers its rows.
#pragma once

#include <memory>
#include <vector>

#include "kith/query/query_base.hpp"
#include "run/row_list.hpp"

namespace kith::detail::engine {

/// A plan, with what is kept between its runs. A run shares it, as a run inside that one may plan anew.
struct PreparedPlan {
    PreparedPlan(const State& state, const Resolved& query, const std::vector<bool>& bound);

    /// Whether nothing that the rows rest on has been edited since the last call. It may say no when unsure.
    bool is_unedited();

    Plan plan;
    /// The storage's edit count when the plan's facts last held.
    std::uint64_t checked_at;
    /// Null while one is running.
    std::unique_ptr<Runner> counting;
    std::unique_ptr<Runner> listing;

    /// A hash of the edit counts of all that the rows rest on, when they were last found; and how many there were.
    std::uint64_t version = 0;
    std::uint64_t version_at = 0;
    std::uint64_t rows = 0;
    /// The rows of `version`, with the addresses of their values.
    std::shared_ptr<RowList> replay;
};

class QueryState {
public:
    static constexpr std::uint64_t unlimited = UINT64_MAX;

    QueryState(State& state, Resolved query) : state_{state}, query_{std::move(query)} {}
    static QueryState& of(const QueryBase& query) { return *query.state_; }

    [[nodiscard]] State& state() const { return state_; }
    [[nodiscard]] const Resolved& query() const { return query_; }

    void bind(Variable variable, Entity entity);
    [[nodiscard]] const Ordering& ordering() const { return ordering_; }
    /// For changing it.
    Ordering& ordering() {
        forget_rows();
        return ordering_;
    }
    void set_limit(std::uint64_t rows) {
        forget_rows();
        limit_ = rows;
    }

    std::uint64_t count(Meter& meter, std::uint64_t limit = unlimited);
    bool matches(Entity entity);
    /// Gives every row, and marks writes. Change filters then start from this run.
    void run(Meter& meter, BlockSink sink);
    /// Gives the first rows. It marks nothing, and leaves change filters where they were.
    void peek(BlockSink sink, std::uint64_t limit);
    QueryBlocks collect(Meter& meter, std::size_t rows);
    Explanation explain(Meter& meter);

private:
    /// Makes `kept` the plan that the world's present state calls for.
    std::shared_ptr<PreparedPlan> prepare(std::shared_ptr<PreparedPlan>& kept, std::span<const Entity> bound);
    static std::uint64_t count_terms(PreparedPlan& prepared, const RunInput& input, std::uint64_t limit);
    /// Runs the plan, the ordering and the stages.
    std::shared_ptr<RowList> find_rows(PreparedPlan& prepared, Meter& meter, std::uint64_t limit,
                                       RowList* spent = nullptr);
    /// All rows, replayed if possible. Unless they are `wanted`, null if streaming them is better.
    std::shared_ptr<const RowList> kept_rows(PreparedPlan& prepared, Meter& meter, bool wanted);
    void stream(PreparedPlan& prepared, Meter& meter, BlockSink sink, std::uint64_t limit);

    [[nodiscard]] bool reorders(const Plan& plan) const;
    /// The most rows that the stages before the first sort or aggregate let through.
    [[nodiscard]] std::uint64_t leading_limit(std::uint64_t last) const;
    void forget_rows();

    State& state_;
    Resolved query_;
    std::vector<Entity> bound_;  // by variable, or empty
    Ordering ordering_;
    std::uint64_t limit_ = unlimited;
    Tick since_ = 0;

    std::shared_ptr<PreparedPlan> main_;
    std::shared_ptr<PreparedPlan> for_subject_;  // with `$this` bound too
    std::vector<Entity> subject_bound_;
};

}  // namespace kith::detail::engine
