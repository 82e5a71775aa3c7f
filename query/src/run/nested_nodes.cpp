// The steps that run other steps: negation, choice, and the two that drop repeats.
#include <cstring>

#include "run/counting_sort.hpp"
#include "run/graph.hpp"
#include "run/node.hpp"
#include "run/row_set.hpp"

namespace kith::detail::engine {

/// Gives each row its place in the batch, from 1, as its origin.
class NestedNode::Entrance final : public Node {
public:
    Entrance(RunContext& run, const Step& step, const std::vector<std::uint8_t>& done) : Node{run, step}, done_{done} {}

    bool push(const Batch& in) override { return feed(in, 0, in.size); }

    bool feed(const Batch& in, std::size_t begin, std::size_t end) {
        Out out{*this, in};
        for (out.row = static_cast<std::uint32_t>(begin); out.row < end; ++out.row) {
            if (!out(done_[out.row] != 0 ? 0 : out.row + 1)) return false;
        }
        return out.flush();
    }

private:
    const std::vector<std::uint8_t>& done_;
};

Node& NestedNode::add_entrance(std::vector<std::unique_ptr<Node>>& nodes) {
    auto entrance = std::make_unique<Entrance>(run_, step_, done_);
    entrances_.push_back(entrance.get());
    return *nodes.emplace_back(std::move(entrance));
}

void NestedNode::feed(std::size_t body, const Batch& in, std::size_t begin, std::size_t end) {
    entrances_[body]->feed(in, begin, end);
    entrances_[body]->finish();
}

namespace {

class NegateNode final : public NestedNode {
public:
    using NestedNode::NestedNode;

    bool push(const Batch& in) override {
        done_.assign(in.size, 0);
        left_ = in.size;
        feed(0, in, 0, in.size);
        return filter(in, [&](std::size_t row) { return done_[row] == 0; });
    }

    // The body stops as soon as every row has a match.
    bool collect(const Batch& found) override {
        for (const Index origin : std::span{found[step_.origin], found.size}) {
            left_ -= std::exchange(done_[origin - 1], 1) == 0 ? 1 : 0;
        }
        return left_ != 0;
    }

private:
    std::size_t left_ = 0;
};

/// Keeps the matches of a whole batch, so that it can give them in the order of its input.
class ChoiceNode final : public NestedNode {
public:
    using NestedNode::NestedNode;

    bool push(const Batch& in) override {
        done_.assign(in.size, 0);
        origins_.clear();
        values_.resize(outputs().size());
        for (std::vector<Index>& column : values_) column.clear();
        for (std::size_t body = 0; body < step_.bodies.size() && std::memchr(done_.data(), 0, in.size); ++body) {
            feed(body, in, 0, in.size);
        }
        if (!std::ranges::is_sorted(origins_)) put_in_order();

        for (std::size_t begin = 0; begin < origins_.size(); begin += run_.capacity) {
            const std::size_t count = std::min(run_.capacity, origins_.size() - begin);
            std::ranges::transform(std::span{&origins_[begin], count}, origins(),
                                   [](Index origin) { return origin - 1; });
            for (std::size_t i = 0; i < values_.size(); ++i) std::copy_n(&values_[i][begin], count, output(i));
            if (!flush(in, count)) return false;
        }
        return !run_.meter->stopped();
    }

    bool collect(const Batch& found) override {
        const std::span<const Index> from{found[step_.origin], found.size};
        for (const Index origin : from) done_[origin - 1] = 1;
        origins_.insert(origins_.end(), from.begin(), from.end());
        for (std::size_t i = 0; i < values_.size(); ++i) {
            const Index* column = found[outputs()[i]];
            values_[i].insert(values_[i].end(), column, column + found.size);
        }
        return true;
    }

private:
    void put_in_order() {
        places_ = origins_;
        keys_to_places(places_, sort_room_);
        const auto reorder = [&](std::vector<Index>& column) {
            spare_.resize(column.size());
            for (std::size_t match = 0; match < column.size(); ++match) spare_[places_[match]] = column[match];
            column.swap(spare_);
        };
        reorder(origins_);
        std::ranges::for_each(values_, reorder);
    }

    std::vector<Index> origins_;
    std::vector<std::vector<Index>> values_;
    std::vector<Index> spare_;
    std::vector<std::uint32_t> places_;
    std::vector<std::uint32_t> sort_room_;
};

/// Passes on, as they come, the rows of its bodies that are new.
class SiftingNode : public NestedNode {
public:
    using NestedNode::NestedNode;

protected:
    void start(const Batch& in) {
        in_ = &in;
        going_ = true;
        done_.assign(in.size, 0);
    }
    [[nodiscard]] bool going() const { return going_ && !run_.meter->stopped(); }

    template <class IsNew>
    bool sift(const Batch& found, IsNew is_new) {
        std::size_t count = 0;
        for (std::size_t row = 0; row < found.size; ++row) {
            if (!is_new(row)) continue;
            origins()[count] = found[step_.origin][row] - 1;
            for (std::size_t i = 0; i < outputs().size(); ++i) output(i)[count] = found[outputs()[i]][row];
            ++count;
        }
        return going_ = flush(*in_, count);
    }

private:
    const Batch* in_ = nullptr;
    bool going_ = true;
};

class DistinctNode final : public SiftingNode {
public:
    using SiftingNode::SiftingNode;

    bool push(const Batch& in) override {
        start(in);
        seen_.clear();
        feed(0, in, 0, in.size);
        return going();
    }

    bool collect(const Batch& found) override {
        const std::vector<DistinctGoal::Key>& keys = goal<DistinctGoal>().keys;
        return sift(found, [&](std::size_t row) {
            tuple_.assign(1, found[step_.origin][row]);
            for (const auto [slot, shown_if] : keys) tuple_.push_back(found[shown_if][row] != 0 ? found[slot][row] : 0);
            const std::size_t known = seen_.size();
            return seen_.insert(tuple_) == known;
        });
    }

private:
    RowSet seen_;
    std::vector<Index> tuple_;
};

class CandidatesNode final : public SiftingNode {
public:
    using SiftingNode::SiftingNode;

    bool push(const Batch& in) override {
        start(in);
        for (std::size_t row = 0; row < in.size && going(); ++row) {
            seen_.reset(run_.storage.entities.span());
            for (std::size_t body = 0; body < step_.bodies.size() && going(); ++body) feed(body, in, row, row + 1);
        }
        return going();
    }

    bool collect(const Batch& found) override {
        const Index* entities = found[step_.out];
        return sift(found, [&](std::size_t row) { return seen_.insert(entities[row]); });
    }

private:
    Visited seen_;
};

}  // namespace

std::unique_ptr<NestedNode> make_nested_node(RunContext& run, const Step& step) {
    switch (step.op) {
        case Op::negate: return std::make_unique<NegateNode>(run, step);
        case Op::anti_join:
        case Op::hash_join: return make_join_node(run, step);
        case Op::choice: return std::make_unique<ChoiceNode>(run, step);
        case Op::distinct: return std::make_unique<DistinctNode>(run, step);
        default: return std::make_unique<CandidatesNode>(run, step);
    }
}

}  // namespace kith::detail::engine
