// Chooses, at each poll, between doing nothing, finding slices again and running the whole query.
#include "watch/watch_state.hpp"

namespace kith::detail::engine::watching {
namespace {

// In the steps of a `Budget`, roughly: what filing a match costs, and what finding a slice again does.
constexpr std::uint64_t steps_of_match = 32;
constexpr std::uint64_t steps_of_slice = 64;
/// So much work is never worth a whole run, which would first have to be planned.
constexpr std::uint64_t negligible_steps = 256 * steps_of_slice;

}  // namespace

WatchState::WatchState(QueryBase query)
    : query_{std::move(query)},
      inside_{QueryState::of(query_)},
      state_{inside_.state()},
      upkeep_{upkeep_of(inside_)},
      tracer_{inside_.state(), present_reads()},
      answer_{state_.world(), query_.columns().empty() ? query_.variables() : query_.columns(),
              !query_.columns().empty()} {}

Reads WatchState::present_reads() const { return reads_of(state_, inside_.query(), inside_.bound(), upkeep_); }

Result<WatchChanges> WatchState::poll(const Budget& budget) {
    KITH_TRY(query_.check_parameters());
    KITH_TRY(state_.check_whole());
    if (state_.storage().is_in_flux()) KITH_TRY(state_.check_unlocked());
    if (!start_) answer_.drop_those_that_left();
    if (!start_ && answer_.is_mostly_empty()) start_ = reported();
    if (start_) {
        must_start_over_ = true;
        answer_.reset(*start_);
        last_copy_ = std::exchange(start_, nullptr);
    }
    if (must_start_over_ || !tracer_.is_current() || !upkeep_.runs_always.empty()) KITH_TRY(update(budget));
    const WatchChanges changes = answer_.report();
    if (!changes.empty()) last_copy_.reset();
    return changes;
}

Result<> WatchState::update(const Budget& budget) {
    const State::Lock lock{state_};
    bool is_done = false;
    if (std::exchange(must_start_over_, true) || !tracer_.assumptions_hold()) {
        tracer_.restart(present_reads());
        if (upkeep_.is_sliced)
            sliced_.emplace(state_, inside_.query(), inside_.bound(), tracer_.reads().anchors, answer_);
    } else {
        const Result<bool> updated = update_slices(budget);
        KITH_TRY(updated);
        is_done = *updated && upkeep_.runs_always.empty();
    }
    if (!is_done) KITH_TRY(run_whole(budget));
    must_start_over_ = false;
    return {};
}

// What a slice costs shows only as it is found, so it gives up once it has done the work of a whole run.
Result<bool> WatchState::update_slices(const Budget& budget) {
    const std::uint64_t allowance = negligible_steps + whole_steps_;
    if (!tracer_.trace(static_cast<std::size_t>(std::min<std::uint64_t>(allowance / steps_of_slice, 1U << 28U)),
                       slices_))
        return false;
    if (slices_.empty()) return true;

    Budget limited{.steps = budget.steps != 0 ? std::min(budget.steps, allowance) : allowance,
                   .seconds = budget.seconds};
    if (budget.cancel) limited.cancel = [&] { return budget.cancel(); };
    Meter meter{&limited};
    sliced_->find_again(slices_, meter);
    slices_found_ += slices_.size();
    const bool used_allowance_up = limited.steps == allowance && meter.spent() > allowance;
    if (!used_allowance_up) KITH_TRY(meter.outcome());
    return !meter.stopped();
}

Result<> WatchState::run_whole(const Budget& budget) {
    Meter meter{budget.steps != 0 || budget.seconds > 0 || budget.cancel ? &budget : nullptr};
    if (sliced_) {
        sliced_->find_all(meter);
        whole_steps_ = meter.spent() + steps_of_match * sliced_->size();
    } else {
        run_query(meter);
    }
    ++whole_runs_;
    return meter.outcome();
}

void WatchState::run_query(Meter& meter) {
    answer_.withdraw_all();
    const RowShape shape = answer_.shape();
    const auto take = [&](const Block& block) {
        for (std::size_t index = block.begin; index < block.end; ++index) {
            const Row row{block, index};
            for (std::size_t i = 0; i < shape.size; ++i)
                shape.has_cells ? packed_.set_cell(i, row.cell(i)) : packed_.set_variable(i, row.var(i));
            answer_.support(packed_.view());
        }
    };
    if (upkeep_.filters_changes) return inside_.run(meter, RowLayout::any, take);
    inside_.peek(meter, take, QueryState::unlimited);
}

WatchExplanation WatchState::explain() const {
    WatchExplanation explanation = describe_reads(state_, inside_.query(), present_reads(), upkeep_);
    explanation.whole_runs = whole_runs_;
    explanation.slices = slices_found_;
    return explanation;
}

ReportedRows WatchState::reported() const {
    if (start_) return start_;
    ReportedRows rows = last_copy_.lock();
    if (!rows) rows = std::make_shared<const SavedRows>(answer_.reported_rows());
    last_copy_ = rows;
    return rows;
}

// The rows that the latest poll gave stay valid, as a callback may be what restores.
void WatchState::restore(const void* saved) {
    if (saved) {
        start_ = std::make_shared<SavedRows>(*static_cast<const SavedRows*>(saved));
        return;
    }
    const bool has_rows = query_.check_parameters() && update({});
    start_ = std::make_shared<SavedRows>(has_rows ? answer_.present_rows() : SavedRows{});
}

}  // namespace kith::detail::engine::watching
