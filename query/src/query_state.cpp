// Keeps a query's plan current, and runs it in the cheapest way that gives what was asked for.
#include "query_state.hpp"

#include "held_blocks.hpp"
#include "resolve/terms.hpp"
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
    [[nodiscard]] std::uint64_t rows() const { return std::min(rows_, limit_); }

private:
    std::uint64_t limit_;
    std::uint64_t rows_ = 0;
};

/// Borrows an idle runner for one run, or makes one if that is in use further up the stack.
class BorrowedRunner {
public:
    BorrowedRunner(std::unique_ptr<Runner>& home, const Plan& plan, std::span<const Slot> wanted)
        : home_{home}, runner_{home ? std::move(home) : std::make_unique<Runner>(plan, wanted)} {}
    BorrowedRunner(const BorrowedRunner&) = delete;
    BorrowedRunner& operator=(const BorrowedRunner&) = delete;
    ~BorrowedRunner() { home_ = std::move(runner_); }

    Runner& operator*() const { return *runner_; }
    Runner* operator->() const { return runner_.get(); }

private:
    std::unique_ptr<Runner>& home_;
    std::unique_ptr<Runner> runner_;
};

// Any edit to a store raises its count. A table that is deleted was emptied first, which shows in the sum of rows.
std::uint64_t version_of(const Storage& storage, std::span<const Index> ids) {
    std::uint64_t version = hash_combine(1, 2 * storage.schema_version());
    for (const Index id : ids) {
        const IdRecord* record = storage.id(id);
        if (!record) continue;
        std::uint64_t edited =
            std::max(record->relation ? record->relation->edited : 0, record->sparse ? record->sparse->edited : 0);
        for (const TableId table : record->tables()) edited = std::max(edited, storage.tables[table]->edited);
        version = hash_combine(hash_combine(version, 2 * edited), 2 * holder_count(storage, id));
    }
    return version;
}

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

PreparedPlan::PreparedPlan(const State& state, const Resolved& query, const std::vector<bool>& bound)
    : plan{state, query}, checked_at{state.storage().edits()} {
    lower(plan, bound);
    order_steps(plan);
}

// Finding the version visits every table of the plan's ids, so it is left unknown if finding the rows costs less.
bool PreparedPlan::is_unedited() {
    const Storage& storage = plan.state.storage();
    if (std::exchange(version_at, storage.edits()) == storage.edits()) return true;
    std::size_t tables = 0;
    for (const Index id : plan.dependencies) tables += storage.id(id) ? storage.id(id)->tables().size() : 0;
    const std::uint64_t present = tables / 4 <= rows ? version_of(storage, plan.dependencies) : 0;
    return std::exchange(version, present) == present && present != 0;
}

std::shared_ptr<PreparedPlan> QueryState::prepare(std::shared_ptr<PreparedPlan>& kept, std::span<const Entity> bound) {
    const std::uint64_t edits = state_.storage().edits();
    const auto holds = [](Facts& facts) { return facts.traits_still_hold() && facts.counts_still_hold(); };
    if (!kept || (kept->checked_at != edits && !holds(kept->plan.facts))) {
        std::vector<bool> variables;
        for (const Entity entity : bound) variables.push_back(static_cast<bool>(entity));
        kept = std::make_shared<PreparedPlan>(state_, query_, variables);
    }
    kept->checked_at = edits;
    return kept;
}

void QueryState::bind(Variable variable, Entity entity) {
    bound_.resize(query_.variables.size());
    const Entity before = std::exchange(bound_[variable], entity);
    if (before != entity) forget_rows();
    if (!before != !entity) main_ = for_subject_ = nullptr;
}

void QueryState::forget_rows() {
    if (!main_) return;
    main_->replay = nullptr;
    main_->version = 0;
    main_->version_at = 0;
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
    BorrowedRunner {
        prepared.counting, prepared.plan, {}
    } -> run(input, counter, true);
    return counter.rows();
}

std::uint64_t QueryState::count(Meter& meter, std::uint64_t limit) {
    const State::Lock lock{state_};
    const std::shared_ptr<PreparedPlan> prepared = prepare(main_, bound_);
    if (query_.aggregates()) return find_rows(*prepared, meter, limit)->size();
    for (const Stage& stage : query_.tree.stages)
        limit = stage.kind == Stage::Kind::limit ? std::min(limit, stage.limit) : limit;
    return count_terms(*prepared, {bound_, since_, meter}, std::min(limit, limit_));
}

bool QueryState::matches(Entity entity) {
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
    auto matches = std::make_shared<RowList>(plan, plan.cascade || ordering_.any() ? unlimited : leading_limit(limit));
    if (spent) matches->reuse(std::move(*spent));
    {
        const BorrowedRunner runner{only_counts ? prepared.counting : prepared.listing, plan,
                                    only_counts ? std::span<const Slot>{} : plan.kept};
        Counter counter{unlimited};
        runner->run({bound_, since_, meter}, only_counts ? static_cast<Consumer&>(counter) : *matches, true);
        matches->take_fixed(*runner);
        if (only_counts) matches->set_count(counter.rows());
    }
    if (meter.stopped()) {
        matches->truncate(0);
        return matches;
    }
    if (!only_counts) matches->order(ordering_);
    for (const PlannedStage& stage : std::span{plan.stages}.subspan(only_counts ? 1 : 0)) {
        if (meter.spend(matches->size())) matches->apply(stage);
    }
    matches->truncate(meter.stopped() ? 0 : std::min(limit, limit_));
    matches->finish();
    return matches;
}

// Rows with typed values are kept once they have been the same for two runs, or at once if they had to be listed
// anyway.
std::shared_ptr<const RowList> QueryState::kept_rows(PreparedPlan& prepared, Meter& meter, bool wanted) {
    const Plan& plan = prepared.plan;
    wanted = wanted || reorders(plan);
    const bool replays = plan.replayable && !ordering_.any() && (plan.scanned == 0 || plan.cascade) &&
                         std::ranges::any_of(query_.typed, [](const TypedField& field) { return !field.tag; }) &&
                         std::ranges::all_of(bound_, [&](Entity entity) { return !entity || state_.alive(entity); });
    if (!replays) return wanted ? find_rows(prepared, meter, unlimited) : nullptr;

    const Storage& storage = state_.storage();
    const bool same = prepared.is_unedited();
    std::shared_ptr<RowList> stale;
    if (!same) stale = std::move(prepared.replay);  // dropped, but for its memory
    if (prepared.replay) return meter.spend(prepared.replay->size()) ? prepared.replay : nullptr;

    const std::uint64_t most = 4 * storage.entities.count();
    if (!wanted && !(same && prepared.rows <= most)) return nullptr;
    const std::shared_ptr<RowList> matches =
        find_rows(prepared, meter, unlimited, stale.use_count() == 1 ? stale.get() : nullptr);
    prepared.rows = matches->size();
    if (!meter.stopped() && matches->size() <= most) prepared.replay = matches;
    return matches;
}

void QueryState::stream(PreparedPlan& prepared, Meter& meter, BlockSink sink, std::uint64_t limit) {
    const BorrowedRunner runner{prepared.listing, prepared.plan, prepared.plan.kept};
    runner->streamer().start(sink, leading_limit(limit));
    prepared.rows = unlimited;
    runner->run({bound_, since_, meter}, runner->streamer(), true);
    if (limit == unlimited && !meter.stopped()) prepared.rows = runner->streamer().rows();
}

void QueryState::run(Meter& meter, BlockSink sink) {
    const State::Lock lock{state_};
    const std::shared_ptr<PreparedPlan> prepared = prepare(main_, bound_);
    if (prepared->plan.filters_changes) {
        // All rows are found before any is marked, so that the run does not see its own writes.
        const QueryBlocks blocks = collect(meter, 0);
        for (auto [block, last] = blocks.all(); block != last; ++block) sink(*block);
        return;
    }
    const auto mark_and_give = [&](const Block& block) {
        mark_writes(block, state_.storage().now());
        sink(block);
    };
    const std::shared_ptr<const RowList> matches = kept_rows(*prepared, meter, false);
    if (!matches) return stream(*prepared, meter, mark_and_give, unlimited);
    if (matches->size() != 0) mark_and_give(matches->block());
}

void QueryState::peek(BlockSink sink, std::uint64_t limit) {
    const State::Lock lock{state_};
    const std::shared_ptr<PreparedPlan> prepared = prepare(main_, bound_);
    Meter meter;
    if (!reorders(prepared->plan)) return stream(*prepared, meter, sink, limit);
    const std::shared_ptr<RowList> matches = find_rows(*prepared, meter, limit);
    if (matches->size() != 0) sink(matches->block());
}

QueryBlocks QueryState::collect(Meter& meter, std::size_t rows) {
    constexpr std::size_t whole = std::size_t{1} << 31U;
    rows = rows == 0 || rows > whole ? whole : (rows + block_rows - 1) / block_rows * block_rows;
    QueryBlocks blocks;
    blocks.held_ = new QueryBlocks::Held{State::Lock{state_}};
    QueryBlocks::Held& held = *blocks.held_;
    held.prepared = prepare(main_, bound_);
    const Plan& plan = held.prepared->plan;
    const Tick tick = plan.filters_changes ? state_.storage().advance_clock() : state_.storage().now();

    held.matches = kept_rows(*held.prepared, meter, plan.scanned == 0);
    if (held.matches) {
        held.add(held.matches->block(), rows);
    } else {
        stream(*held.prepared, meter, [&](const Block& block) { held.add(block, rows); }, unlimited);
    }
    if (meter.stopped()) return {};
    for (const Block& block : held.blocks) mark_writes(block, tick);
    if (plan.filters_changes) since_ = tick;
    return blocks;
}

// It plans anew, as a kept plan's estimates may be out of date where they decided nothing.
Explanation QueryState::explain(Meter& meter) {
    const State::Lock lock{state_};
    std::shared_ptr<PreparedPlan> prepared;
    const Plan& plan = prepare(prepared, bound_)->plan;
    Runner runner{plan, {}};
    Counter counter{unlimited};
    runner.run({bound_, since_, meter}, counter, true);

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
