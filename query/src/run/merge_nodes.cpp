// The steps that save enumerating rows which nothing can tell apart. `plan/progress.hpp` has an example.
#include "run/graph.hpp"
#include "run/row_set.hpp"
#include "run/weights.hpp"

namespace kith::detail::engine {
namespace {

/// Tells which earlier row a row repeats. It remembers the rows of one run only, and no more than a few for each entity
/// of the world: a repeat that it misses costs time, and changes no answer.
class RepeatFinder {
public:
    explicit RepeatFinder(const MergeGoal& goal) : goal_{goal}, run_(goal.runs.size()), tuple_(goal.keys.size()) {}

    void read_from(const Batch& in, const Storage& storage) {
        constexpr std::size_t least_memory = 1U << 16U;
        most_rows_ = std::max(least_memory, 2 * std::size_t{storage.entities.span()});
        columns_.clear();
        for (const Slot slot : goal_.runs) columns_.push_back(in[slot]);
        for (const Slot slot : goal_.keys) columns_.push_back(in[slot]);
    }

    /// Call it for each row in turn. If it holds, the rows so far are forgotten.
    KITH_INLINE bool starts_afresh(std::size_t row) {
        bool afresh = seen_.size() == most_rows_;
        for (std::size_t i = 0; i < run_.size(); ++i)
            afresh |= std::exchange(run_[i], columns_[i][row]) != columns_[i][row];
        if (afresh) forget();
        return afresh;
    }

    /// The row's place among the different rows that it remembers, which is `size() - 1` if it was new.
    KITH_INLINE std::size_t number_of(std::size_t row) {
        const Index* const* keys = columns_.data() + run_.size();
        if (tuple_.size() == 1) return seen_.insert({keys[0] + row, 1});
        for (std::size_t i = 0; i < tuple_.size(); ++i) tuple_[i] = keys[i][row];
        return seen_.insert(tuple_);
    }

    [[nodiscard]] std::size_t size() const { return seen_.size(); }
    void forget() { seen_.clear(); }

private:
    const MergeGoal& goal_;
    std::vector<const Index*> columns_;  // of `runs`, then of `keys`
    std::vector<Index> run_;
    std::vector<Index> tuple_;
    RowSet seen_;
    std::size_t most_rows_ = 0;
};

class DropRepeatsNode final : public Node {
public:
    DropRepeatsNode(RunContext& run, const Step& step) : Node{run, step}, finder_{goal<MergeGoal>()} {}

    void begin() override { finder_.forget(); }

    bool push(const Batch& in) override {
        finder_.read_from(in, run_.storage);
        return filter(in, [&](std::size_t row) {
            finder_.starts_afresh(row);
            const std::size_t known = finder_.size();
            return finder_.number_of(row) == known;
        });
    }

private:
    void drain() override { finder_.forget(); }

    RepeatFinder finder_;
};

/// Holds each row back until no repeat of it can come, and gives them in the order in which they first came.
class CountRepeatsNode final : public Node {
public:
    CountRepeatsNode(RunContext& run, const Step& step) : Node{run, step}, finder_{goal<MergeGoal>()} {}

    void begin() override { forget(); }

    bool push(const Batch& in) override {
        if (goal<MergeGoal>().keys.empty() && goal<MergeGoal>().runs.size() == 1 && carried().size() == 1)
            return merge_neighbours(in);
        finder_.read_from(in, run_.storage);
        const Weights weights{run_.plan.weight, in};
        for (std::size_t row = 0; row < in.size; ++row) {
            if (finder_.starts_afresh(row) && weights_.size() >= run_.capacity && !release()) return false;
            const std::size_t earlier_runs = weights_.size() - finder_.size();
            const std::size_t place = earlier_runs + finder_.number_of(row);
            if (place != weights_.size()) {
                weights_[place] += weights[row];
                continue;
            }
            weights_.push_back(weights[row]);
            for (const Slot slot : carried()) held_.push_back(in[slot][row]);
        }
        return run_.meter->spend(in.size);
    }

private:
    void drain() override { release(); }

    // For rows of one slot whose repeats follow each other. It holds none back, so the end of a batch may split a run.
    bool merge_neighbours(const Batch& in) {
        const Weights weights{run_.plan.weight, in};
        const Index* entities = in[carried()[0]];
        Index* merged = carried_column(0);
        Index* low = output(0);
        Index* high = output(1);
        std::size_t count = 0;
        Index previous = ~Index{0};
        Weight total;
        for (std::size_t row = 0; row < in.size; ++row) {
            const bool repeats = std::exchange(previous, entities[row]) == entities[row];
            count += repeats ? 0 : 1;
            total = std::array{Weight{}, total}[repeats ? 1 : 0];
            total += weights[row];
            merged[count - 1] = previous;
            total.store(low[count - 1], high[count - 1]);
        }
        return run_.meter->spend(in.size) && (count == 0 || hand_on(count));
    }

    bool release() {
        const std::size_t width = carried().size();
        bool going = true;
        for (std::size_t first = 0; going && first < weights_.size(); first += run_.capacity) {
            const std::size_t count = std::min(run_.capacity, weights_.size() - first);
            for (std::size_t row = 0; row < count; ++row) weights_[first + row].store(output(0)[row], output(1)[row]);
            for (std::size_t i = 0; i < width; ++i) {
                Index* column = carried_column(i);
                for (std::size_t row = 0; row < count; ++row) column[row] = held_[(first + row) * width + i];
            }
            going = hand_on(count);
        }
        forget();
        return going;
    }

    void forget() {
        finder_.forget();
        weights_.clear();
        held_.clear();
    }

    RepeatFinder finder_;
    std::vector<Weight> weights_;
    std::vector<Index> held_;  // the carried slots, row by row
};

/// Multiplies each row's weight by the length of a list of pairs, in place of giving a row for each.
class DegreeNode final : public Node {
public:
    using Node::Node;

    bool push(const Batch& in) override {
        const bool forward = step_.op == Op::count_targets;
        const Index* ends = in[forward ? step_.source : step_.second];
        const Index* relations = in[step_.first];
        const Weights weights{run_.plan.weight, in};
        const Relation* pairs = nullptr;
        std::size_t count = 0;
        for (std::size_t row = 0; row < in.size; ++row) {
            if (row == 0 || relations[row] != relations[row - 1]) pairs = &pairs_of(run_.storage, relations[row]);
            const std::size_t degree = forward ? pairs->targets(ends[row]).size() : pairs->sources(ends[row]).size();
            if (degree == 0) continue;
            origins()[count] = static_cast<std::uint32_t>(row);
            (weights[row] * static_cast<std::uint32_t>(degree)).store(output(0)[count], output(1)[count]);
            ++count;
        }
        return run_.meter->spend(in.size) && flush(in, count);
    }
};

}  // namespace

std::unique_ptr<Node> make_merge_node(RunContext& run, const Step& step) {
    if (step.op == Op::drop_repeats) return std::make_unique<DropRepeatsNode>(run, step);
    if (step.op == Op::count_repeats) return std::make_unique<CountRepeatsNode>(run, step);
    return std::make_unique<DegreeNode>(run, step);
}

}  // namespace kith::detail::engine
