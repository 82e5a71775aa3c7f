// The step that compares the values of two expressions.
#include "expression/evaluate.hpp"

namespace kith::detail::engine {
namespace {

class CompareNode final : public Node {
public:
    CompareNode(RunContext& run, const Step& step) : Node{run, step}, comparer_{run.plan, goal<CompareGoal>()} {}

    bool push(const Batch& in) override {
        if (in.size == 0) return true;
        return filter(in, [passes = comparer_.test(in).data()](std::size_t row) { return passes[row] != 0; });
    }

private:
    Comparer comparer_;
};

}  // namespace

std::unique_ptr<Node> make_compare_node(RunContext& run, const Step& step) {
    return std::make_unique<CompareNode>(run, step);
}

}  // namespace kith::detail::engine
