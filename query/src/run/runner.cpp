// Builds the nodes of a plan, last first, so that each copies only the slots that are read later.
#include "run/runner.hpp"

#include "rules/solver.hpp"

namespace kith::detail::engine {
namespace {

const Step no_step;

/// The end of the plan.
class Exit final : public Node {
public:
    explicit Exit(RunContext& run) : Node{run, no_step} {}
    bool push(const Batch& in) override { return run_.consumer->take(in); }
};

/// The end of a body.
class Return final : public Node {
public:
    Return(RunContext& run, NestedNode& owner) : Node{run, no_step}, owner_{owner} {}
    bool push(const Batch& in) override { return owner_.collect(in); }

private:
    NestedNode& owner_;
};

std::unique_ptr<Node> make_node(RunContext& run, const Step& step) {
    const Goal& goal = *step.goal;
    if (goal.is<TableGoal>()) return make_table_node(run, step);
    if (step.op >= Op::has_id && step.op <= Op::all_targets) return make_id_node(run, step);
    if (goal.is<IntersectionGoal>()) return make_intersect_node(run, step);
    if (goal.is<MergeGoal>() || is_counting(step.op)) return make_merge_node(run, step);
    if (goal.is<ReachGoal>()) return make_reach_node(run, step);
    if (goal.is<RuleGoal>()) return make_rule_node(run, step);
    if (goal.is<UpGoal>()) return make_up_node(run, step);
    if (goal.is<NewHolderGoal>()) return make_new_holder_node(run, step);
    if (goal.is<CompareGoal>()) return make_compare_node(run, step);
    return make_test_node(run, step);
}

std::vector<Slot> keys_read_from_bodies(const Step& step) {
    if (step.op == Op::anti_join) return step.reads;
    std::vector<Slot> slots;
    if (const auto* distinct = step.goal->get_if<DistinctGoal>()) {
        for (const auto [slot, shown_if] : distinct->keys) slots.insert(slots.end(), {slot, shown_if});
    } else if (const auto* join = step.goal->get_if<JoinGoal>()) {
        for (const Bound& key : join->built) add_slots_of(key, slots);
    }
    return slots;
}

// Batches are shorter for a huge query, whose columns grow as the square of its size.
std::size_t capacity_for(const Plan& plan, std::size_t batch_rows) {
    constexpr std::size_t all_columns = std::size_t{1} << 22U;
    return std::clamp<std::size_t>(all_columns / (plan.slots.size() * plan.slots.size()), 8, batch_rows);
}

}  // namespace

Runner::Runner(const Plan& plan, const Pipeline& steps, std::span<const Slot> wanted, std::size_t batch_rows)
    : run_{plan, plan.state.storage(), capacity_for(plan, batch_rows)}, streamer_{plan, run_.capacity} {
    fixed_columns_.resize(static_cast<std::size_t>(std::ranges::count_if(plan.slots, &SlotInfo::fixed)) *
                          run_.capacity);
    const Index* next = fixed_columns_.data();
    for (Slot slot = 0; slot < plan.slots.size(); ++slot) {
        run_.blank.push_back(plan.slots[slot].fixed() ? std::exchange(next, next + run_.capacity)
                                                      : fixed_columns_.data());
        if (plan.slots[slot].fixed()) set_fixed(slot, plan.slots[slot].value);
    }
    Live live(plan.slots.size());
    for (const Slot slot : wanted) live[slot] = true;
    live[plan.weight.low] = live[plan.weight.high] = true;
    first_ = &build(steps, *nodes_.emplace_back(std::make_unique<Exit>(run_)), live);
    if (plan.query.rules) solver_ = std::make_unique<RuleSolver>(plan.state, *plan.query.rules);
}

Runner::~Runner() = default;

void Runner::set_fixed(Slot slot, Index value) {
    if (fixed_value(slot) == value) return;
    std::fill_n(fixed_columns_.begin() + (run_.blank[slot] - fixed_columns_.data()), run_.capacity, value);
}

std::vector<Slot> Runner::varying(const Live& live) const {
    std::vector<Slot> slots;
    for (Slot slot = 0; slot < live.size(); ++slot) {
        if (live[slot] && !run_.plan.slots[slot].fixed()) slots.push_back(slot);
    }
    return slots;
}

Node& Runner::build(const Pipeline& pipeline, Node& last, Live& live) {
    Node* next = &last;
    for (std::size_t i = pipeline.size(); i-- > 0;) next = &build(pipeline[i], *next, live);
    return *next;
}

Node& Runner::build(const Step& step, Node& next, Live& live) {
    std::vector<Slot> outputs = step.exports;
    std::erase_if(outputs, [&](Slot slot) { return !live[slot]; });
    if (step.out != 0) outputs.push_back(step.out);
    for (const Slot slot : outputs) live[slot] = false;

    std::unique_ptr<NestedNode> nested = step.bodies.empty() ? nullptr : make_nested_node(run_, step);
    NestedNode* owner = nested.get();
    Node& node = *nodes_.emplace_back(nested ? std::move(nested) : make_node(run_, step));
    node.connect(next, varying(live), outputs);
    if (owner) build_bodies(*owner, outputs, live);
    for (const Slot slot : {step.source, step.first, step.second}) live[slot] = true;
    for (const Slot slot : step.goal->needs) live[slot] = true;
    for (const Slot slot : step.reads) live[slot] = true;
    return node;
}

void Runner::build_bodies(NestedNode& node, const std::vector<Slot>& exports, Live& live) {
    const Step& step = node.step();
    for (const Pipeline& body : step.bodies) {
        // A step that offers candidates may ask an index with the values that later tests read.
        Live inside = step.op == Op::candidates ? live : Live(live.size());
        inside[step.origin] = true;
        for (const Slot slot : exports) inside[slot] = true;
        for (const Slot slot : keys_read_from_bodies(step)) inside[slot] = true;
        Node* first = nodes_.emplace_back(std::make_unique<Return>(run_, node)).get();
        for (std::size_t i = body.size(); i-- > 0;) {
            first = &build(body[i], *first, inside);
            if (step.op == Op::negate) first->skip_done(step.origin, node.done());
        }

        inside[step.origin] = false;
        for (const Slot slot : exports) inside[slot] = false;
        const std::vector<Slot> inputs = varying(inside);
        node.add_entrance(nodes_).connect(*first, inputs, {step.origin});
        for (const Slot slot : inputs) live[slot] = true;
    }
}

void Runner::fix_slots(const RunInput& input) {
    const Plan& plan = run_.plan;
    for (Slot slot = 1; slot < plan.slots.size(); ++slot) {
        const SlotInfo& info = plan.slots[slot];
        if (info.kind == SlotInfo::Kind::parameter) set_fixed(slot, input.bound[info.variable].index);
        if (info.kind == SlotInfo::Kind::path) set_fixed(slot, plan.state.world().lookup(info.text).index);
    }
}

bool Runner::begin(const RunInput& input, Consumer& consumer) {
    const Plan& plan = run_.plan;
    fix_slots(input);
    begun_at_ = run_.storage.edits();
    const bool remembers = std::exchange(remembered_at_, 0) == begun_at_ && run_.since == input.since;
    run_.meter = &input.meter;
    run_.since = input.since;
    run_.sort_bar = input.sort_bar;
    run_.shortlist = {};
    run_.consumer = &consumer;
    run_.solver = solver_ ? solver_.get() : input.solver;
    if (solver_) solver_->begin(input);
    ++run_.runs;
    run_.query_runs = input.solver ? input.solver->run_number() : run_.runs;
    for (const std::unique_ptr<Node>& node : nodes_) {
        if (!input.solver) node->rows = 0;
        if (!remembers) node->begin();
    }
    const auto dead = [&](Entity entity) { return entity && !plan.state.alive(entity); };
    return input.meter.spend(1) && std::ranges::none_of(input.bound, dead);
}

void Runner::end() {
    first_->finish();
    if (solver_) solver_->end();
    if (!run_.meter->stopped()) remembered_at_ = begun_at_;
}

void Runner::give_only_row(Index subject, Meter& meter, Consumer& consumer) {
    for (const std::unique_ptr<Node>& node : nodes_) node->rows = subject != 0 ? 1 : 0;
    if (!meter.spend(1) || subject == 0) return;
    given_columns_ = run_.blank;
    given_columns_[run_.plan.subject()] = &subject;
    consumer.take({given_columns_.data(), 1});
}

void Runner::run(const RunInput& input, Consumer& consumer) {
    if (const std::optional<Index> subject = key_shortcut_.only_row())
        return give_only_row(*subject, input.meter, consumer);
    run_.last_scan = run_.plan.scanned != 0 ? &run_.plan.steps.back() : nullptr;
    if (KITH_UNLIKELY(run_.plan.listed != 0)) {
        listed_.clear();
        for (const Entity entity : run_.plan.query.listed.entities) {
            if (run_.plan.state.alive(entity)) listed_.push_back(entity.index);
        }
        const GivenColumn column{run_.plan.listed, listed_.data()};
        return run_for(input, {&column, 1}, listed_.size(), consumer);
    }
    if (begin(input, consumer)) first_->push({run_.blank.data(), 1});
    end();
}

void Runner::run_for(const RunInput& input, std::span<const Index> subjects, Consumer& consumer) {
    const GivenColumn column{run_.plan.subject(), subjects.data()};
    run_for(input, {&column, 1}, subjects.size(), consumer);
}

void Runner::run_for(const RunInput& input, std::span<const GivenColumn> given, std::size_t rows, Consumer& consumer) {
    given_columns_ = run_.blank;
    bool going = begin(input, consumer);
    for (std::size_t first = 0; going && first < rows; first += run_.capacity) {
        for (const auto [slot, values] : given) {
            if (slot != 0) given_columns_[slot] = values + first;
        }
        going = first_->push({given_columns_.data(), std::min(run_.capacity, rows - first)});
    }
    end();
}

// A step's own node comes before the entrances of its bodies.
std::uint64_t Runner::rows_of(const Step& step) const {
    return (*std::ranges::find_if(nodes_, [&](const auto& node) { return &node->step() == &step; }))->rows;
}

}  // namespace kith::detail::engine
