// Finds the answers of rules as the steps of a run ask for them.
#pragma once

#include <array>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "rules/pair_table.hpp"
#include "rules/program.hpp"
#include "run/runner.hpp"

namespace kith::detail::engine {

/// One serves a run, with the runs of the bodies of its rules. Answers last until the run ends, so none is found twice
/// and none can be stale. Plans last for as long as their facts hold.
class RuleSolver {
public:
    RuleSolver(const State& state, const RuleBook& book);
    RuleSolver(const RuleSolver&) = delete;
    RuleSolver& operator=(const RuleSolver&) = delete;
    ~RuleSolver();

    void begin(const RunInput& input);
    /// Frees the answers.
    void end();
    /// It differs from run to run.
    [[nodiscard]] std::uint64_t run_number() const { return runs_; }

    /// Whether the rule can be solved for one value of that argument, without finding all of its answers.
    bool can_start_from(std::uint32_t rule, Given argument);
    /// Whether this run has found all the answers of the rule.
    bool knows_all(std::uint32_t rule);
    /// A table with at least those answers of the rule that fit one of `count` rows in the `given` arguments. If the
    /// run's meter has stopped, some may be missing.
    PairTable& answers(std::uint32_t rule, Given given, const Index* first, const Index* second, std::size_t count);
    /// For a body that is being run: the answers so far of a rule in its own group.
    PairTable& answers_so_far(std::uint32_t rule);

    /// Adds each body that has been run, under a line that says for what. `list` adds the steps of one.
    void explain(Explanation& out, FunctionRef<void(const Plan&, const Runner&, std::size_t depth)> list) const;

private:
    class Evaluation;

    Evaluation& evaluation_of(std::uint32_t rule, Given offered);

    const State& state_;
    const RuleBook& book_;
    std::optional<RunInput> input_;
    std::uint64_t runs_ = 0;
    std::vector<std::unique_ptr<Evaluation>> evaluations_;
    /// By rule and `Given`; null until it is asked for. Several may lead to one evaluation.
    std::vector<std::array<Evaluation*, 4>> chosen_;
    /// By group, the evaluation that is being run.
    std::vector<Evaluation*> running_;
};

}  // namespace kith::detail::engine
