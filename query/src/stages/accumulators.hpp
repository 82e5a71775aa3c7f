// Folds the values of rows into one for each group.
#pragma once

#include <memory>
#include <span>

#include "expression/binder.hpp"
#include "expression/evaluate.hpp"
#include "run/weights.hpp"

namespace kith::detail::engine {

/// The rows of one batch.
struct GroupedRows {
    std::size_t size;
    /// The number of each row's group; null if there is just one group.
    const std::uint32_t* groups;
    /// Null for a plain `count`.
    const Values* values;
    /// Only a `count` needs them, as a plan whose rows have weights has no sum.
    Weights weights;

    [[nodiscard]] std::uint32_t group(std::size_t row) const { return groups ? groups[row] : 0; }
};

class Accumulator {
public:
    virtual ~Accumulator() = default;

    /// Groups that are new start empty. 0 forgets all.
    virtual void resize(std::size_t groups) = 0;
    virtual void add(const GroupedRows& rows) = 0;
    /// Adds a batch to the only group without listing its values, if it can.
    virtual bool add_in_place(const Evaluator& /*value*/, const Batch& /*in*/) { return false; }
    [[nodiscard]] virtual Scalar result(std::size_t group) const = 0;
};

std::unique_ptr<Accumulator> make_accumulator(const syntax::Fold& fold);

}  // namespace kith::detail::engine
