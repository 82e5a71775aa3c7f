// The running form of a step. Each takes a batch of rows, and pushes batches to the next.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <memory>
#include <span>
#include <vector>

#include "plan/plan.hpp"
#include "run/meter.hpp"

namespace kith::detail::engine {

/// Rows, as a column for each slot. A slot that is unbound, or that no later step reads, may have a column of zeros.
struct Batch {
    const Index* const* columns;
    std::size_t size;
    /// After a stage that makes columns: the values of each.
    std::span<const Values* const> cells{};

    const Index* operator[](Slot slot) const { return columns[slot]; }
};

/// Takes the rows that leave the last step. It returns false to end the run.
class Consumer {
public:
    virtual bool take(const Batch& batch) = 0;

    // The rest is for a run in which the plan's last scan hands on its rows itself.

    /// Rows of a table in the place of that scan, with the other slots as in one row of `outer`.
    virtual bool take_run(const Batch& /*outer*/, std::size_t /*row*/, const Table& /*table*/, std::uint32_t /*begin*/,
                          std::uint32_t /*end*/) {
        return false;
    }
    /// The same for rows that lie apart, in ascending order, if it `takes_selections`.
    virtual bool take_selection(const Batch& /*outer*/, std::size_t /*row*/, const Table& /*table*/,
                                std::span<const std::uint32_t> /*rows*/) {
        return false;
    }
    [[nodiscard]] virtual bool takes_selections() const { return false; }
    /// Says that the coming run is a whole table, and that this one follows it.
    virtual void expect(const Table& /*next*/) {}

protected:
    ~Consumer() = default;
};

class RuleSolver;

/// The only entities that a step needs to list.
struct Shortlist {
    const Step* step = nullptr;
    std::span<const Index> entities;
};

/// What the nodes of a run share.
struct RunContext {
    const Plan& plan;
    const Storage& storage;
    /// The most rows in a batch.
    std::size_t capacity;
    /// For each slot a column that holds its fixed value, or zeros.
    std::vector<const Index*> blank;

    Meter* meter = nullptr;
    Consumer* consumer = nullptr;
    /// Null if the query has no rules.
    RuleSolver* solver = nullptr;
    /// The step whose rows go to `take_run`, if any.
    const Step* last_scan = nullptr;
    /// Change filters pass what is newer than this.
    Tick since = 0;
    /// If not null, rows whose first sort key does not reach this may be left out.
    const Scalar* sort_bar = nullptr;
    /// A hash join that has an index sets this while its body runs.
    Shortlist shortlist = {};
    /// How many runs have begun. It tells a node whether what it has built is of this run.
    std::uint64_t runs = 0;
    /// The same, but in a rule's body it counts the runs of the query that uses the rule.
    std::uint64_t query_runs = 0;
};

/// Every node keeps the order of the rows that it takes. Returning false unwinds the run, or the body that it is in.
class Node {
public:
    Node(RunContext& run, const Step& step) : run_{run}, step_{step} {}
    Node(const Node&) = delete;
    Node& operator=(const Node&) = delete;
    virtual ~Node() = default;

    /// Says where its rows go, which slots it copies into them, and which it binds.
    void connect(Node& next, std::vector<Slot> carried, std::vector<Slot> outputs);
    /// Called before a run, unless the world and the change filters are as in the last, and that was not cut short.
    virtual void begin() {}
    virtual bool push(const Batch& in) = 0;
    /// Tells this node and those after it that their pipeline's input has ended. More may come later.
    void finish();
    /// For a node in a body: it need not extend a row whose `origin` is marked in `done`.
    void skip_done(Slot origin, const std::vector<std::uint8_t>& done) {
        origin_ = origin;
        done_origins_ = &done;
    }

    [[nodiscard]] const Step& step() const { return step_; }
    /// The rows that it has given in this run.
    std::uint64_t rows = 0;

protected:
    /// Adds rows that extend one row of the input by a value for `step.out`.
    class Out {
    public:
        Out(Node& node, const Batch& in)
            : node_{node}, in_{in}, origins_{node.origins()}, values_{node.output(0)}, capacity_{node.run_.capacity} {}

        /// Adds a row, unless the value is 0.
        KITH_INLINE bool operator()(Index value) {
            origins_[size_] = row;
            values_[size_] = value;
            size_ += value != 0 ? 1 : 0;
            return size_ != capacity_ || flush();
        }
        KITH_INLINE bool all(Linked entities) {
            if (entities.links().size() <= few && size_ + few < capacity_) return all_of_few(entities.links());
            for (const Link& link : entities.links()) {  // a hole is 0, so it needs no branch of its own
                if (!(*this)(link.entity)) return false;
            }
            return true;
        }
        /// None of these may be 0.
        bool all(std::span<const Index> entities) {
            while (!entities.empty()) {
                const std::size_t count = std::min(entities.size(), capacity_ - size_);
                std::fill_n(origins_ + size_, count, row);
                std::copy_n(entities.data(), count, values_ + size_);
                entities = entities.subspan(count);
                size_ += count;
                if (size_ == capacity_ && !flush()) return false;
            }
            return true;
        }
        KITH_INLINE bool flush() { return node_.flush(in_, std::exchange(size_, 0)); }

        std::uint32_t row = 0;

    private:
        static constexpr std::size_t few = 4;

        // Where a short list ends is hard to predict, so this takes the same steps for any length.
        KITH_INLINE bool all_of_few(std::span<const Link> links) {
            static constexpr Link hole{};
            std::size_t size = size_;
            for (std::size_t i = 0; i < few; ++i) {
                const std::array<const Link*, 2> choices{&hole, links.data() + std::min(i, links.size())};
                const Index entity = choices[i < links.size() ? 1 : 0]->entity;
                origins_[size] = row;
                values_[size] = entity;
                size += entity != 0 ? 1 : 0;
            }
            size_ = size;
            return true;
        }

        Node& node_;
        const Batch& in_;
        std::uint32_t* origins_;
        Index* values_;
        std::size_t capacity_;
        std::size_t size_ = 0;
    };

    /// Passes on the rows for which `keep(row)` holds. All are tested before any is listed: a store whose address waits
    /// for a test can hold up the loads of the tests that follow.
    template <class Keep>
    bool filter(const Batch& in, Keep keep) {
        std::uint32_t* passes = origins();
        for (std::size_t row = 0, size = in.size; row < size; ++row) passes[row] = keep(row) ? 1 : 0;
        return keep_marked(in);
    }

    /// Calls `extend(row, out)` for each row.
    template <class Extend>
    bool expand(const Batch& in, Extend extend) {
        Out out{*this, in};
        const std::size_t size = in.size;
        const std::uint8_t* done = done_origins_ ? done_origins_->data() : nullptr;
        for (std::size_t row = 0; row < size; ++row) {
            if (done && done[in[origin_][row] - 1] != 0) continue;
            out.row = static_cast<std::uint32_t>(row);
            if (!extend(row, out)) return false;
        }
        return run_.meter->spend(size) && out.flush();
    }

    /// Passes on each row with the value that `output(0)` has for it. Unless the step is optional, 0 drops the row.
    bool bind_each(const Batch& in);
    /// Pushes the first `count` rows of the outputs, each with the carried slots of the input row in `origins()`.
    bool flush(const Batch& in, std::size_t count);
    /// Pushes the first `count` rows of the outputs and of the carried columns, which the caller has filled.
    bool hand_on(std::size_t count) { return run_.meter->spend(count) && forward({columns_.data(), count}); }
    [[nodiscard]] const std::vector<Slot>& carried() const { return carried_; }
    [[nodiscard]] Index* carried_column(std::size_t number) { return output(outputs_.size() + number); }
    [[nodiscard]] std::uint32_t* origins() { return buffer_.data(); }
    [[nodiscard]] Index* output(std::size_t number) { return buffer_.data() + (1 + number) * run_.capacity; }
    [[nodiscard]] const std::vector<Slot>& outputs() const { return outputs_; }
    /// The step's goal, which must be of that kind.
    template <class Kind>
    [[nodiscard]] const Kind& goal() const {
        return step_.goal->as<Kind>();
    }

    RunContext& run_;
    const Step& step_;

private:
    /// Hands on the rows that it has held back, and forgets those that it has seen.
    virtual void drain() {}
    /// Passes on the rows for which `origins()` has 1, and not those for which it has 0.
    bool keep_marked(const Batch& in);
    bool forward(const Batch& batch) {
        rows += batch.size;
        return next_->push(batch);
    }

    Node* next_ = nullptr;
    std::vector<Slot> carried_;
    std::vector<Slot> outputs_;
    std::vector<Index> buffer_;  // the origins, the outputs, then the carried columns
    std::vector<const Index*> columns_;
    Slot origin_ = 0;
    const std::vector<std::uint8_t>* done_origins_ = nullptr;
};

/// A step with bodies. Each body starts at an entrance, which numbers the rows in `step.origin`, and ends in `collect`.
class NestedNode : public Node {
public:
    class Entrance;
    using Node::Node;

    /// Adds the node that starts the next body.
    Node& add_entrance(std::vector<std::unique_ptr<Node>>& nodes);
    virtual bool collect(const Batch& found) = 0;
    /// For each row of the batch that it is working on, whether the bodies have no more to do for it.
    [[nodiscard]] const std::vector<std::uint8_t>& done() const { return done_; }

protected:
    /// Runs a body on those of the rows from `begin` to `end` that are not `done_`.
    void feed(std::size_t body, const Batch& in, std::size_t begin, std::size_t end);

    std::vector<std::uint8_t> done_;

private:
    std::vector<Entrance*> entrances_;
};

std::unique_ptr<Node> make_table_node(RunContext& run, const Step& step);
std::unique_ptr<Node> make_id_node(RunContext& run, const Step& step);
std::unique_ptr<Node> make_intersect_node(RunContext& run, const Step& step);
std::unique_ptr<Node> make_merge_node(RunContext& run, const Step& step);
std::unique_ptr<Node> make_reach_node(RunContext& run, const Step& step);
std::unique_ptr<Node> make_rule_node(RunContext& run, const Step& step);
std::unique_ptr<Node> make_up_node(RunContext& run, const Step& step);
std::unique_ptr<Node> make_new_holder_node(RunContext& run, const Step& step);
std::unique_ptr<Node> make_compare_node(RunContext& run, const Step& step);
std::unique_ptr<Node> make_test_node(RunContext& run, const Step& step);
std::unique_ptr<NestedNode> make_join_node(RunContext& run, const Step& step);
std::unique_ptr<NestedNode> make_nested_node(RunContext& run, const Step& step);

}  // namespace kith::detail::engine
