// The steps whose body runs once, into a hash table in which each row is then looked up.
#include <numeric>

#include "expression/evaluate.hpp"
#include "index/shortlister.hpp"
#include "run/counting_sort.hpp"
#include "run/node.hpp"
#include "run/row_set.hpp"
#include "stages/key_set.hpp"

namespace kith::detail::engine {
namespace {

bool uses_rules(const Pipeline& steps) {
    return std::ranges::any_of(steps, [](const Step& step) {
        return step.goal->is<RuleGoal>() || std::ranges::any_of(step.bodies, uses_rules);
    });
}

/// Its body reads only slots that are the same in all rows, so any row can start it.
class BuildingNode : public NestedNode {
public:
    BuildingNode(RunContext& run, const Step& step) : NestedNode{run, step}, uses_rules_{uses_rules(step.bodies[0])} {}

    void begin() override { built_in_ = 0; }

protected:
    /// Values may have been written since the query's last run. A rule's body is run many times in each of those, and
    /// in between nothing changes but the answers of rules.
    [[nodiscard]] bool is_outdated() const { return built_in_ != present_run(); }
    void note_whole_build() { built_in_ = present_run(); }

    void run_body(const Batch& in) {
        done_.assign(1, 0);
        feed(0, in, 0, 1);
    }

private:
    [[nodiscard]] std::uint64_t present_run() const { return uses_rules_ ? run_.runs : run_.query_runs; }

    bool uses_rules_;
    std::uint64_t built_in_ = 0;
};

/// A negation whose body lists the values of `step.reads` to drop.
class AntiJoinNode final : public BuildingNode {
public:
    AntiJoinNode(RunContext& run, const Step& step) : BuildingNode{run, step}, key_(step.reads.size()) {}

    bool push(const Batch& in) override {
        if (is_outdated()) {
            note_whole_build();
            matches_.clear();
            run_body(in);
        }
        return filter(in, [&](std::size_t row) { return !matches_.contains(key_of(in, row)); });
    }

    // Without keys, one match decides for all rows.
    bool collect(const Batch& found) override {
        for (std::size_t row = 0; row < found.size; ++row) matches_.insert(key_of(found, row));
        return !key_.empty();
    }

private:
    std::span<const Index> key_of(const Batch& batch, std::size_t row) {
        std::ranges::transform(step_.reads, key_.begin(), [&](Slot slot) { return batch[slot][row]; });
        return key_;
    }

    RowSet matches_;
    std::vector<Index> key_;
};

/// Pairs each row with those of the body that have the same values, in the body's order.
class HashJoinNode final : public BuildingNode {
public:
    HashJoinNode(RunContext& run, const Step& step) : BuildingNode{run, step} {
        for (const Bound& key : goal<JoinGoal>().built) built_keys_.add(run.plan, key);
        for (const Bound& key : goal<JoinGoal>().probed) probed_keys_.add(run.plan, key);
    }

    bool push(const Batch& in) override {
        if (is_outdated()) {
            // With an index, a few rows get a table of just their own matches.
            const std::optional<Shortlist> shortlist = shortlister_.find_for_join(in);
            if (!shortlist) note_whole_build();
            const Shortlist outer = std::exchange(run_.shortlist, shortlist.value_or(Shortlist{}));
            build(in);
            run_.shortlist = outer;
        }
        const std::span<const std::uint32_t> numbers = keys_.number(probed_keys_.evaluate(in));
        std::size_t count = 0;
        for (std::uint32_t row = 0; row < in.size; ++row) {
            for (std::uint32_t match = firsts_[numbers[row]]; match != firsts_[numbers[row] + 1]; ++match) {
                origins()[count] = row;
                for (std::size_t i = 0; i < columns_.size(); ++i) output(i)[count] = columns_[i][match];
                if (++count == run_.capacity && !flush(in, std::exchange(count, 0))) return false;
            }
        }
        return run_.meter->spend(in.size) && flush(in, count);
    }

    // Null and NaN equal nothing, so a row that has one is left out.
    bool collect(const Batch& found) override {
        const std::span<const Values* const> keys = built_keys_.evaluate(found);
        const std::span<const std::uint32_t> numbers = keys_.number(keys);
        for (std::size_t row = 0; row < found.size; ++row) {
            if (std::ranges::any_of(keys, [&](const Values* key) { return (*key)[row].is_missing(); })) continue;
            numbers_.push_back(numbers[row]);
            for (std::size_t i = 0; i < columns_.size(); ++i) columns_[i].push_back(found[outputs()[i]][row]);
        }
        return true;
    }

private:
    void build(const Batch& in) {
        keys_.clear();
        numbers_.clear();
        columns_.assign(outputs().size(), {});
        run_body(in);
        keys_.close();

        firsts_.assign(keys_.size() + 2, 0);
        for (const std::uint32_t number : numbers_) ++firsts_[number + 1];
        std::partial_sum(firsts_.begin(), firsts_.end(), firsts_.begin());
        std::vector<std::uint32_t>& places = numbers_;
        std::vector<Index>& sorted = sort_room_;
        keys_to_places(places, sort_room_);
        sorted.resize(places.size());
        for (std::vector<Index>& column : columns_) {
            for (std::size_t row = 0; row < places.size(); ++row) sorted[places[row]] = column[row];
            column.swap(sorted);
        }
    }

    Shortlister shortlister_{run_, step_};
    Evaluators built_keys_;
    Evaluators probed_keys_;
    KeySet keys_;
    std::vector<std::uint32_t> numbers_;  // of the key of each row of the body
    /// For each output, the rows of the body, sorted by the numbers of their keys.
    std::vector<std::vector<Index>> columns_;
    /// Where the rows of each key begin. The number of a key that the body lacks has none.
    std::vector<std::uint32_t> firsts_;
    std::vector<std::uint32_t> sort_room_;
};

}  // namespace

std::unique_ptr<NestedNode> make_join_node(RunContext& run, const Step& step) {
    if (step.op == Op::anti_join) return std::make_unique<AntiJoinNode>(run, step);
    return std::make_unique<HashJoinNode>(run, step);
}

}  // namespace kith::detail::engine
