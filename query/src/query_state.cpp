// Keeps a query's plan current, and runs it in the cheapest way that gives what was asked for.
#include "query_state.hpp"

#include "expression/parameters.hpp"
#include "held_blocks.hpp"
#include "index/sort_bar.hpp"
#include "kith/core/buffer.hpp"
#include "resolve/terms.hpp"
#include "rules/solver.hpp"
#include "run/loop_writes.hpp"
#include "run/weights.hpp"
#include "syntax/parse.hpp"

namespace kith::detail::engine {
namespace {

class Counter final : public Consumer {
public:
    explicit Counter(std::uint64_t limit, WeightSlots weight = {}) : limit_{limit}, weight_{weight} {}

    bool take(const Batch& batch) override { return add(Weights{weight_, batch}.total(batch.size)); }
    bool take_run(const Batch& /*outer*/, std::size_t /*row*/, const Table& /*table*/, std::uint32_t begin,
                  std::uint32_t end) override {
        return add(Weight{end - begin});
    }
    // A selection waits until it is full, which a count that may end early should not.
    [[nodiscard]] bool takes_selections() const override { return limit_ == QueryState::unlimited; }
    bool take_selection(const Batch& /*outer*/, std::size_t /*row*/, const Table& /*table*/,
                        std::span<const std::uint32_t> rows) override {
        return add(Weight{rows.size()});
    }
    [[nodiscard]] std::uint64_t rows() const { return std::min(rows_.to_integer(), limit_); }

private:
    bool add(Weight more) { return (rows_ += more).to_integer() < limit_; }

    std::uint64_t limit_;
    WeightSlots weight_;
    Weight rows_;
};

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
    PreparedPlan::update(kept, state_, query_, bound, ordering_.any() ? Taker::list : Taker::stages);
    return kept;
}

void QueryState::bind(Variable variable, Entity entity) {
    bound_.resize(query_.variables.size());
    const Entity before = std::exchange(bound_[variable], entity);
    if (before != entity) forget_rows();
    const bool was_listed = query_.listed.variable == variable;
    if (was_listed) query_.listed = {};
    if (was_listed || !before != !entity) main_ = for_subject_ = for_count_ = nullptr;
}

Result<> QueryState::bind_each(Variable variable, std::span<const Entity> entities) {
    ListedEntities& listed = query_.listed;
    if (listed.variable.value_or(variable) != variable) {
        return Error{ErrorCode::invalid, "only one variable can be bound to a list, and $" +
                                             query_.variables[listed.variable.value_or(0)] + " is"};
    }
    if (!listed.variable) {
        bind(variable, {});
        forget_rows();
        main_ = for_subject_ = for_count_ = nullptr;
        listed.variable = variable;
    }
    IndexSet seen;
    listed.entities.clear();
    std::ranges::copy_if(entities, std::back_inserter(listed.entities),
                         [&](Entity entity) { return state_.alive(entity) && seen.insert(entity.index); });
    return {};
}

void QueryState::forget_rows() {
    table_blocks_.outdate();
    if (main_) main_->forget_rows();
}

bool QueryState::bound_are_alive() const {
    return std::ranges::all_of(bound_, [&](Entity entity) { return !entity || state_.alive(entity); });
}

// A value of the type that the parameter had changes no plan.
Result<> QueryState::set_parameter(std::uint32_t number, const QueryCell& value) {
    Parameter& parameter = query_.parameters->list[number];
    const bool fits_as_before = (value.is_number() && parameter.type().kind == ValueClass::number) ||
                                (value.kind == QueryCell::Kind::entity && parameter.type().kind == ValueClass::entity);
    if (fits_as_before) {
        parameter.set(value);
        return {};
    }
    Parameter before = parameter;
    parameter.set(value);
    if (const Result<> fits = check_types(state_, query_); !fits) {
        parameter = std::move(before);
        Error error = fits.error();
        error.message.insert(0, '@' + parameter.name() + " cannot have this value: ");
        return error;
    }
    if (before.type().kind != parameter.type().kind) main_ = for_subject_ = for_count_ = nullptr;
    is_incomplete_ = lacks_parts();
    return {};
}

bool QueryState::lacks_parts() const {
    if (query_.parameters && !std::ranges::all_of(query_.parameters->list, &Parameter::is_set)) return true;
    return std::ranges::any_of(query_.typed, [](const TypedField& field) { return !field.type; });
}

// No text can have named such a type, so its term is one that the resolver added.
void QueryState::find_late_types() {
    for (Term& term : query_.tree.terms) {
        if (term.typed < 0 || query_.typed[term.typed].type) continue;
        TypedField& field = query_.typed[term.typed];
        field.type = term.left.first.entity = Access::type_slots(state_.world()).find(*field.native);
        if (!field.type) continue;
        forget_rows();
        main_ = for_subject_ = for_count_ = nullptr;
    }
    is_incomplete_ = lacks_parts();
}

Result<> QueryState::check_parameters() const {
    if (!is_incomplete_ || !query_.parameters) return {};
    const auto unset = std::ranges::find_if_not(query_.parameters->list, &Parameter::is_set);
    if (unset == query_.parameters->list.end()) return {};
    return Error{ErrorCode::invalid, "the parameter @" + unset->name() + " has no value"};
}

std::uint64_t QueryState::least_limit(std::uint64_t last) const {
    for (const Stage& stage : query_.tree.stages) last = std::min(last, stage.is_plain_limit() ? stage.rows : last);
    return std::min(last, limit_);
}

std::uint64_t QueryState::count_terms(PreparedPlan& prepared, const RunInput& input, std::uint64_t limit) {
    Counter counter{limit, prepared.plan.weight};
    const BorrowedRunner runner{prepared, limit == 1 ? RunnerKind::first_row : RunnerKind::counting};
    runner->run(input, counter);
    return counter.rows();
}

KITH_NOINLINE bool QueryState::ask_to_run(Purpose purpose) {
    state_.world().check(check_parameters());
    if (is_incomplete_) find_late_types();
    if (!state_.guards_runs()) return true;
    Buffer<Index, 16> written;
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
    const auto keeps_every_row = [](const Stage& stage) {
        return stage.is_plain_limit() || stage.is_edit() || stage.kind == Stage::Kind::sort ||
               stage.kind == Stage::Kind::select;
    };
    const bool counts_terms = std::ranges::all_of(query_.tree.stages, keeps_every_row);
    if (counts_terms && least_limit(limit) == unlimited) {
        PreparedPlan::update(for_count_, state_, query_, bound_, Taker::counter);
        const std::shared_ptr<PreparedPlan> counting = for_count_;
        return count_terms(*counting, {bound_, since_, meter}, unlimited);
    }
    const std::shared_ptr<PreparedPlan> prepared = prepare(main_, bound_);
    if (counts_terms || !has_stages(prepared->plan))
        return count_terms(*prepared, {bound_, since_, meter}, least_limit(limit));
    Counter counter{std::min(limit, limit_)};
    run_stages(*prepared, *BorrowedRunner{*prepared, RunnerKind::staging}, meter, counter, limit);
    return counter.rows();
}

// An answer from an index calls nobody back, so it needs no lock, and the processor can overlap many of them.
Entity QueryState::first() {
    const bool may_find_by_key = query_.parameters && !is_incomplete_ && query_.tree.stages.empty();
    if (may_find_by_key && is_as_compiled() && !state_.guards_runs()) {
        PreparedPlan::update(main_, state_, query_, bound_, Taker::stages);
        if (const std::optional<Index> subject = main_->key_shortcut.only_row()) return state_.handle(*subject);
    }
    Entity found;
    peek([&](const Block& block) { found = Row{block, block.begin}.entity(); }, 1);
    return found;
}

bool QueryState::matches(Entity entity) {
    if (!may_run(Purpose::reading)) return false;
    const bool other_subject = !bound_.empty() && bound_[this_variable] && bound_[this_variable] != entity;
    if (!state_.alive(entity) || !query_.outer[this_variable] || other_subject) return false;
    if (query_.listed.variable == this_variable && std::ranges::count(query_.listed.entities, entity) == 0)
        return false;
    subject_bound_ = bound_;
    subject_bound_.resize(query_.variables.size());
    subject_bound_[this_variable] = entity;
    Meter meter;
    PreparedPlan::update(for_subject_, state_, query_, subject_bound_, Taker::list);
    const std::shared_ptr<PreparedPlan> prepared = for_subject_;
    return count_terms(*prepared, {subject_bound_, since_, meter}, 1) != 0;
}

std::shared_ptr<RowList> QueryState::ordered_rows(PreparedPlan& prepared, Meter& meter, std::uint64_t limit) {
    std::shared_ptr<RowList> list = prepared.empty_list(reorders(prepared.plan) ? unlimited : limit);
    {
        const BorrowedRunner runner{prepared, RunnerKind::listing};
        runner->run({bound_, since_, meter}, *list);
        list->take_fixed(*runner);
    }
    prepared.drop_long_lists();
    if (meter.stopped()) return list;
    list->last_orders() = std::move(prepared.last_orders);
    list->order(ordering_);
    prepared.last_orders = std::move(list->last_orders());
    return list;
}

void QueryState::run_stages(PreparedPlan& prepared, Runner& runner, Meter& meter, Consumer& out, std::uint64_t limit) {
    // A run inside this one makes a chain of its own.
    std::unique_ptr<StageChain> chain = std::move(prepared.stages);
    if (!chain) chain = std::make_unique<StageChain>(prepared.plan);
    chain->start(runner, meter, out, std::min(limit, limit_));
    if (reorders(prepared.plan)) {
        const std::shared_ptr<RowList> list = ordered_rows(prepared, meter, unlimited);
        runner.fix_slots({bound_, since_, meter});
        chain->take_listed(list->block());
    } else {
        RunInput input{bound_, since_, meter};
        const std::optional<Scalar> bar =
            find_sort_bar(prepared.plan, runner, input, chain->wanted_of_first(), prepared.bar_trial);
        if (bar) input.sort_bar = &*bar;
        runner.run(input, *chain);
    }
    chain->finish();
    prepared.stages = std::move(chain);
}

std::shared_ptr<RowList> QueryState::find_rows(PreparedPlan& prepared, Meter& meter, std::uint64_t limit) {
    std::shared_ptr<RowList> list;
    if (has_stages(prepared.plan)) {
        list = prepared.empty_list(std::min(limit, limit_));
        if (ordering_.group) list->keep_groups();
        const BorrowedRunner runner{prepared, RunnerKind::staging};
        run_stages(prepared, *runner, meter, *list, limit);
        list->take_fixed(*runner);
        prepared.drop_long_lists();
    } else {
        list = ordered_rows(prepared, meter, least_limit(limit));
        list->truncate(least_limit(limit));
    }
    if (meter.stopped()) list->truncate(0);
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
    must_list = must_list || (reorders(plan) && !has_stages(plan));
    const bool replays = plan.replayable && !ordering_.any() && (plan.scanned == 0 || plan.cascade) &&
                         !std::ranges::all_of(query_.typed, &TypedField::tag) && bound_are_alive();
    if (!replays) return must_list ? find_rows(prepared, meter, unlimited) : nullptr;

    const bool unedited = prepared.is_unedited();
    if (!unedited) prepared.replay = nullptr;
    if (prepared.replay) return meter.spend(prepared.replay->size()) ? prepared.replay : nullptr;

    if (!must_list && !(unedited && prepared.rows <= most_rows_to_keep(plan))) return nullptr;
    const std::shared_ptr<RowList> list = find_rows(prepared, meter, unlimited);
    prepared.rows = list->size();
    if (!meter.stopped() && list->size() <= most_rows_to_keep(plan)) prepared.replay = list;
    return list;
}

void QueryState::stream(PreparedPlan& prepared, Meter& meter, BlockSink sink, std::uint64_t limit, RowLayout layout) {
    if (has_stages(prepared.plan)) {
        const BorrowedRunner runner{prepared, RunnerKind::staging};
        runner->streamer().start(sink, std::min(limit, limit_), layout);
        return run_stages(prepared, *runner, meter, runner->streamer(), limit);
    }
    const BorrowedRunner runner{prepared, limit == 1 ? RunnerKind::first_row : RunnerKind::listing};
    runner->streamer().start(sink, least_limit(limit), layout);
    runner->run({bound_, since_, meter}, runner->streamer());
    if (limit == unlimited && !meter.stopped()) prepared.rows = runner->streamer().rows();
}

bool QueryState::update_table_blocks() {
    if (!is_as_compiled()) return false;
    PreparedPlan::update(main_, state_, query_, bound_, Taker::stages);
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

void QueryState::peek(Meter& meter, BlockSink sink, std::uint64_t limit) {
    if (!may_run(Purpose::reading)) return;
    const State::Lock lock{state_};
    const std::shared_ptr<PreparedPlan> prepared = prepare(main_, bound_);
    if (!reorders(prepared->plan) || has_stages(prepared->plan)) return stream(*prepared, meter, sink, limit);
    const std::shared_ptr<RowList> list = find_rows(*prepared, meter, limit);
    if (list->size() != 0) sink(list->block());
}

QueryBlocks QueryState::collect(Meter& meter, std::size_t rows) {
    if (!may_run(Purpose::writing)) return {};
    constexpr std::size_t whole = std::size_t{1} << 31U;
    rows = rows == 0 || rows > whole ? whole : (rows + block_rows - 1) / block_rows * block_rows;
    QueryBlocks blocks;
    const State::Lock lock{state_};
    blocks.held_ = QueryBlocks::Held::take(*prepare(main_, bound_));
    QueryBlocks::Held& held = *blocks.held_;
    held.lock.emplace(state_);
    held.prepared = main_;
    const Plan& plan = held.prepared->plan;
    const Tick tick = plan.filters_changes ? state_.storage().advance_clock() : state_.storage().now();

    const bool must_list = plan.scanned == 0 || has_stages(plan);
    held.kept = kept_rows(*held.prepared, meter, must_list);
    if (!held.kept) held.listed = listed_rows(*held.prepared, meter, must_list);
    if (plan.is_plain_scan && (table_blocks_.is_current(state_.storage()) || update_table_blocks())) {
        held.add_tables(table_blocks_, rows);
    } else if (held.kept) {
        held.kept->list_level_sizes(held.level_sizes);
        held.plan_parts(rows);
        held.kept->deliver([&](const Block& block) { held.add_listed(block); });
    } else if (held.listed) {
        held.listed->list_level_sizes(held.level_sizes);
        held.plan_parts(rows);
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
    Runner runner{plan, plan.steps, plan.staged};
    Counter matches{unlimited};
    runner.run({bound_, since_, meter}, matches);
    Explanation explanation{.hints = hints_for(plan)};
    list_steps(plan, plan.steps, runner, 0, explanation);
    // The stages run the steps again, which would count the rows of the rules twice.
    Explanation of_rules;
    if (const RuleSolver* solver = runner.solver()) {
        solver->explain(of_rules, [&](const Plan& body, const Runner& body_runner, std::size_t depth) {
            list_steps(body, body.steps, body_runner, depth, of_rules);
        });
    }
    const auto add = [&](std::string description, std::uint64_t rows) {
        explanation.steps.push_back({std::move(description), 0, static_cast<double>(rows), rows});
    };
    if (plan.cascade) add("order by depth", matches.rows());

    Counter answer{limit_};
    if (!plan.stages.empty()) run_stages(*prepared, runner, meter, answer, unlimited);
    for (std::size_t i = 0; i < plan.stages.size() && !plan.stages[i].stage->is_edit(); ++i) {
        add(syntax::print(*plan.stages[i].stage, [&](Entity entity) { return printed_path(state_, entity); }),
            prepared->stages->rows_of(i));
    }
    explanation.steps.insert(explanation.steps.end(), of_rules.steps.begin(), of_rules.steps.end());
    explanation.rows = plan.stages.empty() ? std::min(matches.rows(), limit_) : answer.rows();
    return explanation;
}

}  // namespace kith::detail::engine
