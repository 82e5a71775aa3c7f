// Reads one field in each row of a batch.
#pragma once

#include <optional>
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
    /// The sum of a field of up to 32-bit integers, straight from its column. Nothing for other fields, or if the rows
    /// are not in one. It saves writing each value out as 64 bits, which takes longer than adding it.
    [[nodiscard]] std::optional<std::int64_t> sum_in_place(const Batch& in) const;

private:
    /// The components of rows that follow each other in a column.
    struct ColumnRun {
        const std::byte* first;
        std::size_t stride;
    };

    [[nodiscard]] std::optional<ColumnRun> find_run(const Batch& in) const;
    [[nodiscard]] const void* find(Index source, Index target);
    [[nodiscard]] Scalar scalar_at(const void* component) const;
    /// `component(row)` is never null.
    template <class ComponentOf>
    void convert(std::size_t count, ComponentOf component, Values& out) const;
    void read_run(ColumnRun run, std::size_t count, Values& out) const;

    const Plan& plan_;
    const FieldRef& field_;
    ValueFinder finder_;
    std::vector<const void*> components_;
};

}  // namespace kith::detail::engine
