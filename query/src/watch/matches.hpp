// The rows of a query's terms, filed under each anchor so that a slice of them can be taken out.
#pragma once

#include <span>
#include <vector>

#include "watch/slice.hpp"

namespace kith::detail::engine::watching {

/// Each match is in one doubly linked list for each anchor: that of the entity which the anchor has in it.
///
///     anchor $this     Ajax ──► 1 ◄──► 3        Bell ──► 2
///     anchor $p        Mars ──► 2 ◄──► 1        Vega ──► 3
///
/// Matches are numbered from 1, and a number is used again, so the caller can keep what it knows of each in an array.
class Matches {
public:
    using Number = std::uint32_t;

    /// Forgets all matches.
    void restart(std::span<const Variable> anchors);
    [[nodiscard]] std::size_t size() const { return last_ - free_.size(); }

    /// `entities` has the entity of each anchor.
    Number add(std::span<const Index> entities);
    /// Starts to load what `take` will read first.
    void prefetch(const Slice& slice) const { heads_[place_of(slice.first)].prefetch(slice.first_entity); }
    /// Removes the matches of a slice, and gives their numbers, which are valid until the next call. For a pair it
    /// costs the shorter of the two lists.
    std::span<const Number> take(const Slice& slice);

private:
    struct Node {
        Index entity;
        Number previous;
        Number next;
    };

    [[nodiscard]] std::size_t place_of(Variable anchor) const;
    [[nodiscard]] Node& node(Number match, std::size_t place) const {
        return nodes_[(match - 1) * anchors_.size() + place];
    }
    [[nodiscard]] bool is_shorter(std::size_t place, Index entity, std::size_t other_place, Index other_entity) const;
    void remove(Number match);

    std::vector<Variable> anchors_;
    std::vector<IndexMap<Number>> heads_;  // by the anchor's place
    FlatArray<Node> nodes_;
    Number last_ = 0;
    FlatArray<Number> free_;
    std::vector<Number> taken_;
};

}  // namespace kith::detail::engine::watching
