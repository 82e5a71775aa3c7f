// The stages that decide on each row as it comes: limit, offset, where, select and distinct.
#include <algorithm>

#include "stages/key_set.hpp"
#include "stages/stage_node.hpp"

namespace kith::detail::engine {
namespace {

/// `offset` and a plain `limit`: they keep a stretch of the rows.
class StretchNode final : public StageNode {
public:
    using StageNode::StageNode;

    bool take(const Batch& in) override {
        const auto begin = static_cast<std::size_t>(std::min<std::uint64_t>(to_skip_, in.size));
        const auto count = static_cast<std::size_t>(std::min<std::uint64_t>(to_give_, in.size - begin));
        to_skip_ -= begin;
        to_give_ -= count;
        return (count == in.size ? give(in) : give(in, rows_between(begin, begin + count, kept_))) && to_give_ != 0;
    }

private:
    std::uint64_t reset(std::uint64_t wanted) override {
        const bool skips = stage_.stage->kind == Stage::Kind::offset;
        to_skip_ = skips ? stage_.stage->rows : 0;
        to_give_ = skips ? wanted : std::min(wanted, stage_.stage->rows);
        return to_give_ + std::min(to_skip_, all_rows - to_give_);
    }

    std::uint64_t to_skip_ = 0;
    std::uint64_t to_give_ = 0;
    std::vector<std::uint32_t> kept_;
};

class LimitByNode final : public StageNode {
public:
    using StageNode::StageNode;

    bool take(const Batch& in) override {
        const std::span<const std::uint32_t> groups = groups_.number(keys_.evaluate(in));
        counts_.resize(groups_.size());
        kept_.clear();
        for (std::uint32_t row = 0; row < in.size; ++row) {
            if (counts_[groups[row]]++ < stage_.stage->rows) kept_.push_back(row);
        }
        return give_subset(in, kept_);
    }

private:
    std::uint64_t reset(std::uint64_t /*wanted*/) override {
        groups_.clear();
        counts_.clear();
        return all_rows;
    }

    Evaluators keys_ = evaluators_of_keys();
    KeySet groups_;
    std::vector<std::uint64_t> counts_;
    std::vector<std::uint32_t> kept_;
};

class ConditionTester {
public:
    ConditionTester(const Plan& plan, const Condition& condition) : kind_{condition.kind} {
        if (kind_ == Condition::Kind::comparison) comparer_ = std::make_unique<Comparer>(plan, condition.comparison);
        for (const Condition& part : condition.parts) parts_.emplace_back(plan, part);
    }

    /// For each row, 1 if it passes and else 0.
    std::span<const std::uint8_t> test(const Batch& in) {
        if (comparer_) return comparer_->test(in);
        const bool needs_one = kind_ == Condition::Kind::any;
        passes_.assign(in.size, needs_one ? 0 : 1);
        for (ConditionTester& part : parts_) {
            const std::span<const std::uint8_t> next = part.test(in);
            if (needs_one) {
                std::ranges::transform(passes_, next, passes_.begin(), std::bit_or<std::uint8_t>{});
            } else {
                std::ranges::transform(passes_, next, passes_.begin(), std::bit_and<std::uint8_t>{});
            }
        }
        if (kind_ == Condition::Kind::not_all) {
            for (std::uint8_t& pass : passes_) pass ^= 1U;
        }
        return passes_;
    }

private:
    Condition::Kind kind_;
    std::unique_ptr<Comparer> comparer_;
    std::vector<ConditionTester> parts_;
    std::vector<std::uint8_t> passes_;
};

class WhereNode final : public StageNode {
public:
    using StageNode::StageNode;

    bool take(const Batch& in) override {
        const std::span<const std::uint8_t> passes = tester_.test(in);
        kept_.resize(in.size);
        std::size_t count = 0;
        for (std::uint32_t row = 0; row < in.size; ++row) {
            kept_[count] = row;
            count += passes[row];
        }
        return give_subset(in, std::span{kept_}.first(count));
    }

private:
    std::uint64_t reset(std::uint64_t /*wanted*/) override { return all_rows; }

    ConditionTester tester_{run_.plan, stage_.condition};
    std::vector<std::uint32_t> kept_;
};

/// `select` and `distinct`; and the values of an edit's `set` stages, whose rows keep all their variables.
class SelectNode final : public StageNode {
public:
    using StageNode::StageNode;

    bool take(const Batch& in) override {
        const std::span<const Values* const> values = keys_.evaluate(in);
        columns_ = run_.blank;
        for (const BoundKey& key : stage_.keys) {
            if (const auto* entity = key.value.get_if<SlotRef>()) columns_[entity->slot] = in[entity->slot];
        }
        const Batch out{
            .columns = stage_.stage->is_edit() ? in.columns : columns_.data(), .size = in.size, .cells = values};
        if (stage_.stage->kind == Stage::Kind::distinct) {
            seen_.number(values);
            return give(out, seen_.new_rows());
        }
        // The strings are the world's, and a callback may change them before it has read them all.
        const auto is_text = [](const BoundKey& key) { return key.value.type.kind == ValueClass::string; };
        return std::ranges::any_of(stage_.keys, is_text) ? give(out, rows_between(0, in.size, all_)) : give(out);
    }

private:
    std::uint64_t reset(std::uint64_t wanted) override {
        seen_.clear();
        return stage_.stage->kind == Stage::Kind::distinct ? all_rows : wanted;
    }

    Evaluators keys_ = evaluators_of_keys();
    KeySet seen_;
    std::vector<const Index*> columns_;
    std::vector<std::uint32_t> all_;
};

}  // namespace

std::unique_ptr<StageNode> make_streaming_node(const StageRun& run, const BoundStage& stage) {
    const Stage::Kind kind = stage.stage->kind;
    if (kind == Stage::Kind::offset || stage.stage->is_plain_limit()) return std::make_unique<StretchNode>(run, stage);
    if (kind == Stage::Kind::limit) return std::make_unique<LimitByNode>(run, stage);
    if (kind == Stage::Kind::where) return std::make_unique<WhereNode>(run, stage);
    return std::make_unique<SelectNode>(run, stage);
}

}  // namespace kith::detail::engine
