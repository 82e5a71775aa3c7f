// A recorder's own copy of the values of one id, for finding out what a query has written.
#pragma once

#include <optional>
#include <vector>

#include "delta/mentions.hpp"

namespace kith::detail::changes {

/// A loop writes through plain pointers, so nothing can be told before each write. Instead the values are copied before
/// the first such loop, and those that later loops were given are compared with their copies.
class ValueCopies {
public:
    /// Copies the values of an id, whose type can be copied and moved.
    ValueCopies(const State& state, Index id);

    /// The value as it was at the last update, or nothing.
    [[nodiscard]] Value find(Attachment at) const;
    /// Brings the copies up to date. It calls `differs` for each value that is not as its copy, before it replaces
    /// that. It costs as much as has been written or lent to loops since the last time.
    void update(State& state, FunctionRef<void(Attachment)> differs);
    /// The same by comparing them all, which can be done in the middle of an edit.
    void update_all(const State& state, FunctionRef<void(Attachment)> differs);

    [[nodiscard]] std::size_t bytes() const;

private:
    [[nodiscard]] std::uint32_t* slot_of(Attachment at) const;
    void update_one(Attachment at, void* live, FunctionRef<void(Attachment)> differs);
    void forget(Attachment at);

    Index id_;
    Pool pool_;
    // Each has one more than a slot of the pool.
    IndexMap<std::uint32_t> of_holders_;
    FlatMap<std::uint64_t, std::uint32_t> of_pairs_;
    std::optional<ValueCursor> cursor_;  // which can be made only between runs
    std::vector<Touched> touched_;
};

}  // namespace kith::detail::changes
