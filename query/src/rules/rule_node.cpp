// The steps that read the answers of a rule.
#include "rules/solver.hpp"
#include "run/hop_search.hpp"

namespace kith::detail::engine {
namespace {

class RuleNode final : public Node {
public:
    RuleNode(RunContext& run, const Step& step) : Node{run, step}, use_{goal<RuleGoal>()}, hops_{run.storage} {}

    bool push(const Batch& in) override {
        if (step_.op == Op::rule_firsts) return give_firsts(in);
        if (use_.hops) return follow_hops(in, *use_.hops);
        if (step_.op == Op::rule_test) return test(in);
        const std::size_t column = step_.op == Op::rule_back ? 1 : 0;
        const Given given = step_.op == Op::rule_seconds ? Given::none : column == 0 ? Given::first : Given::second;
        PairTable& table = answers(given, in);
        const Index* starts = in[column == 0 ? step_.source : step_.second];
        return expand(in, [&](std::size_t row, Out& out) { return give(table.partners(column, starts[row]), out); });
    }

private:
    [[nodiscard]] RuleSolver& solver() const { return *run_.solver; }

    PairTable& answers(Given given, const Batch& in) {
        if (use_.is_recursive) return solver().answers_so_far(use_.number);
        return solver().answers(use_.number, given, in[step_.source], in[step_.second], in.size);
    }

    // Later steps may add to the table while these rows are on their way, and so move the list. Any that they add to it
    // are new answers, which get a turn of their own.
    bool give(std::span<const Index> entities, Out& out) {
        copy_.assign(entities.begin(), entities.end());
        return out.all(std::span<const Index>{copy_});
    }

    bool give_firsts(const Batch& in) {
        PairTable& table = answers(Given::none, in);
        return expand(in, [&](std::size_t /*row*/, Out& out) { return give(table.values(0), out); });
    }

    bool test(const Batch& in) {
        const PairTable& table = answers(use_.is_recursive ? Given::none : given_for_tests(), in);
        const Index* first = in[step_.source];
        const Index* second = in[step_.second];
        return filter(in, [&](std::size_t row) { return table.contains({first[row], second[row]}); });
    }

    // A recursive rule is solved for one argument. If that is the same in all rows, it is solved once.
    Given given_for_tests() {
        if (solver().knows_all(use_.number)) return Given::none;
        if (!use_.rule->binary) return Given::second;
        if (!use_.rule->recursive) return Given::both;
        const bool prefers_second = run_.plan.slots[step_.second].fixed() && !run_.plan.slots[step_.source].fixed();
        const Given best = prefers_second ? Given::second : Given::first;
        if (solver().can_start_from(use_.number, best)) return best;
        return prefers_second ? Given::first : Given::second;
    }

    bool follow_hops(const Batch& in, Hops hops) {
        if (std::exchange(searched_in_, solver().run_number()) != solver().run_number()) hops_.forget();
        const auto widen = [this](Direction direction, std::span<const Index> frontier, Visited& found) {
            return widen_by_answers(direction, frontier, found);
        };
        const bool from_zero = hops.least == 0;
        hops.least = std::max<std::uint32_t>(hops.least, 1);
        const Index* first = in[step_.source];
        const Index* second = in[step_.second];
        if (step_.op == Op::rule_test) {
            return filter(in, [&](std::size_t row) {
                return (from_zero && first[row] == second[row]) || hops_.holds(hops, first[row], second[row], widen);
            });
        }
        const bool back = step_.op == Op::rule_back;
        return expand(in, [&](std::size_t row, Out& out) {
            const Index start = back ? second[row] : first[row];
            const auto found = hops_.within(hops, back ? Direction::back : Direction::forward, start, widen);
            const bool adds_start = from_zero && std::ranges::find(found, start) == found.end();
            return (!adds_start || out(start)) && out.all(found);
        });
    }

    bool widen_by_answers(Direction direction, std::span<const Index> frontier, Visited& found) {
        const std::size_t column = direction == Direction::forward ? 0 : 1;
        const Given end = column == 0 ? Given::first : Given::second;
        PairTable& table = solver().answers(use_.number, step_.op == Op::rule_seconds ? Given::none : end,
                                            frontier.data(), frontier.data(), frontier.size());
        for (const Index entity : frontier) {
            const std::span<const Index> partners = table.partners(column, entity);
            if (!run_.meter->spend(1 + partners.size())) return false;
            for (const Index next : partners) found.insert(next);
        }
        return true;
    }

    const RuleGoal& use_;
    std::vector<Index> copy_;
    HopSearch hops_;
    std::uint64_t searched_in_ = 0;  // the run in which `hops_` found what it has
};

}  // namespace

std::unique_ptr<Node> make_rule_node(RunContext& run, const Step& step) {
    return std::make_unique<RuleNode>(run, step);
}

}  // namespace kith::detail::engine
