// The stage `sort`.
//
// If only the first k rows are wanted, it keeps a few times that many. Whenever they are too many, a heap picks the
// best k. The last of those is then the bar, and a row whose first key is worse is dropped as it comes.
#include <algorithm>
#include <bit>
#include <cmath>

#include "run/path_order.hpp"
#include "run/resort.hpp"
#include "stages/stage_node.hpp"

namespace kith::detail::engine {
namespace {

/// One key of all the rows, ready for comparing. Null and NaN come last, in either direction.
class SortColumn {
public:
    void prepare(const State& state, const BoundKey& key, const Values& values) {
        values_ = &values;
        descends_ = key.order == SortOrder::descending;
        ranks_.clear();
        if (key.value.type.kind == ValueClass::entity) return rank_by_path(state);
        if (values.form() == Values::Form::mixed) return;
        std::uint64_t* ranks = ranks_.extend(values.size());
        for (std::size_t row = 0; row < values.size(); ++row) {
            ranks[row] = values.form() == Values::Form::reals
                             ? rank_of(values.reals()[row])
                             : directed(static_cast<std::uint64_t>(values.integers()[row]) ^ sign_bit);
        }
    }

    /// Numbers that are in the order of the rows, or null.
    [[nodiscard]] const std::uint64_t* ranks() const { return ranks_.empty() ? nullptr : ranks_.data(); }

    [[nodiscard]] std::partial_ordering compare(std::uint32_t a, std::uint32_t b) const {
        if (!ranks_.empty()) return ranks_[a] <=> ranks_[b];
        const Scalar left = (*values_)[a];
        const Scalar right = (*values_)[b];
        if (left.is_missing() || right.is_missing()) return left.is_missing() <=> right.is_missing();
        return descends_ ? order(right, left) : order(left, right);
    }

private:
    static constexpr std::uint64_t sign_bit = std::uint64_t{1} << 63U;
    static constexpr std::uint64_t last = ~std::uint64_t{0};

    [[nodiscard]] std::uint64_t directed(std::uint64_t rank) const { return descends_ ? ~rank : rank; }

    [[nodiscard]] std::uint64_t rank_of(double real) const {
        if (std::isnan(real)) return last;
        const auto bits = std::bit_cast<std::uint64_t>(real == 0 ? 0.0 : real);
        return directed((bits & sign_bit) != 0 ? ~bits : bits | sign_bit);
    }

    void rank_by_path(const State& state) {
        std::vector<Index> entities(values_->size());
        for (std::size_t row = 0; row < entities.size(); ++row) entities[row] = (*values_)[row].entity_index();
        const IndexMap<std::uint32_t> places = rank_paths(state, entities);
        for (const Index entity : entities) ranks_.push_back(entity != 0 ? directed(places.get(entity)) : last);
    }

    const Values* values_ = nullptr;
    bool descends_ = false;
    FlatArray<std::uint64_t> ranks_;
};

// Whether an integer is below another, for each of many. It looks at the signs of the differences, as that is vector
// code on any processor. The differences must fit.
bool any_below(const std::int64_t* integers, std::size_t count, std::int64_t bar, bool negate) {
    const std::int64_t flip = negate ? -1 : 0;
    std::int64_t signs = 0;
    for (std::size_t row = 0; row < count; ++row) signs |= (integers[row] ^ flip) - bar;
    return signs < 0;
}

class SortNode final : public StageNode {
public:
    SortNode(const StageRun& run, const BoundStage& stage)
        : StageNode{run, stage}, keys_(stage.keys.size()), columns_(stage.keys.size()) {
        for (const BoundKey& key : stage.keys) evaluators_.emplace_back(run.plan, key.value);
    }

    bool take(const Batch& in) override {
        const Values& first = evaluators_[0].evaluate(in);
        const std::span<const std::uint32_t> rows = contenders(first);
        if (rows.empty()) return true;
        kept_.append(in, rows);
        keys_[0].append(first, rows);
        for (std::size_t i = 1; i < keys_.size(); ++i) keys_[i].append(evaluators_[i].evaluate(in), rows);
        constexpr std::size_t slack = 16;
        if (kept_.size() / 2 > slack && kept_.size() / 2 - slack > wanted_) keep_the_best();
        return true;
    }

    void finish() override {
        if (!run_.meter->spend(kept_.size())) return;
        prepare_columns();
        if (const std::uint64_t* ranks = columns_.size() == 1 ? columns_[0].ranks() : nullptr) {
            resort(
                order_, kept_.size(), [ranks](std::uint32_t a, std::uint32_t b) { return ranks[a] < ranks[b]; },
                sort_room_);
        } else {
            resort(
                order_, kept_.size(), [this](std::uint32_t a, std::uint32_t b) { return std::is_lt(compare(a, b)); },
                sort_room_);
        }
        give(kept_.batch(),
             std::span{order_}.first(static_cast<std::size_t>(std::min<std::uint64_t>(wanted_, order_.size()))));
    }

private:
    /// Differences of integers of this width fit 64 bits.
    static constexpr unsigned narrow = 61;

    std::uint64_t reset(std::uint64_t wanted) override {
        wanted_ = std::max<std::uint64_t>(wanted, 1);
        bar_ = {};
        kept_.clear();
        for (Values& key : keys_) key.clear();
        return all_rows;
    }

    void prepare_columns() {
        for (std::size_t i = 0; i < keys_.size(); ++i) columns_[i].prepare(run_.plan.state, stage_.keys[i], keys_[i]);
    }

    [[nodiscard]] std::partial_ordering compare(std::uint32_t a, std::uint32_t b) const {
        for (const SortColumn& column : columns_) {
            const std::partial_ordering ordering = column.compare(a, b);
            if (std::is_neq(ordering)) return ordering;
        }
        return std::partial_ordering::equivalent;
    }

    // The rows of a batch that the bar does not rule out. A tie loses to the earlier row, unless another key may
    // decide.
    std::span<const std::uint32_t> contenders(const Values& first) {
        if (bar_.is_missing()) return rows_between(0, first.size(), rows_);
        const bool descends = stage_.keys[0].order == SortOrder::descending;
        const bool ties = keys_.size() > 1;
        if (first.form() == Values::Form::integers && first.width(narrow) <= narrow && is_bar_narrow_) {
            const auto bar = static_cast<std::int64_t>(bar_.bits);
            if (!any_below(first.integers(), first.size(), (descends ? ~bar : bar) + (ties ? 1 : 0), descends))
                return {};
        } else if (first.form() == Values::Form::reals && bar_.kind == Scalar::Kind::real) {
            const double sign = descends ? -1 : 1;
            const double bar = sign * bar_.real;
            const auto contends = [=](double key) { return sign * key < bar || (ties && sign * key == bar); };
            if (std::none_of(first.reals(), first.reals() + first.size(), contends)) return {};
        }
        const Compare better = descends ? (ties ? Compare::greater_equal : Compare::greater)
                                        : (ties ? Compare::less_equal : Compare::less);
        rows_.clear();
        for (std::uint32_t row = 0; row < first.size(); ++row) {
            if (holds(first[row], better, bar_)) rows_.push_back(row);
        }
        return rows_;
    }

    void keep_the_best() {
        prepare_columns();
        rows_between(0, kept_.size(), rows_);
        const auto count = static_cast<std::size_t>(wanted_);
        std::ranges::partial_sort(rows_, rows_.begin() + static_cast<std::ptrdiff_t>(count),
                                  [this](std::uint32_t a, std::uint32_t b) {
                                      const std::partial_ordering ordering = compare(a, b);
                                      return std::is_neq(ordering) ? std::is_lt(ordering) : a < b;
                                  });
        rows_.resize(count);
        spare_rows_.clear();
        spare_rows_.append(kept_.batch(), rows_);
        std::swap(kept_, spare_rows_);
        for (Values& key : keys_) {
            spare_key_.clear();
            spare_key_.append(key, rows_);
            std::swap(key, spare_key_);
        }
        // Paths have no order that a number could stand for.
        if (stage_.keys[0].value.type.kind != ValueClass::entity) bar_ = keys_[0][count - 1];
        is_bar_narrow_ = keys_[0].form() == Values::Form::integers && keys_[0].width(narrow) <= narrow;
    }

    std::vector<Evaluator> evaluators_;
    std::uint64_t wanted_ = all_rows;
    RowBuffer kept_{run_};
    std::vector<Values> keys_;  // of the kept rows
    std::vector<SortColumn> columns_;
    std::vector<std::uint32_t> order_;  // the next run starts from it
    std::vector<std::uint32_t> sort_room_;

    Scalar bar_;
    bool is_bar_narrow_ = false;
    RowBuffer spare_rows_{run_};
    Values spare_key_;
    std::vector<std::uint32_t> rows_;
};

}  // namespace

std::unique_ptr<StageNode> make_sort_node(const StageRun& run, const BoundStage& stage) {
    return std::make_unique<SortNode>(run, stage);
}

}  // namespace kith::detail::engine
