// Keeps a query's plan current, and runs it in the cheapest way that gives what was asked for.
#include "query_state.hpp"

#include "held_blocks.hpp"
#include "resolve/terms.hpp"
#include "run/loop_writes.hpp"
#include "syntax/parse.hpp"

namespace kith::detail::engine {
namespace {

class Counter final : public Consumer {
public:
    explicit Counter(std::uint64_t limit) : limit_{limit} {}

    bool take(const Batch& batch) override { return (rows_ += batch.size) < limit_; }
    bool take_run(const Batch& /*outer*/, std::size_t /*row*/, const Table& /*table*/, std::uint32_t begin,
                  std::uint32_t end) override {
        return (rows_ += end - begin) < limit_;
    }
    // A selection waits until it is full, which a count that may end early should not.
    [[nodiscard]] bool takes_selections() const override { return limit_ == QueryState::unlimited; }
    bool take_selection(const Batch& /*outer*/, std::size_t /*row*/, const Table& /*table*/,
                        std::span<const std::uint32_t> rows) override {
        return (rows_ += rows.size()) < limit_;
    }
    [[nodiscard]] std::uint64_t rows() const { return std::min(rows_, limit_); }

private:
    std::uint64_t limit_;
    std::uint64_t rows_ = 0;
};

bool is_plain_count(const PlannedStage& stage) {
    return stage.stage->kind == Stage::Kind::aggregate && stage.stage->aggregate == Aggregate::count &&
           stage.by.empty();
}

void list_steps(const Plan& plan, const Pipeline& pipeline, const Runner& runner, std::size_t depth, Explanation& out) {
    for (const Step& step : pipeline) {
        out.steps.push_back({describe(plan, step), depth, step.estimated_rows, runner.rows_of(step)});
        for (const Pipeline& body : step.bodies) {
            const std::size_t first = out.steps.size();
            list_steps(plan, body, runner, depth + 1, out);
            if (&body != step.bodies.data() && !body.empty()) out.steps[first].description.insert(0, "or ");
        }
    }
}

}  // namespace

std::shared_ptr<PreparedPlan> QueryState::prepare(std::shared_ptr<PreparedPlan>& kept, std::span<const Entity> bound) {
    PreparedPlan::update(kept, state_, query_, bound);
    return kept;
}

void QueryState::bind(Variable variable, Entity entity) {
    bound_.resize(query_.variables.size());
    const Entity before = std::exchange(bound_[variable], entity);
    if (before != entity) forget_rows();
    if (!before != !entity) main_ = for_subject_ = nullptr;
}

void QueryState::forget_rows() {
    table_blocks_.outdate();
    if (main_) main_->forget_rows();
}

bool QueryState::bound_are_alive() const {
    return std::ranges::all_of(bound_, [&](Entity entity) { return !entity || state_.alive(entity); });
}

bool QueryState::reorders(const Plan& plan) const {
    const auto is_limit = [](const Stage& stage) { return stage.kind == Stage::Kind::limit; };
    return plan.cascade || ordering_.any() || !std::ranges::all_of(query_.tree.stages, is_limit);
}

std::uint64_t QueryState::leading_limit(std::uint64_t last) const {
    std::uint64_t limit = unlimited;
    for (const Stage& stage : query_.tree.stages) {
        if (stage.kind != Stage::Kind::limit) return limit;
        limit = std::min(limit, stage.limit);
    }
    return std::min({limit, limit_, last});
}

std::uint64_t QueryState::count_terms(PreparedPlan& prepared, const RunInput& input, std::uint64_t limit) {
    Counter counter{limit};
    const BorrowedRunner runner{prepared, limit == 1 ? RunnerKind::first_row : RunnerKind::counting};
    runner->run(input, counter);
    return counter.rows();
}

KITH_NOINLINE bool QueryState::ask_to_run(Purpose purpose) const {
    std::vector<Index> written;
    for (const TypedField& field : query_.typed) {
        if (purpose == Purpose::writing && field.writes && state_.alive(field.type))
            written.push_back(field.type.index);
    }
    return state_.admits_run(written);
}

std::uint64_t QueryState::count(Meter& meter, std::uint64_t limit) {
    if (!may_run(Purpose::reading)) return 0;
    const State::Lock lock{state_};
    if (!meter.has_budget() && table_blocks_.is_current(state_.storage()))
        return std::min<std::uint64_t>(limit, table_blocks_.rows());
    const std::shared_ptr<PreparedPlan> prepared = prepare(main_, bound_);
    if (query_.aggregates()) return find_rows(*prepared, meter, limit)->size();
    for (const Stage& stage : query_.tree.stages)
        limit = stage.kind == Stage::Kind::limit ? std::min(limit, stage.limit) : limit;
    return count_terms(*prepared, {bound_, since_, meter}, std::min(limit, limit_));
}

bool QueryState::matches(Entity entity) {
    if (!may_run(Purpose::reading)) return false;
    const bool other_subject = !bound_.empty() && bound_[this_variable] && bound_[this_variable] != entity;
    if (!state_.alive(entity) || !query_.outer[this_variable] || other_subject) return false;
    subject_bound_ = bound_;
    subject_bound_.resize(query_.variables.size());
    subject_bound_[this_variable] = entity;
    Meter meter;
    return count_terms(*prepare(for_subject_, subject_bound_), {subject_bound_, since_, meter}, 1) != 0;
}

std::shared_ptr<RowList> QueryState::find_rows(PreparedPlan& prepared, Meter& meter, std::uint64_t limit,
                                               RowList* spent) {
    const Plan& plan = prepared.plan;
    const bool only_counts = !plan.stages.empty() && is_plain_count(plan.stages[0]);
    auto list = std::make_shared<RowList>(plan, plan.cascade || ordering_.any() ? unlimited : leading_limit(limit));
    if (spent) list->reuse(std::move(*spent));
    {
        const BorrowedRunner runner{prepared, only_counts ? RunnerKind::counting : RunnerKind::listing};
        Counter counter{unlimited};
        runner->run({bound_, since_, meter}, only_counts ? static_cast<Consumer&>(counter) : *list);
        list->take_fixed(*runner);
        if (only_counts) list->set_count(counter.rows());
    }
    if (meter.stopped()) {
        list->truncate(0);
        return list;
    }
    list->last_orders() = std::move(prepared.last_orders);
    if (!only_counts) list->order(ordering_);
    for (const PlannedStage& stage : std::span{plan.stages}.subspan(only_counts ? 1 : 0)) {
        if (meter.spend(list->size())) list->apply(stage);
    }
    prepared.last_orders = std::move(list->last_orders());
    list->truncate(meter.stopped() ? 0 : std::min(limit, limit_));
    list->finish();
    return list;
}

std::shared_ptr<const KeptRows> QueryState::kept_rows(PreparedPlan& prepared, Meter& meter, bool must_list) {
    const bool only_groups = !ordering_.by_rows && !ordering_.by_values && limit_ == unlimited;
    if (!prepared.plan.patching || meter.has_budget() || !only_groups || !query_.tree.stages.empty() ||
        !bound_are_alive())
        return nullptr;
    return prepared.kept_rows({bound_, since_, meter}, ordering_.group, must_list || reorders(prepared.plan));
}

// Rows with typed values are replayed once they have been the same for two runs, or at once if they had to be listed
// anyway.
std::shared_ptr<const RowList> QueryState::listed_rows(PreparedPlan& prepared, Meter& meter, bool must_list) {
    const Plan& plan = prepared.plan;
    must_list = must_list || reorders(plan);
    const bool replays = plan.replayable && !ordering_.any() && (plan.scanned == 0 || plan.cascade) &&
                         !std::ranges::all_of(query_.typed, &TypedField::tag) && bound_are_alive();
    if (!replays) return must_list ? find_rows(prepared, meter, unlimited) : nullptr;

    const bool unedited = prepared.is_unedited();
    std::shared_ptr<RowList> stale;
    if (!unedited) stale = std::move(prepared.replay);  // its rows are dropped, and its memory is used again
    if (prepared.replay) return meter.spend(prepared.replay->size()) ? prepared.replay : nullptr;

    if (!must_list && !(unedited && prepared.rows <= most_rows_to_keep(plan))) return nullptr;
    const std::shared_ptr<RowList> list =
        find_rows(prepared, meter, unlimited, stale.use_count() == 1 ? stale.get() : nullptr);
    prepared.rows = list->size();
    if (!meter.stopped() && list->size() <= most_rows_to_keep(plan)) prepared.replay = list;
    return list;
}

void QueryState::stream(PreparedPlan& prepared, Meter& meter, BlockSink sink, std::uint64_t limit, RowLayout layout) {
    const BorrowedRunner runner{prepared, limit == 1 ? RunnerKind::first_row : RunnerKind::listing};
    runner->streamer().start(sink, leading_limit(limit), layout);
    runner->run({bound_, since_, meter}, runner->streamer());
    if (limit == unlimited && !meter.stopped()) prepared.rows = runner->streamer().rows();
}

bool QueryState::update_table_blocks() {
    if (!is_as_compiled()) return false;
    PreparedPlan::update(main_, state_, query_, bound_);
    if (!main_->plan.is_plain_scan) return false;
    table_blocks_.update(main_);
    return table_blocks_.is_current(state_.storage());
}

void QueryState::run(BlockSink sink, RowLayout layout) {
    if (!may_run(Purpose::writing)) return;
    const State::Lock lock{state_};
    if (KITH_LIKELY(table_blocks_.is_current(state_.storage())) || update_table_blocks()) {
        const LoopWrites writes{state_.storage(), query_.typed};
        return table_blocks_.deliver(sink);
    }
    Meter meter;
    run(meter, layout, sink);
}

void QueryState::run(Meter& meter, RowLayout layout, BlockSink sink) {
    if (!may_run(Purpose::writing)) return;
    const State::Lock lock{state_};
    const std::shared_ptr<PreparedPlan> prepared = prepare(main_, bound_);
    if (prepared->plan.filters_changes) {
        // All rows are found before any is marked, so that the run does not see its own writes.
        const QueryBlocks blocks = collect(meter, 0);
        for (auto [block, last] = blocks.all(); block != last; ++block) sink(*block);
        return;
    }
    std::optional<LoopWrites> writes;  // from the first block on, so that the rows are found before any write
    const auto mark_and_give = [&](const Block& block) {
        if (!writes) writes.emplace(state_.storage(), query_.typed);
        mark_writes(block, state_.storage().now());
        sink(block);
    };
    if (const std::shared_ptr<const KeptRows> kept = kept_rows(*prepared, meter, false))
        return kept->deliver(mark_and_give);
    const std::shared_ptr<const RowList> list = listed_rows(*prepared, meter, false);
    if (!list) return stream(*prepared, meter, mark_and_give, unlimited, layout);
    if (list->size() != 0) mark_and_give(list->block());
}

void QueryState::peek(BlockSink sink, std::uint64_t limit) {
    if (!may_run(Purpose::reading)) return;
    const State::Lock lock{state_};
    const std::shared_ptr<PreparedPlan> prepared = prepare(main_, bound_);
    Meter meter;
    if (!reorders(prepared->plan)) return stream(*prepared, meter, sink, limit);
    const std::shared_ptr<RowList> list = find_rows(*prepared, meter, limit);
    if (list->size() != 0) sink(list->block());
}

QueryBlocks QueryState::collect(Meter& meter, std::size_t rows) {
    if (!may_run(Purpose::writing)) return {};
    constexpr std::size_t whole = std::size_t{1} << 31U;
    rows = rows == 0 || rows > whole ? whole : (rows + block_rows - 1) / block_rows * block_rows;
    QueryBlocks blocks;
    blocks.held_ = new QueryBlocks::Held{State::Lock{state_}};
    QueryBlocks::Held& held = *blocks.held_;
    held.prepared = prepare(main_, bound_);
    const Plan& plan = held.prepared->plan;
    const Tick tick = plan.filters_changes ? state_.storage().advance_clock() : state_.storage().now();

    const bool must_list = plan.scanned == 0;
    held.kept = kept_rows(*held.prepared, meter, must_list);
    if (!held.kept) held.listed = listed_rows(*held.prepared, meter, must_list);
    if (plan.is_plain_scan && (table_blocks_.is_current(state_.storage()) || update_table_blocks())) {
        held.add_tables(table_blocks_, rows);
    } else if (held.kept) {
        held.plan_parts(held.kept->level_sizes(), rows);
        held.kept->deliver([&](const Block& block) { held.add_listed(block); });
    } else if (held.listed) {
        held.plan_parts(held.listed->level_sizes(), rows);
        if (held.listed->size() != 0) held.add_listed(held.listed->block());
    } else {
        stream(*held.prepared, meter, [&](const Block& block) { held.add_run(block, rows); }, unlimited);
    }
    if (meter.stopped()) return {};
    held.writes.emplace(state_.storage(), query_.typed);
    for (const Block& block : held.blocks) mark_writes(block, tick);
    if (plan.filters_changes) since_ = tick;
    return blocks;
}

// It plans anew, as a kept plan's estimates may be out of date where they decided nothing.
Explanation QueryState::explain(Meter& meter) {
    if (!may_run(Purpose::reading)) return {};
    const State::Lock lock{state_};
    std::shared_ptr<PreparedPlan> prepared;
    const Plan& plan = prepare(prepared, bound_)->plan;
    Runner runner{plan, plan.steps, {}};
    Counter counter{unlimited};
    runner.run({bound_, since_, meter}, counter);

    Explanation explanation{.hints = hints_for(plan), .rows = count(meter)};
    list_steps(plan, plan.steps, runner, 0, explanation);
    const auto add = [&](std::string description, std::uint64_t rows) {
        explanation.steps.push_back({std::move(description), 0, static_cast<double>(rows), rows});
    };
    if (plan.cascade) add("order by depth", counter.rows());
    std::string stages;
    for (const Stage& stage : query_.tree.stages) {
        stages += (stages.empty() ? "" : " |> ") +
                  syntax::print(stage, [&](Entity entity) { return printed_path(state_, entity); });
    }
    if (!stages.empty()) add(stages, explanation.rows);
    return explanation;
}

}  // namespace kith::detail::engine
