// Edits that are kept together, or taken back together.
#pragma once

#include <cstddef>

#include "kith/relations/world.hpp"

// Last, and undone at the end.
#include "kith/core/detail/hide_macros.hpp"

namespace kith {

/// Covers every edit of a world, by any route, from its construction to `commit` or `rollback`. Edits take effect at
/// once. Transactions may nest, and end innermost first. One must not outlive its world.
class Transaction {
public:
    /// Beginning, like ending, is refused during iteration and inside observers.
    explicit Transaction(World& world);
    Transaction(const Transaction&) = delete;
    Transaction& operator=(const Transaction&) = delete;
    /// Rolls back, unless it has ended.
    ~Transaction();

    /// Keeps the edits. An outer transaction can still take them back.
    void commit() { world_->check(try_commit()); }
    Result<> try_commit();
    /// Takes the edits back. What was destroyed returns with its handle, name, label, values and pairs, each in its old
    /// place in the order of sources and targets. What was made is destroyed. Observers hear of the difference.
    void rollback() { world_->check(try_rollback()); }
    Result<> try_rollback();

    /// Whether it has yet to end.
    [[nodiscard]] bool is_open() const { return depth_ != 0; }

private:
    [[nodiscard]] Result<> check_can_end() const;

    World* world_;
    std::size_t depth_ = 0;
};

}  // namespace kith

#include "kith/core/detail/show_macros.hpp"
