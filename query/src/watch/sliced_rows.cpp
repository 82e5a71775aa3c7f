// Runs the terms for all rows or for slices, and files each match.
#include "watch/sliced_rows.hpp"

#include <algorithm>
#include <bit>

#include "expression/binder.hpp"

namespace kith::detail::engine::watching {
namespace {

syntax::Key key_of(Ref word) { return {Expression::of({.first = std::move(word)})}; }

// Nothing if a field has since got a type that its stage cannot take. The query then has no rows.
std::optional<std::vector<ValueType>> column_types(const State& state, const Resolved& query, const Stage& stage) {
    Locator nowhere;
    Binder binder{state, query, nowhere};
    return binder.bind(stage) ? std::optional{binder.columns()} : std::nullopt;
}

}  // namespace

SlicedRows::SlicedRows(const State& state, const Resolved& query, std::span<const Entity> bound,
                       std::span<const Variable> anchors, Answer& answer)
    : state_{state},
      query_{query},
      bound_{bound.begin(), bound.end()},
      anchors_{anchors.begin(), anchors.end()},
      answer_{answer},
      anchor_entities_(anchors.size()) {
    Stage select{.kind = Stage::Kind::select};
    for (Variable variable = 0; variable < query.variables.size(); ++variable) {
        if (!query.is_visible(variable)) continue;
        if (std::ranges::count(anchors, variable) != 0) anchor_cells_.push_back(select.keys.size());
        select.keys.push_back(
            key_of({.kind = Ref::Kind::variable, .variable = variable, .text = query.variables[variable]}));
    }
    variable_cells_ = select.keys.size();

    const auto makes_columns = std::ranges::find_if(query.tree.stages, &Stage::makes_columns);
    if (makes_columns != query.tree.stages.end()) {
        last_ = &*makes_columns;
        select.keys.insert(select.keys.end(), last_->keys.begin(), last_->keys.end());
        for (const syntax::Fold& fold : last_->folds)
            select.keys.push_back(fold.key.value ? fold.key : key_of({.kind = Ref::Kind::number, .text = "1"}));
        values_.resize(last_->folds.size());
    }
    row_ = PackedRow{last_ ? RowShape{last_->keys.size(), true} : answer.shape()};

    Resolved& own = variants_.emplace_back(Variant{query}).query;
    std::erase_if(own.tree.stages, [](const Stage& stage) { return stage.kind != Stage::Kind::where; });
    own.tree.stages.push_back(std::move(select));
}

void SlicedRows::find_all(Meter& meter) {
    answer_.withdraw_all();
    matches_.restart(anchors_);
    outcomes_.clear();
    addends_.clear();
    totals_.reset();
    if (!values_.empty()) {
        std::optional<std::vector<ValueType>> columns = column_types(state_, query_, *last_);
        if (!columns) return;
        totals_.emplace(state_, *last_, std::move(*columns));
    }
    run({}, meter);
    if (totals_) totals_->settle(answer_);
}

// A match may lie in slices of several anchors. Each kind of slice is taken out and found again before the next, so
// such a match is merely found more than once.
void SlicedRows::find_again(std::span<const Slice> slices, Meter& meter) {
    while (!slices.empty() && !meter.stopped()) {
        const auto is_alike = [first = slices[0]](const Slice& slice) {
            return slice.first == first.first && slice.second == first.second;
        };
        const auto count = static_cast<std::size_t>(std::ranges::partition_point(slices, is_alike) - slices.begin());
        replace(slices.first(count), meter);
        slices = slices.subspan(count);
    }
    if (totals_) totals_->settle(answer_);
}

void SlicedRows::replace(std::span<const Slice> slices, Meter& meter) {
    const EntityIndex& entities = state_.storage().entities;
    for (std::vector<Index>& column : given_) column.clear();
    for (const Slice& slice : slices) matches_.prefetch(slice);
    for (const Slice& slice : slices) {
        for (const Matches::Number match : matches_.take(slice)) remove(match);
        if (!entities.occupied(slice.first_entity) || !entities.occupied(slice.second_entity)) continue;
        given_[0].push_back(slice.first_entity);
        given_[1].push_back(slice.second_entity);
    }
    if (given_[0].empty()) return;
    const std::array<Variable, 2> given{slices[0].first, slices[0].second};
    run(std::span{given}.first(slices[0].is_of_pair() ? 2 : 1), meter);
}

void SlicedRows::run(std::span<const Variable> given, Meter& meter) {
    auto variant = std::ranges::find_if(
        variants_, [&](const Variant& known) { return std::ranges::equal(known.query.given, given); });
    if (variant == variants_.end()) {
        Resolved query = variants_.front().query;
        query.given.assign(given.begin(), given.end());
        variant = variants_.insert(variant, {std::move(query)});
    }
    PreparedPlan::update(variant->prepared, state_, variant->query, bound_);
    PreparedPlan& prepared = *variant->prepared;
    plan_ = &prepared.plan;
    if (plan_->stages.empty()) return;
    if (!prepared.stages) prepared.stages = std::make_unique<StageChain>(*plan_);

    const BorrowedRunner runner{prepared, RunnerKind::staging};
    const RunInput input{bound_, 0, meter};
    prepared.stages->start(*runner, meter, *this, all_rows);
    if (given.empty()) {
        runner->run(input, *prepared.stages);
    } else {
        std::array<Runner::GivenColumn, 2> columns{};
        for (std::size_t i = 0; i < given.size(); ++i) columns[i] = {plan_->variable_slots[given[i]], given_[i].data()};
        runner->run_for(input, columns, given_[0].size(), *prepared.stages);
    }
    prepared.stages->finish();
}

bool SlicedRows::take(const Batch& batch) {
    for (std::size_t row = 0; row < batch.size; ++row) {
        for (std::size_t i = 0; i < anchor_cells_.size(); ++i)
            anchor_entities_[i] = (*batch.cells[anchor_cells_[i]])[row].entity_index();
        add(matches_.add(anchor_entities_), batch.cells, row);
    }
    return true;
}

void SlicedRows::add(Matches::Number match, std::span<const Values* const> cells, std::size_t row) {
    const std::size_t keys = last_ ? last_->keys.size() : 0;
    for (std::size_t i = 0; !last_ && i < variable_cells_; ++i)
        row_.set_variable(i, state_.handle((*cells[i])[row].entity_index()));
    for (std::size_t i = variable_cells_; i < variable_cells_ + keys; ++i)
        row_.set_cell(i - variable_cells_, cell_of(state_, (*cells[i])[row], plan_->columns[i]));
    if (match >= outcomes_.size()) {
        outcomes_.resize(std::size_t{match} + 1);
        addends_.resize(outcomes_.size() * values_.size());
    }
    for (std::size_t fold = 0; fold < values_.size(); ++fold) {
        const Scalar value = values_[fold] = (*cells[variable_cells_ + keys + fold])[row];
        const bool is_real = value.kind == Scalar::Kind::real;
        addends_[match * values_.size() + fold] = {value.kind,
                                                   is_real ? std::bit_cast<std::uint64_t>(value.real) : value.bits};
    }
    outcomes_[match] = totals_ ? totals_->add(row_.view(), values_) : answer_.support(row_.view());
}

void SlicedRows::remove(Matches::Number match) {
    if (!totals_) return answer_.withdraw(outcomes_[match]);
    for (std::size_t fold = 0; fold < values_.size(); ++fold) {
        const auto [kind, bits] = addends_[match * values_.size() + fold];
        values_[fold] = kind == Scalar::Kind::real ? Scalar::of_real(std::bit_cast<double>(bits)) : Scalar{kind, bits};
    }
    totals_->take(outcomes_[match], values_);
}

}  // namespace kith::detail::engine::watching
