#include "index/sort_bar.hpp"

#include <algorithm>
#include <cmath>

#include "expression/evaluate.hpp"
#include "index/lookups.hpp"
#include "index/matching_index.hpp"

namespace kith::detail::engine {

/// Counts the rows whose key reaches a bar. It ends the run when they are enough, or when it has seen too many others.
class BarTrial final : public Consumer {
public:
    BarTrial(const Plan& plan, const BoundKey& key)
        : plan_{plan},
          key_{plan, key.value},
          reaches_{key.order == SortOrder::descending ? Compare::greater_equal : Compare::less_equal},
          columns_(plan.slots.size()) {}

    bool succeeds(Runner& runner, RunInput input, const Scalar& bar, std::uint64_t wanted, std::uint64_t most_rows) {
        wanted_ = wanted;
        input.sort_bar = bar_ = &bar;
        reached_ = 0;
        rows_left_ = most_rows;
        runner.run(input, *this);
        return reached_ >= wanted_;
    }

    bool take(const Batch& batch) override {
        const Values& keys = key_.evaluate(batch);
        for (std::size_t row = 0; row < batch.size; ++row) reached_ += holds(keys[row], reaches_, *bar_) ? 1 : 0;
        rows_left_ -= std::min<std::uint64_t>(rows_left_, batch.size);
        return reached_ < wanted_ && rows_left_ != 0;
    }

    bool take_run(const Batch& outer, std::size_t row, const Table& table, std::uint32_t begin,
                  std::uint32_t end) override {
        for (Slot slot = 0; slot < columns_.size(); ++slot) columns_[slot] = outer[slot] + row;
        return std::ranges::all_of(table.entities().subspan(begin, end - begin), [&](const Index& entity) {
            columns_[plan_.scanned] = &entity;
            return take({columns_.data(), 1});
        });
    }

private:
    const Plan& plan_;
    Evaluator key_;
    Compare reaches_;
    std::vector<const Index*> columns_;

    std::uint64_t wanted_ = 0;
    const Scalar* bar_ = nullptr;
    std::uint64_t reached_ = 0;
    std::uint64_t rows_left_ = 0;
};

namespace {

// About how many entities the plan lists for this slot, if that is the first of its work. Else 0, as trials would
// repeat the rest.
std::size_t entities_listed_first(const Plan& plan, Slot slot) {
    for (const Step& step : plan.steps) {
        const bool binds_it = step.out == slot || std::ranges::count(step.exports, slot) != 0;
        const bool lists = can_be_shortlisted(step) || step.op == Op::candidates || step.op == Op::distinct;
        if (binds_it) return lists ? static_cast<std::size_t>(std::min(step.estimated_rows + 1, 1e9)) : 0;
        if (step.estimated_rows > 4) return 0;
    }
    return 0;
}

class BarSearch {
public:
    BarSearch(const Plan& plan, Runner& runner, const RunInput& input, std::uint64_t wanted,
              std::shared_ptr<BarTrial>& trial)
        : plan_{plan}, key_{plan.stages[0].keys[0]}, runner_{runner}, input_{input}, wanted_{wanted}, trial_{trial} {}

    std::optional<Scalar> run() {
        if (const auto* field = key_.value.get_if<FieldRef>()) return by_value(*field);
        const auto [first, second] = points_of(key_.value);
        if (first.empty() || key_.order == SortOrder::descending) return {};
        if (is_fixed(second)) return by_distance(first, second);
        if (is_fixed(first)) return by_distance(second, first);
        return {};
    }

private:
    std::optional<Scalar> by_value(const FieldRef& field) {
        if (field.reading == FieldRef::Reading::length || key_.value.type.kind == ValueClass::entity) return {};
        KeyIndex* index = key_index_on(plan_.state, field.component, field.place);
        return try_bars(index, field.source, [&](std::size_t rank) -> Scalar {
            const KeyIndex::Entries& entries = index->entries();
            auto [begin, end] = index->stretch_of({});
            const bool descends = key_.order == SortOrder::descending;
            for (; rank > 1 && begin != end; --rank) {
                if (descends) {
                    end = entries.previous(end);
                } else {
                    begin = entries.next(begin);
                }
            }
            return begin == end ? Scalar{}
                                : index->codec().value_of(entries[descends ? entries.previous(end) : begin].key);
        });
    }

    std::optional<Scalar> by_distance(std::span<const Bound> sought, std::span<const Bound> from) {
        PointIndex* index = point_index_on(plan_.state, sought);
        if (!index) return {};
        runner_.fix_slots(input_);
        std::vector<const Index*> columns(plan_.slots.size());
        for (Slot slot = 0; slot < columns.size(); ++slot) columns[slot] = runner_.fixed_column(slot);
        PointStore::Center center{};
        for (std::size_t axis = 0; axis < from.size(); ++axis)
            center[axis] = Evaluator{plan_, from[axis]}.evaluate({columns.data(), 1})[0].to_real();
        return try_bars(index, sought[0].get_if<FieldRef>()->source, [&](std::size_t rank) {
            const std::vector<PointStore::Neighbour> nearest = index->points().nearest(center, rank);
            return nearest.size() < rank ? Scalar{} : Scalar::of_real(std::sqrt(nearest.back().squared_distance));
        });
    }

    [[nodiscard]] bool is_fixed(std::span<const Bound> point) const {
        return std::ranges::all_of(point, [&](const Bound& coordinate) {
            return std::ranges::all_of(slots_of(coordinate), [&](Slot slot) { return plan_.slots[slot].fixed(); });
        });
    }

    // `key_at(rank)` is null past the end of the index.
    std::optional<Scalar> try_bars(WorldIndex* index, Slot slot, FunctionRef<Scalar(std::size_t)> key_at) {
        const std::size_t listed = index ? entities_listed_first(plan_, slot) : 0;
        const std::size_t furthest = 16 + listed / 32;
        if (listed == 0 || wanted_ > furthest || !(index->is_exact() || index->catch_up_if_it_pays(listed))) return {};
        if (!trial_) trial_ = std::make_shared<BarTrial>(plan_, key_);
        for (auto rank = static_cast<std::size_t>(wanted_); rank <= furthest; rank *= 8) {
            const Scalar bar = key_at(rank);
            if (bar.is_null() || input_.meter.stopped()) break;
            if (trial_->succeeds(runner_, input_, bar, wanted_, 8 * furthest)) return bar;
        }
        return {};
    }

    const Plan& plan_;
    const BoundKey& key_;
    Runner& runner_;
    const RunInput& input_;
    std::uint64_t wanted_;
    std::shared_ptr<BarTrial>& trial_;
};

}  // namespace

std::optional<Scalar> find_sort_bar(const Plan& plan, Runner& runner, const RunInput& input, std::uint64_t wanted,
                                    std::shared_ptr<BarTrial>& trial) {
    const bool sorts_first = plan.stages[0].stage->kind == Stage::Kind::sort;
    // Each trial would solve the rules anew.
    if (!IndexList::of(plan.state) || !sorts_first || wanted == 0 || runner.solver()) return {};
    return BarSearch{plan, runner, input, wanted, trial}.run();
}

}  // namespace kith::detail::engine
