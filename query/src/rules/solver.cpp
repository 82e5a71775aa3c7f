// Runs the programs of rules until no table grows.
#include "rules/solver.hpp"

#include <algorithm>
#include <deque>

#include "plan/lowering.hpp"

namespace kith::detail::engine {
namespace {

/// A derivation with its plan, and how far it has read its table.
class Deriver final : private Consumer {
public:
    explicit Deriver(const Derivation& written) : derivation{written} {}
    Deriver(const Deriver&) = delete;
    Deriver& operator=(const Deriver&) = delete;
    ~Deriver() = default;

    void restart() {
        seen_ = 0;
        new_rows_ = {};
    }

    /// Runs the body on the rows of `from` that it has not seen. False if there are none.
    bool advance(const State& state, const RuleBook& book, const RunInput& input, PairTable& from, PairTable& into) {
        if (seen_ == from.size()) return false;
        if (seen_ == 0) update_plan(state, book);
        copy_new_rows(from);
        into_ = &into;
        const std::array<Runner::GivenColumn, 2> columns{
            {{slots_.given[0], new_rows_[0].data()}, {slots_.given[1], new_rows_[1].data()}}};
        runner->run_for(input, columns, new_rows_[0].size(), *this);
        return true;
    }

    const Derivation& derivation;
    /// Both are null until it has run.
    std::unique_ptr<Plan> plan;
    std::unique_ptr<Runner> runner;

private:
    void update_plan(const State& state, const RuleBook& book) {
        if (runner && plan->facts.traits_still_hold() && plan->facts.counts_still_hold() && samples_still_hold(*plan))
            return;
        runner = nullptr;
        plan = std::make_unique<Plan>(state, derivation.clause->body);
        slots_ = Lowering::lower_derivation(*plan, book, derivation);
        order_steps(*plan);
        runner = std::make_unique<Runner>(*plan, plan->steps, plan->kept);
    }

    // The table may grow during the run. Rows that differ only in a column that the body ignores count once.
    void copy_new_rows(const PairTable& from) {
        for (std::size_t column = 0; column < 2; ++column) {
            const std::span<const Index> values = from.column(column).subspan(seen_);
            new_rows_[column].assign(values.begin(), values.end());
        }
        seen_ = from.size();
        if (slots_.given[0] != 0 && slots_.given[1] != 0) return;
        const std::size_t read = slots_.given[0] != 0 ? 0 : 1;
        std::vector<Index>& values = new_rows_[read];
        if (slots_.given[read] == 0) {
            values.resize(1);
        } else if (new_rows_[0][0] != 0) {  // a table with nothing in its first column has no repeats in the second
            IndexSet known;
            std::erase_if(values, [&](Index value) { return !known.insert(value); });
        }
        new_rows_[1 - read].resize(values.size());
    }

    bool take(const Batch& batch) override {
        into_->insert(batch[slots_.outputs[0]], batch[slots_.outputs[1]], batch.size);
        return true;
    }

    DerivationSlots slots_;
    std::size_t seen_ = 0;
    std::array<std::vector<Index>, 2> new_rows_;
    PairTable* into_ = nullptr;
};

}  // namespace

/// A program with its tables.
class RuleSolver::Evaluation {
public:
    Evaluation(RuleSolver& solver, std::uint32_t rule, Program program)
        : solver_{solver}, root_{solver.book_.rules[rule]}, program_{std::move(program)} {
        for (const Derivation& derivation : program_.derivations) derivers_.emplace_back(derivation);
    }

    [[nodiscard]] Given given() const { return program_.given; }
    [[nodiscard]] bool has_run() const { return !tables_.empty(); }
    PairTable& answers_of(const Rule& rule) { return program_.walks ? tables_.back() : tables_[rule.member]; }

    void clear() {
        tables_.clear();
        for (Deriver& deriver : derivers_) deriver.restart();
    }

    void solve_for(const Index* first, const Index* second, std::size_t count) {
        // A test of two given entities is seldom made twice, so only the recent ones are worth their memory.
        constexpr std::size_t most_tests = std::size_t{1} << 16U;
        if (given() == Given::both && has_run() && keys().size() > most_tests) clear();
        if (!has_run()) {
            for (const std::size_t column : program_.key_columns) tables_.emplace_back(column);
        }
        const std::size_t known = keys().size();
        add_keys(first, second, count);
        if (keys().size() != known) run();
    }

    void explain(Explanation& out, FunctionRef<void(const Plan&, const Runner&, std::size_t depth)> list) const {
        if (!std::ranges::any_of(derivers_, [](const Deriver& deriver) { return deriver.runner != nullptr; })) return;
        out.steps.push_back({heading(), 0, static_cast<double>(answers_found_), answers_found_});
        for (const Deriver& deriver : derivers_) {
            if (!deriver.runner) continue;
            const std::size_t line = out.steps.size();
            out.steps.push_back({heading(deriver.derivation), 1});
            list(*deriver.plan, *deriver.runner, 2);
            if (deriver.plan->steps.empty()) continue;
            out.steps[line].estimated_rows = deriver.plan->steps.back().estimated_rows;
            out.steps[line].actual_rows = deriver.runner->rows_of(deriver.plan->steps.back());
        }
    }

private:
    PairTable& keys() { return program_.walks ? tables_[root_.member] : tables_.back(); }

    // A walk starts from the row (key, key). With nothing given, one row of no meaning starts each body once.
    void add_keys(const Index* first, const Index* second, std::size_t count) {
        constexpr std::array<Index, 2> any_row{0, 1};
        if (given() == Given::none) return keys().insert(any_row.data(), &any_row[1], 1);
        if (given() == Given::both) return keys().insert(first, second, count);
        const Index* values = given() == Given::first ? first : second;
        if (program_.walks) return keys().insert(values, values, count);
        for (std::size_t row = 0; row < count; ++row) keys().insert(any_row.data(), &values[row], 1);
    }

    void run() {
        solver_.running_[root_.group] = this;
        const RunInput& input = *solver_.input_;
        const std::size_t known = answer_count();
        for (bool advanced = true; std::exchange(advanced, false);) {
            for (Deriver& deriver : derivers_) {
                if (input.meter.stopped()) return;
                advanced |= deriver.advance(solver_.state_, solver_.book_, input, tables_[deriver.derivation.from],
                                            tables_[deriver.derivation.into]);
            }
        }
        answers_found_ += answer_count() - known;
    }

    [[nodiscard]] std::size_t answer_count() const {
        if (program_.walks) return tables_.back().size();
        std::size_t count = 0;
        for (std::size_t table = 0; table + 1 < tables_.size(); ++table) count += tables_[table].size();
        return count;
    }

    [[nodiscard]] const std::string& name_of(std::uint32_t member) const {
        return solver_.book_.rules[solver_.book_.groups[root_.group][member]].name;
    }

    [[nodiscard]] std::string heading() const {
        constexpr std::array<const char*, 4> scopes{
            " in full:", " for each first argument:", " for each second argument:", " for each pair of arguments:"};
        const bool is_one_argument = !root_.binary && given() != Given::none;
        return "solve " + root_.name +
               (is_one_argument ? " for each argument:" : scopes[static_cast<std::size_t>(given())]);
    }

    [[nodiscard]] std::string heading(const Derivation& derivation) const {
        const std::size_t last = program_.key_columns.size() - 1;
        const std::string& name = solver_.book_.rules[derivation.rule].name;
        if (program_.walks) return (derivation.into == last ? "end the walk by " : "walk on by ") + name + ':';
        if (derivation.from == last) return "derive " + name + ':';
        return "derive " + name + " from each new answer of " + name_of(derivation.from) + ':';
    }

    RuleSolver& solver_;
    const Rule& root_;
    Program program_;
    std::deque<Deriver> derivers_;
    /// Empty between runs.
    std::deque<PairTable> tables_;
    std::uint64_t answers_found_ = 0;
};

RuleSolver::RuleSolver(const State& state, const RuleBook& book)
    : state_{state}, book_{book}, chosen_(book.rules.size()), running_(book.groups.size()) {}

RuleSolver::~RuleSolver() = default;

// The last run may have ended by an exception.
void RuleSolver::begin(const RunInput& input) {
    end();
    ++runs_;
    input_.emplace(input);
    input_->bound = {};
    input_->solver = this;
}

void RuleSolver::end() {
    for (const std::unique_ptr<Evaluation>& evaluation : evaluations_) evaluation->clear();
}

RuleSolver::Evaluation& RuleSolver::evaluation_of(std::uint32_t rule, Given offered) {
    // One evaluation finds all the answers of a group.
    if (offered == Given::none) rule = book_.groups[book_.rules[rule].group][0];
    Evaluation*& chosen = chosen_[rule][static_cast<std::size_t>(offered)];
    if (chosen) return *chosen;
    Program program = program_for(state_, book_, rule, offered);
    if (program.given == offered) {
        chosen = evaluations_.emplace_back(std::make_unique<Evaluation>(*this, rule, std::move(program))).get();
    } else {
        chosen = &evaluation_of(rule, program.given);
    }
    return *chosen;
}

bool RuleSolver::can_start_from(std::uint32_t rule, Given argument) {
    return evaluation_of(rule, argument).given() == argument;
}

bool RuleSolver::knows_all(std::uint32_t rule) { return evaluation_of(rule, Given::none).has_run(); }

PairTable& RuleSolver::answers(std::uint32_t rule, Given given, const Index* first, const Index* second,
                               std::size_t count) {
    Evaluation& evaluation = evaluation_of(rule, given);
    evaluation.solve_for(first, second, count);
    return evaluation.answers_of(book_.rules[rule]);
}

PairTable& RuleSolver::answers_so_far(std::uint32_t rule) {
    return running_[book_.rules[rule].group]->answers_of(book_.rules[rule]);
}

void RuleSolver::explain(Explanation& out,
                         FunctionRef<void(const Plan&, const Runner&, std::size_t depth)> list) const {
    for (const std::unique_ptr<Evaluation>& evaluation : evaluations_) evaluation->explain(out, list);
}

}  // namespace kith::detail::engine
