// The nodes and buffers that run a plan. They are kept from run to run, so that a run allocates nothing.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "run/delivery.hpp"

namespace kith::detail::engine {

/// What a run takes from its query.
struct RunInput {
    /// The live entities of the bound variables, by variable.
    std::span<const Entity> bound;
    Tick since;
    Meter& meter;
};

/// It serves one run at a time.
class Runner {
public:
    /// Its rows have the slots of `wanted`; counting wants none.
    Runner(const Plan& plan, std::span<const Slot> wanted);

    /// With `in_runs`, a plan that ends in a scan gives its rows as runs of a table.
    void run(const RunInput& input, Consumer& consumer, bool in_runs);

    [[nodiscard]] Streamer& streamer() { return streamer_; }
    /// The value of a fixed slot in the latest run; 0 for another slot.
    [[nodiscard]] Index fixed_value(Slot slot) const { return *run_.blank[slot]; }
    /// The rows that a step gave in the latest run.
    [[nodiscard]] std::uint64_t rows_of(const Step& step) const;

private:
    /// For each slot, whether a later step reads it.
    using Live = std::vector<bool>;

    Node& build(const Pipeline& pipeline, Node& last, Live& live);
    Node& build(const Step& step, Node& next, Live& live);
    void build_bodies(NestedNode& node, const std::vector<Slot>& exports, Live& live);
    [[nodiscard]] std::vector<Slot> varying(const Live& live) const;
    void set_fixed(Slot slot, Index value);

    RunContext run_;
    std::vector<Index> fixed_columns_;
    std::vector<std::unique_ptr<Node>> nodes_;
    Node* first_;
    Streamer streamer_;
};

}  // namespace kith::detail::engine
