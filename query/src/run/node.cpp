// How a node lays out and hands on its rows.
#include "run/node.hpp"

#include <numeric>

namespace kith::detail::engine {

void Node::connect(Node& next, std::vector<Slot> carried, std::vector<Slot> outputs) {
    next_ = &next;
    carried_ = std::move(carried);
    outputs_ = std::move(outputs);
    buffer_.resize((1 + outputs_.size() + carried_.size()) * run_.capacity);
    columns_ = run_.blank;
    for (std::size_t i = 0; i < outputs_.size(); ++i) columns_[outputs_[i]] = output(i);
    for (std::size_t i = 0; i < carried_.size(); ++i) columns_[carried_[i]] = output(outputs_.size() + i);
}

void Node::finish() {
    for (Node* node = this; node; node = node->next_) node->drain();
}

bool Node::keep_marked(const Batch& in) {
    if (!run_.meter->spend(in.size)) return false;
    const std::span<std::uint32_t> marks{origins(), in.size};
    if (std::reduce(marks.begin(), marks.end()) == in.size) return forward(in);
    std::size_t count = 0;
    for (std::size_t row = 0; row < marks.size(); ++row) {
        const std::uint32_t passes = marks[row];
        marks[count] = static_cast<std::uint32_t>(row);
        count += passes;
    }
    return flush(in, count);
}

bool Node::bind_each(const Batch& in) {
    const std::span<Index> values{output(0), in.size};
    if (!step_.optional && std::ranges::count(values, 0) != 0) {
        return expand(in, [&](std::size_t row, Out& out) { return out(values[row]); });
    }
    for (std::size_t i = 0; i < carried_.size(); ++i) std::copy_n(in[carried_[i]], in.size, carried_column(i));
    return hand_on(in.size);
}

bool Node::flush(const Batch& in, std::size_t count) {
    if (!run_.meter->spend(count)) return false;
    if (count == 0) return true;
    const std::uint32_t* from = origins();
    for (std::size_t i = 0; i < carried_.size(); ++i) {
        const Index* column = in[carried_[i]];
        Index* to = carried_column(i);
        for (std::size_t row = 0; row < count; ++row) to[row] = column[from[row]];
    }
    return forward({columns_.data(), count});
}

}  // namespace kith::detail::engine
