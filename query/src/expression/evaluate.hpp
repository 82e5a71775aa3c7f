// Evaluates bound trees, a batch of rows at a time.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "expression/arithmetic.hpp"
#include "expression/field_reader.hpp"

namespace kith::detail::engine {

/// It has the buffers of one tree, which it uses again for each batch. A batch has at least one row.
class Evaluator {
public:
    Evaluator(const Plan& plan, const Bound& bound);

    /// Valid until the next call. Its strings are the world's, or the batch's.
    const Values& evaluate(const Batch& in);
    /// The sum of its values, if the tree is a field that can be added up where it lies.
    [[nodiscard]] std::optional<std::int64_t> sum_in_place(const Batch& in) const {
        return reader_ ? reader_->sum_in_place(in) : std::nullopt;
    }

private:
    void read_slot(const SlotRef& entity, const Batch& in);
    void call(QueryFunction function, std::size_t count);
    void choose(QueryFunction function, std::size_t count);
    [[nodiscard]] Scalar describe(QueryFunction function, const Scalar& value) const;

    const Plan* plan_;
    const Bound* bound_;
    std::vector<Evaluator> arguments_;
    std::vector<const Values*> inputs_;  // what they gave
    std::unique_ptr<FieldReader> reader_;
    Values values_;
    SpareReals spare_;
};

/// One evaluator for each of several trees.
class Evaluators {
public:
    void add(const Plan& plan, const Bound& bound) { evaluators_.emplace_back(plan, bound); }
    std::span<const Values* const> evaluate(const Batch& in);

private:
    std::vector<Evaluator> evaluators_;
    std::vector<const Values*> results_;
};

/// Tests a comparison.
class Comparer {
public:
    Comparer(const Plan& plan, const Comparison& comparison)
        : plan_{&plan}, comparison_{&comparison}, left_{plan, comparison.left}, right_{plan, comparison.right} {}

    /// For each row, 1 if it passes and else 0. Valid until the next call.
    std::span<const std::uint8_t> test(const Batch& in);

private:
    void compare(const Values& left, const Values& right);
    void compare_paths(const Values& left, const Values& right);

    const Plan* plan_;
    const Comparison* comparison_;
    Evaluator left_;
    Evaluator right_;
    SpareReals spare_;
    std::vector<std::uint8_t> passes_;
};

}  // namespace kith::detail::engine
