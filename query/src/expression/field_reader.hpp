// Reads one field in each row of a batch.
#pragma once

#include <vector>

#include "expression/values.hpp"
#include "run/node.hpp"
#include "run/value_finder.hpp"

namespace kith::detail::engine {

/// Rows that follow each other in one table are read straight down its column.
class FieldReader {
public:
    FieldReader(const Plan& plan, const FieldRef& field);

    void read(const Batch& in, Values& out);

private:
    [[nodiscard]] const void* find(Index source, Index target);
    [[nodiscard]] Scalar scalar_at(const void* component) const;
    /// `component(row)` is never null.
    template <class ComponentOf>
    void convert(std::size_t count, ComponentOf component, Values& out) const;
    bool read_column(std::span<const Index> sources, Values& out) const;

    const Plan& plan_;
    const FieldRef& field_;
    ValueFinder finder_;
    std::vector<const void*> components_;
};

}  // namespace kith::detail::engine
