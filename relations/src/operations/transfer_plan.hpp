// Works out what a transfer will do, and whether it may, without changing either world.
#pragma once

#include <vector>

#include "rules.hpp"

namespace kith::detail {

/// Indexes are the source's, unless a name says otherwise.
class TransferPlan {
public:
    TransferPlan(const State& from, const State& to, Index parent_there);

    /// Chooses a subtree to move.
    Result<> select(Index root);
    /// Chooses all that can move.
    void select_all();
    /// Finds the definitions to declare, and refuses whatever the destination could not take.
    Result<> check();

    /// Parents come before their children, and siblings in their order.
    [[nodiscard]] const std::vector<Index>& moving() const { return moving_; }
    [[nodiscard]] bool moves(Index entity) const { return moves_.contains(entity); }
    /// The definitions that the destination lacks, ancestors first.
    [[nodiscard]] const std::vector<Index>& missing() const { return missing_; }
    /// Whether a moving entity goes under the parent that the caller chose, instead of its own.
    [[nodiscard]] bool is_root(Index entity) const { return entity == root_ || from_.parent(entity) == 0; }
    /// What the destination has, at present, for an entity that stays; or 0.
    [[nodiscard]] Index match(Index entity) const;

private:
    void find_definitions();
    [[nodiscard]] bool has_path(Index entity) const;
    [[nodiscard]] bool is_bare(Index entity) const;
    void add(Index entity);

    Result<> require(Index definition);
    [[nodiscard]] Result<> check_agreement(Index id, Index id_there) const;
    Result<> check_id(Index entity, Index first, Index second);
    [[nodiscard]] Result<> check_pair_to_match(Index entity, Index relation, Index target) const;
    [[nodiscard]] Result<> check_place(Index entity) const;
    [[nodiscard]] Result<> check_users(Index id) const;

    const State& from_;
    const State& to_;
    Index parent_there_;
    Index root_ = 0;
    IndexSet definitions_;
    IndexSet moves_;
    std::vector<Index> moving_;
    IndexSet required_;
    IndexSet matched_there_;
    std::vector<Index> missing_;
};

}  // namespace kith::detail
