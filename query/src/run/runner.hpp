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
    /// Long batches fit the first-level cache. Short ones do less work in vain for a run that ends at its first row.
    static constexpr std::size_t long_batch = 256;
    static constexpr std::size_t short_batch = 32;

    /// Its rows have the slots of `wanted`; counting wants none.
    Runner(const Plan& plan, const Pipeline& steps, std::span<const Slot> wanted, std::size_t batch_rows = long_batch);

    /// Runs the plan's own steps. If they end in a scan, that hands its rows to the consumer itself.
    void run(const RunInput& input, Consumer& consumer);
    /// Runs steps that take `$this` as given, for each of these entities.
    void run_for(const RunInput& input, std::span<const Index> subjects, Consumer& consumer);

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
    /// Readies the nodes for a run. False if it can have no rows.
    bool begin(const RunInput& input, Consumer& consumer);
    void end();

    RunContext run_;
    std::vector<Index> fixed_columns_;
    std::vector<std::unique_ptr<Node>> nodes_;
    Node* first_;
    Streamer streamer_;
    /// The storage's edit count for which what the nodes remember is right; 0 during a run and after one that failed.
    std::uint64_t remembered_at_ = 0;
    std::uint64_t begun_at_ = 0;
};

}  // namespace kith::detail::engine
