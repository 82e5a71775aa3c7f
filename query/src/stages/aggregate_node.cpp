// The stage of aggregates. It keeps an entry for each group, and no rows.
#include <optional>

#include "stages/accumulators.hpp"
#include "stages/key_set.hpp"
#include "stages/stage_node.hpp"

namespace kith::detail::engine {
namespace {

/// Groups come in the order of their first rows. Without keys there is always one.
class AggregateNode final : public StageNode {
public:
    AggregateNode(const StageRun& run, const BoundStage& stage)
        : StageNode{run, stage},
          group_keys_(stage.keys.size()),
          key_slots_(stage.keys.size()),
          cells_(stage.keys.size() + stage.folds.size()) {
        for (const BoundFold& bound : stage.folds) {
            Running& running = folds_.emplace_back(Running{make_accumulator(*bound.fold)});
            if (bound.fold->key.value) running.value.emplace(run.plan, bound.value);
        }
        for (const Values& column : cells_) cell_columns_.push_back(&column);
    }

    bool take(const Batch& in) override {
        GroupedRows rows{.size = in.size, .weights = {run_.plan.weight, in}};
        if (!stage_.keys.empty()) {
            const std::span<const Values* const> keys = keys_.evaluate(in);
            rows.groups = groups_.number(keys).data();
            for (std::size_t i = 0; i < keys.size(); ++i) group_keys_[i].append(*keys[i], groups_.new_rows());
        }
        for (Running& fold : folds_) {
            fold.accumulator->resize(group_count());
            if (!rows.groups && fold.value && fold.accumulator->add_in_place(*fold.value, in)) continue;
            rows.values = fold.value ? &fold.value->evaluate(in) : nullptr;
            fold.accumulator->add(rows);
        }
        return true;
    }

    void finish() override {
        for (Running& fold : folds_) fold.accumulator->resize(group_count());
        for (std::size_t begin = 0; begin < group_count(); begin += stage_batch) {
            if (!give_groups(begin, std::min(group_count(), begin + stage_batch))) return;
        }
    }

private:
    struct Running {
        std::unique_ptr<Accumulator> accumulator;
        std::optional<Evaluator> value;
    };

    std::uint64_t reset(std::uint64_t /*wanted*/) override {
        groups_.clear();
        for (Values& key : group_keys_) key.clear();
        for (Running& fold : folds_) fold.accumulator->resize(0);
        return all_rows;
    }

    [[nodiscard]] std::size_t group_count() const { return stage_.keys.empty() ? 1 : groups_.size(); }

    bool give_groups(std::size_t begin, std::size_t end) {
        for (Values& column : cells_) column.clear();
        columns_ = run_.blank;
        for (std::size_t i = 0; i < group_keys_.size(); ++i) {
            cells_[i].append(group_keys_[i], begin, end);
            // A key that is a variable stays one, so that its fields can still be read.
            const auto* variable = stage_.keys[i].value.get_if<SlotRef>();
            if (!variable || run_.plan.slots[variable->slot].fixed()) continue;
            key_slots_[i].clear();
            for (std::size_t group = begin; group < end; ++group)
                key_slots_[i].push_back(group_keys_[i][group].entity_index());
            columns_[variable->slot] = key_slots_[i].data();
        }
        for (std::size_t i = 0; i < folds_.size(); ++i) {
            for (std::size_t group = begin; group < end; ++group)
                cells_[group_keys_.size() + i].append(folds_[i].accumulator->result(group));
        }
        return give({.columns = columns_.data(), .size = end - begin, .cells = cell_columns_});
    }

    Evaluators keys_ = evaluators_of_keys();
    std::vector<Running> folds_;
    KeySet groups_;
    std::vector<Values> group_keys_;  // for each key, its value in each group

    // The batch that it is giving.
    std::vector<std::vector<Index>> key_slots_;
    std::vector<Values> cells_;
    std::vector<const Index*> columns_;
    std::vector<const Values*> cell_columns_;
};

}  // namespace

std::unique_ptr<StageNode> make_aggregate_node(const StageRun& run, const BoundStage& stage) {
    return std::make_unique<AggregateNode>(run, stage);
}

}  // namespace kith::detail::engine
