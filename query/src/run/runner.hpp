// The nodes and buffers that run a plan. They are kept from run to run, so that a run allocates nothing.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "index/key_shortcut.hpp"
#include "run/delivery.hpp"

namespace kith::detail::engine {

/// What a run takes from its query.
struct RunInput {
    /// The live entities of the bound variables, by variable.
    std::span<const Entity> bound;
    Tick since;
    Meter& meter;
    /// For a run of a rule's body, the solver that makes it. The rows of the steps then add up from run to run.
    RuleSolver* solver = nullptr;
    /// See `RunContext`.
    const Scalar* sort_bar = nullptr;
};

/// It serves one run at a time.
class Runner {
public:
    /// Long batches fit the first-level cache. Short ones do less work in vain for a run that ends at its first row.
    static constexpr std::size_t long_batch = 256;
    static constexpr std::size_t short_batch = 32;

    /// The values of a slot in the rows that a run starts from. One for slot 0 is ignored.
    struct GivenColumn {
        Slot slot;
        const Index* values;
    };

    /// Its rows have the slots of `wanted`; counting wants none.
    Runner(const Plan& plan, const Pipeline& steps, std::span<const Slot> wanted, std::size_t batch_rows = long_batch);
    Runner(const Runner&) = delete;
    Runner& operator=(const Runner&) = delete;
    ~Runner();

    /// Runs the plan's own steps. If they end in a scan, that hands its rows to the consumer itself.
    void run(const RunInput& input, Consumer& consumer);
    /// Runs steps that take `$this` as given, for each of these entities.
    void run_for(const RunInput& input, std::span<const Index> subjects, Consumer& consumer);
    /// Runs steps that take these slots as given, for each of their rows.
    void run_for(const RunInput& input, std::span<const GivenColumn> given, std::size_t rows, Consumer& consumer);

    [[nodiscard]] Streamer& streamer() { return streamer_; }
    /// Null unless the plan is that of a query with rules.
    [[nodiscard]] const RuleSolver* solver() const { return solver_.get(); }
    /// The value of a fixed slot in the latest run; 0 for another slot.
    [[nodiscard]] Index fixed_value(Slot slot) const { return *run_.blank[slot]; }
    /// Where that value is kept, for as long as the runner lives.
    [[nodiscard]] const Index* fixed_column(Slot slot) const { return run_.blank[slot]; }
    /// Gives the fixed slots their values, as a run does first.
    void fix_slots(const RunInput& input);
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
    void give_only_row(Index subject, Meter& meter, Consumer& consumer);

    RunContext run_;
    KeyShortcut key_shortcut_{run_.plan};
    std::vector<Index> fixed_columns_;
    /// The columns of the batch that `run_for` starts from.
    std::vector<const Index*> given_columns_;
    std::vector<Index> listed_;  // the live entities of `bind_each`
    std::unique_ptr<RuleSolver> solver_;
    std::vector<std::unique_ptr<Node>> nodes_;
    Node* first_;
    Streamer streamer_;
    /// The storage's edit count for which what the nodes remember is right; 0 during a run and after one that failed.
    std::uint64_t remembered_at_ = 0;
    std::uint64_t begun_at_ = 0;
};

}  // namespace kith::detail::engine
